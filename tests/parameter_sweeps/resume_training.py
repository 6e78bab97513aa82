"""`run` and `train` after a kill or a failed case."""

import json
import re
import shutil
import signal
import subprocess
import time

import h5py
from sweeps import FLUXLOOP, FULL_DISK, SweepTest, options, scales, wait_until

RESULTS = ["dataset.h5", "models", "report.html", "study.resolved.yaml", "summary.json"]
STEPS = 3000
NETWORK = f"{{method: mlp, steps: {STEPS}, width: 16, batch: 256}}"


def checkpoints_every(seconds):
    return ["env", f"FLUXLOOP_CHECKPOINT_SECONDS={seconds}"]


class Checkpoints(SweepTest):
    study = [scales(12), f"surrogates={{mlp: {NETWORK}}}"]

    def checkpoints(self, name="*"):
        return list(self.folder.glob(f"out/unfinished/training/{name}-*.checkpoint"))

    def start_until_checkpoint(self, *settings, name="mlp", command="run", **how):
        """Returns a job that has kept a new checkpoint."""

        def versions():
            return {path.stat().st_mtime_ns for path in self.checkpoints(name)}

        earlier = versions()
        job = self.start(*settings, command=command, wrap=checkpoints_every(0.05), **how)
        wait_until(lambda: versions() - earlier or job.poll() is not None)
        if job.poll() is not None:
            self.fail(job.finish())
        return job

    def resumed(self, name="mlp"):
        summary = json.loads((self.folder / "out/summary.json").read_text())
        return summary["surrogates"][name].get("resumed")

    def expect_each_step_once(self, name="mlp"):
        resumed = self.resumed(name)
        self.assertEqual(resumed["after_steps"] + resumed["further_steps"], STEPS)
        return resumed

    def expect_undisturbed_models(self, *settings, command="run", **how):
        shutil.rmtree(self.folder / "undisturbed", ignore_errors=True)
        self.expect(0, *settings, command=command, out="undisturbed", **how)
        for model in (self.folder / "undisturbed/models").iterdir():
            self.expect_same(f"out/models/{model.name}", model)

    def test_every_killed_job_adds_to_the_training_on_any_number_of_ranks(self):
        ranges = "{materials.rail.conductivity: [1e7, 5e7], excitation.scale: [1, 2]}"
        study = [
            f"sweep={{sobol: {{cases: 16, ranges: {ranges}}}}}",
            f"surrogates={{reduced: {{}}, mlp: {NETWORK}}}",
            "dataset.points=20",
            "mesh.order=2",
        ]
        how = {"study": "rail_section.yaml"}
        positions = []
        for ranks in (0, 3, 2, 0):
            job = self.start_until_checkpoint(*study, ranks=ranks, **how)
            output = job.kill_all()
            positions += re.findall(r"mlp: .* after (\d+) of 16 cases and (\d+) steps", output)
        progress = [int(cases) + int(steps) for cases, steps in positions]
        self.assertEqual(progress, sorted(set(progress)))
        self.assertGreaterEqual(len(progress), 2)
        self.expect(0, *study, command="run", ranks=2, **how)
        self.expect_each_step_once()
        self.assertGreater(self.resumed("reduced")["after_cases"], 0)
        self.assertEqual(self.listing(), RESULTS)
        self.expect_undisturbed_models(*study, **how)

    def test_sigterm_keeps_a_checkpoint_and_a_finished_trainer_is_not_trained_again(self):
        long = NETWORK.replace("batch: 256", "batch: 4096")
        study = [scales(12), f"surrogates={{first: {NETWORK}, mlp: {long}}}"]
        job = self.start(*study, command="run")
        for line in job.stdout:
            if line.startswith("first: worst of"):
                break
        time.sleep(0.2)
        self.assertEqual(self.checkpoints("mlp"), [])
        job.send_signal(signal.SIGTERM)
        self.assertEqual(job.finish(20)[0], 143)
        self.assertEqual(self.listing(), ["unfinished"])
        self.assertIn("first: it is trained already", self.expect(0, *study, command="run"))
        self.assertEqual(self.expect_each_step_once("first")["further_steps"], 0)
        self.assertGreater(self.expect_each_step_once()["after_steps"], STEPS / 10)
        self.expect_undisturbed_models(*study)

    def test_train_carries_on_too_unless_its_dataset_has_changed(self):
        self.expect(0, *self.study, out="swept")
        how = {"command": "train --dataset swept/dataset.h5"}
        self.start_until_checkpoint(*self.study, **how).kill_all()
        self.expect(0, *self.study, ranks=2, **how)
        self.expect_each_step_once()
        self.assertNotIn("unfinished", self.listing())
        self.expect_undisturbed_models(*self.study, **how)
        self.start_until_checkpoint(*self.study, **how).kill_all()
        self.expect(0, *self.study, out="swept")
        self.expect(0, *self.study, **how)
        self.assertIsNone(self.resumed())

    def test_a_checkpoint_of_other_settings_or_cases_is_kept_but_not_used(self):
        self.start_until_checkpoint(*self.study).kill_all()
        for change in (
            "surrogates.mlp.learning_rate=0.005",
            "sweep.grid.excitation.scale={from: 12, to: 1, count: 12}",
            "dataset.held_out=0.4",
            "excitation.scale=3",
            "materials.rail.conductivity=4e7",
        ):
            with self.subTest(change):
                output = self.expect(0, *self.study, change, "--overwrite", command="run")
                self.assertIn("checkpoints of other studies or settings", output)
                self.assertIsNone(self.resumed())
        self.expect(0, *self.study, "tolerance=0.5", "--overwrite", command="run")
        self.expect_each_step_once()
        self.assertEqual(self.checkpoints(), [])

    def test_a_damaged_checkpoint_is_named_and_not_used(self):
        self.start_until_checkpoint(*self.study).kill_all()
        (checkpoint,) = self.checkpoints()
        content = bytearray(checkpoint.read_bytes())
        content[len(content) // 2] ^= 1
        checkpoint.write_bytes(content)
        self.assertIn(
            "checkpoint: it is cut off or damaged", self.expect(0, *self.study, command="run")
        )
        self.assertIsNone(self.resumed())
        self.expect_undisturbed_models(*self.study)

    def test_a_checkpoint_that_finds_no_room_costs_no_model(self):
        study = [scales(12), "dataset.points=10000", "surrogates={mlp: {steps: 20}}"]
        self.expect(0, *study, out="swept")
        wrap = [*checkpoints_every(0), *FULL_DISK]
        output = self.expect(0, *study, command="train --dataset swept/dataset.h5", wrap=wrap)
        self.assertIn("goes on without this checkpoint", output)
        self.assertEqual(self.listing(), RESULTS[1:])

    def test_an_interval_that_is_no_number_is_refused(self):
        output = self.expect(2, *self.study, command="run", wrap=checkpoints_every("soon"))
        self.assertIn('FLUXLOOP_CHECKPOINT_SECONDS: "soon"', output)


class ResumeTraining(SweepTest):
    def test_a_killed_run_ends_with_the_models_of_an_undisturbed_one(self):
        ranges = "{materials.rail.conductivity: [3e7, 5e7], excitation.scale: [1, 2]}"
        study = [
            f"sweep={{sobol: {{cases: 16, ranges: {ranges}}}}}",
            "surrogates={mlp: {steps: 100}, reduced: {}}",
            "dataset.points=20",
            "mesh.order=2",
        ]
        how = {"command": "run", "study": "rail_section.yaml"}
        job = self.start(*study, **how)
        journals = "out/unfinished/*/*.journal"
        wait_until(lambda: any(path.stat().st_size > 300e3 for path in self.folder.glob(journals)))
        job.kill_all()
        self.assertNotIn("dataset.h5", self.listing())
        self.expect(0, *study, ranks=2, **how)
        summary = json.loads((self.folder / "out/summary.json").read_text())
        self.assertGreaterEqual(summary["cases_reused"], 2)
        self.expect(0, *study, out="undisturbed", **how)
        for name in ("dataset.h5", "models/mlp.h5", "models/reduced.h5"):
            self.expect_same(f"out/{name}", f"undisturbed/{name}")

    def test_a_run_with_a_failed_case_leaves_no_model_but_a_dataset_that_trains(self):
        (self.folder / "cases.csv").write_text(
            "excitation.scale,materials.rail.conductivity\n"
            + "".join(f"{i},{i}e7\n" for i in range(1, 6))
        )
        surrogates = "surrogates={mlp: {steps: 50}}"
        self.expect(1, "sweep={table: cases.csv}", surrogates, command="run", throws=1)
        self.assertEqual(self.listing(), ["dataset.partial.h5", "failures.csv", "unfinished"])
        (self.folder / "cases.csv").unlink()
        train = [FLUXLOOP, "train", "rail.yaml", "--dataset", "out/dataset.partial.h5"]
        subprocess.run([*train, *options([surrogates])], cwd=self.folder, check=True)
        self.assertEqual(json.loads((self.folder / "out/summary.json").read_text())["cases"], 4)
        with h5py.File(self.folder / "out/dataset.partial.h5", "r+") as file:
            file["samples/B_T"][3, 0, 0, 0] += 1
        run = subprocess.run([*train, *options([surrogates])], cwd=self.folder, capture_output=True)
        self.assertIn(b"case 3", run.stderr)
        self.assertEqual(run.returncode, 2)
