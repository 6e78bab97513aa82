"""Training on a dataset of 0.3.0, whose shells lack their magnetisation across the plate."""

from program import ROOT
from sweeps import SweepTest

DATASET = ROOT / "tests/data/stored/1/shell_dataset.h5"
STUDY = ["mesh.refinement=0.5", "materials.hull.relative_permeability=3", "sweep=null"]


class OldShell(SweepTest):
    def test_a_reduced_model_is_kept_and_the_dataset_is_blamed(self):
        how = {"study": str(ROOT / "examples/hull.yaml")}
        output = self.expect(
            0, *STUDY, "surrogates={reduced: {}}", command=f"train --dataset {DATASET}", **how
        )
        self.assertIn("the dataset is what is off", output)
        output = self.expect(0, *STUDY, "--model=out/models/reduced.h5", command="solve", **how)
        self.assertIn("reduced answered", output)
