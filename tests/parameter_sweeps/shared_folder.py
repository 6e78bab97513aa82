"""Jobs that follow each other in one output folder."""

import random
import shutil

import h5py
from program import ROOT
from sweeps import SweepTest, scales

NETWORK = "{method: mlp, steps: 10, width: 8}"
ONE = f"surrogates={{mlp: {NETWORK}}}"
BOTH = f"surrogates={{mlp: {NETWORK}, other: {NETWORK}}}"
TRAIN = "train --dataset out/dataset.h5"
SURVEY = str(ROOT / "tests/data/hull/signature.csv")


class FolderTest(SweepTest):
    def files(self, pattern="**/*"):
        out = self.folder / "out"
        paths = [path for path in out.glob(pattern) if path.is_file()]
        return {str(path.relative_to(out)): path.read_bytes() for path in paths}

    def expect_refusal(self, *settings, **how):
        """The job solves nothing, and changes nothing."""
        before = self.files()
        self.take_log()
        output = self.expect(2, *settings, **how)
        self.assertIn("--overwrite", output)
        self.assertEqual(self.take_started(), [])
        self.assertEqual(self.files(), before)
        return output


class Datasets(FolderTest):
    def test_that_of_another_study_is_replaced_only_on_request(self):
        self.expect(0, scales(3))
        for ranks in (0, 2):
            output = self.expect_refusal(scales(3), "mesh.order=2", ranks=ranks)
            self.assertIn("differs in mesh.order", output)
        self.expect(0, scales(3), "mesh.order=2", "--overwrite")
        self.expect_undisturbed(scales(3), "mesh.order=2")
        self.assertIn("3 of 4 cases", self.expect(0, scales(4), "mesh.order=2", "--overwrite"))

    def test_one_that_is_locked_cut_off_or_out_of_reach_is_not_missing(self):
        self.expect(0, scales(3))
        path = self.folder / "out/dataset.h5"
        with h5py.File(path, "r+"):
            self.assertIn("another program has it open", self.expect_refusal(scales(4)))
        with h5py.File(path, "r"):
            self.expect(0, scales(4))
        self.assertEqual(self.take_started(), [4])
        path.write_bytes(path.read_bytes()[:-100])
        self.assertIn("cut off", self.expect_refusal(scales(4)))
        path.unlink()
        path.symlink_to("unmounted/dataset.h5")
        self.expect_refusal(scales(4))
        self.expect(0, scales(4), "--overwrite")
        self.expect_undisturbed(scales(4))

    def test_the_failures_of_one_study_do_not_replace_those_of_another(self):
        self.expect(1, scales(3), throws=2)
        before = self.files("*.*")
        self.expect(1, scales(3), "mesh.order=2", throws=3)
        self.assertEqual(
            self.files("earlier/1/*"), {f"earlier/1/{k}": v for k, v in before.items()}
        )

    def test_no_sequence_of_sweeps_solves_a_finished_case_twice(self):
        generator = random.Random(1)
        finished = set()
        for _ in range(20):
            seed, failing = generator.choice([1, 2]), generator.choice([0, 0, 1, 2, 3])
            cases = generator.sample(range(1, 9), generator.randint(1, 4))
            study = [f"sweep.grid={{excitation.scale: {cases}}}", f"dataset.seed={seed}"]
            status, output = self.start(*study, throws=failing).finish()
            started = {(seed, scale) for scale in self.take_started()}
            wanted = {(seed, scale) for scale in cases} - finished
            self.assertEqual(started, set() if status == 2 else wanted, output)
            self.assertEqual(status == 2, "--overwrite" in output)
            finished |= started - {(seed, failing)}
        self.assertGreater(len(finished), 6)


