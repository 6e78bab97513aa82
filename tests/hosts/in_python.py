"""A hand-over leaves its host alone, and works though the host forks, has threads or signals."""

import concurrent.futures
import locale
import multiprocessing
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import unittest.mock
import uuid
from pathlib import Path

import fluxloop
import numpy as np
from section import BORE, NETWORK, REDUCED, ROOT, solved

FORKING = multiprocessing.get_context("fork")


def wide_model():
    model = fluxloop.Model(REDUCED)
    model.set("mesh.rail_width", 0.007)
    return model


def taken_over_model(path=REDUCED):
    """A model in mid-run, which the solver is stepping."""
    model = fluxloop.Model(path)
    model.set("tolerance", 1e-9)
    model.start(BORE, 1e5)
    model.step_current(1e-4, 1e4)
    model.set_conductivity("armature", 1e7)
    model.step_current(1e-4, 2e4)
    return model


def go_on(model):
    terminal = model.step_current(1e-4, 3e4)
    return [terminal.voltage, model.power("rail"), *model.flux_density().flat]


def in_child(work):
    receiver, sender = FORKING.Pipe(duplex=False)
    child = FORKING.Process(target=lambda: sender.send(work()), daemon=True)
    child.start()
    sender.close()
    assert receiver.poll(120), "the child hangs"
    result = receiver.recv()
    child.join()
    return result


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


