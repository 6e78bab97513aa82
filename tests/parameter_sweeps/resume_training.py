"""`run` and `train` after a kill or a failed case."""

import json
import subprocess

import h5py
from sweeps import FLUXLOOP, SweepTest, options, wait_until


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
