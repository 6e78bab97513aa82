import h5py
import numpy as np
from program import ROOT, ProgramTest, last_three_columns


class DatasetInH5py(ProgramTest):
    def test_it_describes_itself_and_holds_the_reference_fields(self):
        self.fluxloop(
            "sweep",
            "rail",
            "mesh={builtin: rail, air_length: 0.25, air_width: 0.2, air_height: 0.2}",
            "sweep.grid={excitation.scale: [2, 1]}",
            "dataset={points: 30, grid: [3, 2, 1], box: [0.04, 0.1, 0, 0.01, -0.01, 0.01]}",
        )
        reference = last_three_columns(ROOT / "tests/data/rail/probes.csv").reshape(8, 50, 3)
        with h5py.File(self.out / "dataset.h5") as file:
            self.assertEqual(file.attrs["format_version"], 2)
            self.assertIn(b"rail_width: 0.006 m", file.attrs["study"])
            self.assertEqual(list(file["parameters/excitation.scale"]), [2, 1])
            self.assertEqual(list(file["regions"].asstr()), ["air", "rail", "armature"])
            self.assertEqual(file["probes/name"].asstr()[1], "throat")
            self.assertEqual(file["samples/J_A_per_m2"].attrs["unit"], b"A/m2")
            self.assertEqual(file["samples/A_Wb_per_m"].shape, (2, 50, 30, 3))
            self.assertEqual(file["samples/phi_V"].attrs["axes"], b"case,frame,point")
            np.testing.assert_allclose(file["time_s"][0, [0, -1]], [4e-5, 2e-3])
            np.testing.assert_allclose(file["probes/B_T"][0], 2 * reference, atol=0.02)
            np.testing.assert_allclose(file["grid/x_m"], [0.04, 0.07, 0.1])
            np.testing.assert_allclose(file["grid/B_T"][1, 1, 0, 0], reference[1], atol=0.01)
            np.testing.assert_allclose(file["grid/B_T"][1, 0, 1, 0], reference[3], atol=0.01)
            in_air = file["samples/region"][:] == 0
            current = np.linalg.norm(file["samples/J_A_per_m2"][:], axis=-1)
            np.testing.assert_array_equal(current == 0, in_air)