class Models(FolderTest):
    def test_the_same_commands_and_more_cases_need_no_permission_and_lose_nothing(self):
        self.expect(0, scales(4))
        self.expect(0, BOTH, command=TRAIN)
        self.expect(0, scales(4), BOTH, command="run")
        self.expect(0, scales(6))
        self.assertNotIn("earlier", self.listing())
        before = self.files()
        self.expect(0, scales(6), ONE, command="run")
        after = self.files()
        self.assertEqual(after["models/other.h5"], before["models/other.h5"])
        for name in ("models/mlp.h5", "report.html"):
            self.assertNotEqual(after[name], before[name])
            self.assertEqual(after[f"earlier/1/{name}"], before[name])

    def test_other_settings_studies_and_fewer_cases_are_refused(self):
        self.expect(0, scales(4), ONE, command="run")
        longer = "surrogates.mlp.steps=11"
        self.assertIn("surrogates.mlp.steps", self.expect_refusal(ONE, longer, command=TRAIN))
        self.assertIn("this design lacks", self.expect_refusal(scales(3), ONE, command="run"))
        self.expect_refusal(scales(3))
        self.expect_refusal(f"--at={SURVEY}", "--method=mlp", command="extrapolate", study=SURVEY)
        self.expect(0, scales(4), "dataset.seed=2", out="other")
        foreign = {"command": "train --dataset other/dataset.h5"}
        self.expect_refusal(f"surrogates={{other: {NETWORK}}}", **foreign)
        with h5py.File(self.folder / "out/models/mlp.h5", "r+"):
            self.assertIn("another program", self.expect_refusal(ONE, command=TRAIN))
        self.expect(0, ONE, longer, "--overwrite", command=TRAIN)
        self.assertNotIn("earlier", self.listing())

        (self.folder / "out/dataset.h5").unlink()
        self.expect_refusal(scales(4), "dataset.seed=2")
        before = self.files()
        self.expect(0, scales(4), "dataset.seed=2", "--overwrite")
        names = ["dataset.h5", "earlier", "study.resolved.yaml", "summary.json"]
        self.assertEqual(self.listing(), names)
        for name in ("models/mlp.h5", "report.html"):
            self.assertEqual(self.files()[f"earlier/1/{name}"], before[name])

    def test_a_model_of_an_earlier_release_is_not_replaced(self):
        shutil.copytree(ROOT / "tests/data/stored/1", self.folder / "out/models")
        self.expect_refusal(scales(4), ONE, command="run")

    def test_fits_of_one_measurement_share_a_folder(self):
        lines = (ROOT / "tests/data/hull/signature.csv").read_text().splitlines()
        (self.folder / "a.csv").write_text("\n".join([lines[0], *lines[1:201:4]]))
        (self.folder / "b.csv").write_text("\n".join([lines[0], *lines[2:201:4]]))
        box = "--hull-box=-40,40,-6,6,-2,8"
        how = {"command": "extrapolate", "study": "a.csv"}
        self.expect(0, "--at=a.csv", box, **how)
        self.expect(0, "--at=b.csv", box, **how)
        self.assertNotIn("earlier", self.listing())
        self.expect_refusal("--at=a.csv", box.replace("8", "9"), **how)
        self.expect_refusal("--at=a.csv", box, command="extrapolate", study="b.csv")
        self.expect_refusal(scales(2))
        before = self.files()
        self.expect(0, "--at=a.csv", box, "--method=dipoles", **how)
        self.assertEqual(self.files()["models/bayesian.h5"], before["models/bayesian.h5"])
        self.assertEqual(self.files()["earlier/1/report.html"], before["report.html"])

    def test_what_uses_a_model_leaves_it_its_report_and_what_it_learned_elsewhere(self):
        small = ["mesh.order=2", "dataset.points=5", "surrogates={reduced: {}}"]
        small.append("sweep.grid={materials.rail.conductivity: [4e7, 5e7, 6e7]}")
        how = {"study": "rail_section.yaml"}
        self.expect(0, *small, command="run", **how)
        before = self.files()
        use = [*small, "--model=out/models/reduced.h5"]
        self.expect(0, *use, command="solve", out="solved", **how)
        loop = "loop={kind: calibration, measured: solved/probes.csv, fit: [excitation.scale]}"
        self.expect(0, *use, "--measured=solved/probes.csv", command="validate", **how)
        self.expect(0, *use, loop, command="simulate", **how)
        self.assertLessEqual({"report.simulate.html", "report.validate.html"}, set(self.listing()))

        for conductivity in (1e5, 2e5, 1e5):
            far = f"materials.armature.conductivity={conductivity}"
            self.expect(0, *use, far, command="solve", **how)
        self.assertCountEqual(
            self.files("models/*.enriched.*"),
            ["models/reduced.enriched.h5", "models/reduced.enriched.2.h5"],
        )

        for _ in range(2):
            self.expect(0, *use, command="export", **how)
        self.expect_refusal(*use, "tolerance=0.5", command="export", **how)
        self.expect(0, *use, "tolerance=0.5", "--overwrite", command="export", **how)
        for name in ("dataset.h5", "models/reduced.h5", "report.html"):
            self.assertEqual(self.files()[name], before[name])
        self.expect(0, *small, command="run", **how)
        self.assertNotIn("earlier", self.listing())