class InPython(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.wide = solved("mesh.rail_width=0.007")

    def setUp(self):
        # Solvers' processes inherit this, by which each test finds its own.
        self.mark = os.environ["FLUXLOOP_TEST_MARK"] = uuid.uuid4().hex

    def solvers(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                is_solver = (process / "exe").readlink().name == "fluxloop-solver"
                if is_solver and self.mark.encode() in (process / "environ").read_bytes():
                    found.append(int(process.name))
            except OSError:
                continue
        return found

    def kill_solver(self):
        (solver,) = self.solvers()
        os.kill(solver, signal.SIGKILL)

    def expect_wide(self, flux):
        np.testing.assert_allclose(flux, self.wide, rtol=1e-7, atol=1e-9)

    def test_the_host_keeps_its_libraries_threads_signals_locale_and_environment(self):
        def state():
            status = Path("/proc/thread-self/status").read_text().splitlines()
            kept = [line for line in status if line.startswith(("Threads", "SigB", "SigI", "SigC"))]
            environment = subprocess.check_output(["env"])
            return kept, environment, locale.setlocale(locale.LC_ALL), os.listdir("/proc/self/fd")

        before = state()
        model = wide_model()
        self.expect_wide(model.evaluate(BORE)[0])
        self.assertEqual(state()[:3], before[:3])
        self.assertNotRegex(Path("/proc/self/maps").read_text(), "libmpi|petsc|libdeal|gmsh")
        del model
        self.assertEqual(state(), before)
        self.assertTrue(eventually(lambda: not self.solvers()))

    def test_the_host_has_no_child_to_wait_for_or_hear_of(self):
        def host():
            heard = []
            signal.signal(signal.SIGCHLD, lambda *_: heard.append(1))
            model = wide_model()
            model.evaluate(BORE)
            self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)
            del model
            return eventually(lambda: not self.solvers()), heard

        self.assertEqual(in_child(host), (True, []))

    def test_solvers_that_start_and_end_together_share_no_temporary_folder(self):
        with tempfile.TemporaryDirectory() as folder:
            with unittest.mock.patch.dict(os.environ, TMPDIR=folder):
                model = wide_model()
                self.assertEqual(model.evaluate(BORE)[1], 0)
            self.assertEqual(os.listdir(folder), [])

    def test_the_solver_holds_none_of_the_hosts_files_open(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.set_inheritable(writer, True)
        model = wide_model()
        model.evaluate(BORE)
        os.close(writer)
        self.assertTrue(select.select([reader], [], [], 0)[0])

    def test_a_host_without_standard_streams_may_get_signals_all_the_time(self):
        def host():
            model = wide_model()
            os.closerange(0, 3)
            os.setpgid(0, 0)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGINT, lambda *_: None)
            signal.signal(signal.SIGALRM, lambda *_: os.killpg(0, signal.SIGINT))
            signal.setitimer(signal.ITIMER_REAL, 1e-3, 1e-3)
            model.evaluate(BORE)
            self.assertRaises(OSError, os.write, 0, b"not for the solver")
            flux = model.evaluate(BORE)[0]
            signal.setitimer(signal.ITIMER_REAL, 0)
            return flux

        self.expect_wide(in_child(host))

    def test_parent_and_children_hand_over_with_one_model_and_with_their_own(self):
        model = wide_model()
        model.evaluate(BORE)
        self.expect_wide(in_child(lambda: model.evaluate(BORE)[0]))
        self.expect_wide(in_child(lambda: wide_model().evaluate(BORE)[0]))
        self.expect_wide(model.evaluate(BORE)[0])

    def test_parent_and_child_each_go_on_with_a_run_that_the_solver_has_taken_over(self):
        for path in REDUCED, NETWORK:
            model = taken_over_model(path)
            np.testing.assert_allclose(in_child(lambda: go_on(model)), go_on(model), rtol=1e-9)

    def test_a_child_can_use_a_model_that_another_thread_was_busy_with(self):
        model = wide_model()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            answers = [pool.submit(model.evaluate, BORE) for _ in range(3)]
            self.assertTrue(eventually(self.solvers))
            self.expect_wide(in_child(lambda: model.evaluate(BORE)[0]))
        for answer in answers:
            self.expect_wide(answer.result()[0])

    def test_the_solvers_death_is_an_error_and_the_run_goes_on(self):
        def host():
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            model = taken_over_model()
            self.kill_solver()
            eventually(lambda: not self.solvers())
            self.assertRaisesRegex(RuntimeError, "process has died", go_on, model)
            return go_on(model)

        np.testing.assert_allclose(in_child(host), go_on(taken_over_model()), rtol=1e-9)

    def test_the_solvers_death_in_mid_solve_is_an_error_and_the_next_hand_over_answers(self):
        model = wide_model()
        model.set("mesh.refinement", 8)
        with concurrent.futures.ThreadPoolExecutor() as pool:
            answer = pool.submit(model.evaluate, BORE)
            self.assertTrue(eventually(self.solvers))
            self.kill_solver()
            self.assertRaisesRegex(RuntimeError, "process has died", answer.result)
        model.set("mesh.refinement", 1)
        self.expect_wide(model.evaluate(BORE)[0])

    def test_a_busy_solver_ends_with_its_host(self):
        def host():
            model = wide_model()
            model.evaluate(BORE)
            sender.send("started")
            model.set("mesh.refinement", 8)
            model.evaluate(BORE)

        receiver, sender = FORKING.Pipe(duplex=False)
        child = FORKING.Process(target=host)
        child.start()
        self.assertTrue(receiver.poll(120) and self.solvers())
        time.sleep(0.1)
        child.kill()
        child.join()
        self.assertTrue(eventually(lambda: not self.solvers()))

    def test_a_solvers_state_restores_and_a_wrong_one_changes_nothing(self):
        model = taken_over_model()
        state = model.save_state()
        first = go_on(model)
        model.restore_state(state)
        self.assertRaises(ValueError, model.restore_state, np.append(state[:-5], 1))
        self.assertRaises(ValueError, model.step_current, -1, 0)
        model.set("mesh.rail_width", 0.007)
        self.expect_wide(model.evaluate(BORE)[0])
        np.testing.assert_allclose(go_on(model), first, rtol=1e-9)

    def test_a_state_that_the_first_release_saved_goes_on_as_the_same_run_would(self):
        stored = ROOT / "tests/data/stored/2"
        restored, whole = (fluxloop.Model(stored / "reduced.h5") for _ in range(2))
        for model in restored, whole:
            model.start(BORE, 1e5)
        restored.restore_state(np.loadtxt(stored / "reduced_state.txt"))
        whole.step_current(1e-4, 1e4)
        np.testing.assert_allclose(go_on(restored), go_on(whole), rtol=1e-9)

    def test_what_the_solver_teaches_is_kept_and_saved_for_both_physics(self):
        hull = ROOT / "tests/data/stored/2/hull.h5"
        for path, key, value, points in [
            (REDUCED, "materials.armature.conductivity", 1e5, BORE),
            (hull, "materials.hull.relative_permeability", 5, [[0, 0, 20]]),
        ]:
            saved = Path(self.enterContext(tempfile.TemporaryDirectory())) / "more.h5"
            model = fluxloop.Model(path)
            model.set(key, value)
            truth, estimate = model.evaluate(points)
            self.assertEqual((model.hand_overs, estimate), (1, 0))
            model.save(saved)
            for taught in model, fluxloop.Model(saved):
                taught.allow_solver(False)
                taught.set(key, value)
                error = np.linalg.norm(taught.evaluate(points)[0] - truth)
                self.assertLess(error, 0.005 * np.linalg.norm(truth))

    def test_other_threads_run_during_a_hand_over_within_a_step(self):
        model = fluxloop.Model(REDUCED)
        model.start(BORE, 1e5)
        model.set_conductivity("armature", 1e5)
        with concurrent.futures.ThreadPoolExecutor() as pool:
            step = pool.submit(model.step_current, 1e-4, 1e4)
            while not self.solvers() and not step.done():
                pass
            # This thread could not have seen the solver's process until the step had ended.
            self.assertFalse(step.done())
        self.assertEqual(step.result().current, 1e4)

    def test_evaluate_gives_a_whole_answer_while_another_thread_changes_the_times(self):
        model = fluxloop.Model(REDUCED)
        steps = [4e-5, 2e-4]
        answers = {}
        for step in steps:
            model.set("time.step", step)
            flux = model.evaluate(BORE)[0]
            answers[flux.shape] = flux
        stop = threading.Event()

        def change():
            while not stop.is_set():
                steps.reverse()
                model.set("time.step", steps[0])

        seen = set()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            changing = pool.submit(change)
            try:
                # On a busy machine the other thread may take a while to get a turn.
                for call in range(200_000):
                    if call >= 500 and len(seen) == len(answers):
                        break
                    flux = model.evaluate(BORE)[0]
                    np.testing.assert_array_equal(flux, answers[flux.shape])
                    seen.add(flux.shape)
            finally:
                stop.set()
        changing.result()
        self.assertEqual(seen, set(answers))

    def test_a_host_may_exit_while_a_daemon_thread_uses_a_model(self):
        script = (
            "import fluxloop, sys, threading, time\n"
            "model = fluxloop.Model(sys.argv[1])\n"
            "def work():\n"
            "    while True: model.hand_overs\n"
            "threading.Thread(target=work, daemon=True).start()\n"
            "time.sleep(0.1)"
        )
        self.assertEqual(subprocess.run([sys.executable, "-c", script, REDUCED]).returncode, 0)
