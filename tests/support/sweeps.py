"""Starts, watches and kills sweeps, most of them on the fake solver."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import h5py
from program import ROOT

FLUXLOOP = Path(os.environ["FLUXLOOP"])
FAKE = [f"plugins={os.environ['FAKE_SOLVER']}", "dataset.points=5", "time.step=0.5ms"]
MPI = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}
if os.geteuid() == 0:
    MPI |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
# Writes past this limit fail as they do on a full disk. MPI's own files must fit.
FULL_DISK = ["sh", "-c", 'trap "" XFSZ; ulimit -f 20000; exec "$@"', "-"]


def scales(count):
    """Cases whose currents' scales are 1, 2, ... count."""
    return f"sweep.grid={{excitation.scale: {{from: 1, to: {count}, count: {count}}}}}"


def options(settings):
    """Each is set, unless it is an option itself."""
    return [word for own in settings for word in ([own] if own[:2] == "--" else ["--set", own])]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


class Job(subprocess.Popen):
    """The program in a session of its own, which holds the launcher and every rank."""

    def __init__(self, arguments, **settings):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        super().__init__(arguments, start_new_session=True, **streams, **settings)

    def processes(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                fields = path.read_text().rpartition(")")[2].split()
                state, session, threads = fields[0], fields[3], int(fields[17])
                # A process holds its files, and so its lock, until its last thread has gone.
                if int(session) == self.pid and (state != "Z" or threads > 1):
                    found.append(int(path.parent.name))
        return found

    def kill_all(self):
        """Returns the output so far."""
        while processes := self.processes():
            for process in reversed(processes):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
        self.wait()
        if self.stdout.closed:
            return ""
        with self.stdout:
            return self.stdout.read()

    def finish(self, seconds=300):
        output = self.communicate(timeout=seconds)[0]
        return self.returncode, output


class SweepTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("rail.yaml", "rail_section.yaml", "pulse.csv"):
            shutil.copy(ROOT / "examples" / name, self.folder)
        self.log = self.folder / "log"
        self.log.touch()

    def start(self, *settings, command="sweep", study=None, out="out", ranks=0, wrap=(), **fake):
        """Without a study, it is the rail on the fake solver, which `fake` steers."""
        launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks else []
        arguments = [
            *launcher,
            *wrap,
            FLUXLOOP,
            *command.split(),
            study or "rail.yaml",
            "--out",
            out,
        ]
        environment = {**os.environ, **MPI, "FAKE_LOG": self.log}
        # A launcher that is killed leaves its files behind.
        environment |= {"TMPDIR": self.folder, "OMPI_MCA_btl_vader_backing_directory": self.folder}
        environment |= {f"FAKE_{name.upper()}": str(value) for name, value in fake.items()}
        arguments += options([*([] if study else FAKE), *settings])
        job = Job(arguments, cwd=self.folder, env=environment)
        self.addCleanup(job.kill_all)
        return job

    def expect(self, status, *settings, **how):
        """Runs to the end, and returns the output."""
        found, output = self.start(*settings, **how).finish()
        self.assertEqual(found, status, output)
        return output

    def take_log(self):
        """The (process, scale) of each case that was started since the last call."""
        rows = [line.split() for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [(int(process), float(scale)) for process, scale in rows]

    def take_started(self):
        return sorted(scale for _, scale in self.take_log())

    def take_finished(self):
        """Of the cases started, those that are surely finished, as their rank started another."""
        log = self.take_log()
        return {scale for _, scale in log} - set(dict(log).values()), {scale for _, scale in log}

    def wait_for_cases(self, count):
        wait_until(lambda: self.log.read_text().count("\n") >= count)

    def interrupt(self, *settings, after=4, **how):
        """Kills a sweep, and returns the scales of cases that it has finished."""
        job = self.start(*settings, seconds=0.05, **how)
        self.wait_for_cases(after)
        job.kill_all()
        return self.take_finished()[0]

    def kill_often(self, kills, cases, rank_counts, random):
        """Kills at random moments, and checks that no finished case starts again."""
        finished = set()
        for _ in range(kills):
            ranks = random.choice(rank_counts)
            job = self.start(scales(cases), ranks=ranks, seconds=0.01)
            # Some kills fall in the start, while the journals are read.
            if random.random() < 0.8:
                self.wait_for_cases(1)
            time.sleep(random.uniform(0, 0.15 / max(ranks, 1)))
            job.kill_all()
            self.assertEqual(job.returncode, -signal.SIGKILL)
            surely_finished, started = self.take_finished()
            self.assertEqual(started & finished, set())
            finished |= surely_finished
        self.assertGreater(len(finished), kills)
        self.expect(0, scales(cases), ranks=2)
        self.assertEqual(set(self.take_started()) & finished, set())
        self.expect_undisturbed(scales(cases))

    def expect_same(self, one, other):
        run = subprocess.run(["h5diff", "-c", one, other], cwd=self.folder, capture_output=True)
        # h5diff only remarks on arrays of different shapes, as it does on empty ones.
        remarks = [line for line in run.stdout.splitlines() if b"is an empty dataset" not in line]
        self.assertEqual((run.returncode, remarks), (0, []))

    def expect_undisturbed(self, *settings):
        shutil.rmtree(self.folder / "undisturbed", ignore_errors=True)
        self.expect(0, *settings, out="undisturbed")
        self.take_log()
        self.expect_same("out/dataset.h5", "undisturbed/dataset.h5")

    def read(self, array, name="out/dataset.h5"):
        with h5py.File(self.folder / name) as file:
            return file[array][:]

    def listing(self):
        return sorted(path.name for path in (self.folder / "out").iterdir())
