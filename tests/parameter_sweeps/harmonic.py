"""Datasets of a ball in an alternating field, and studies that do not match a dataset."""

import shutil

import h5py
import numpy as np
from program import ROOT
from sweeps import SweepTest

STORED = ROOT / "tests/data/stored"
RADIUS = 0.01
MU0 = 4e-7 * np.pi
SMALL = ["dataset.points=20", "sweep.grid={materials.ball.conductivity: [8e6, 1e7, 1.2e7]}"]
NETWORK = "surrogates={mlp: {steps: 20, width: 8}}"


def closed_form(conductivity, frequency, points):
    """In 1 T along z: the mean power, and the phasor of Bz at points within the ball."""
    k = np.sqrt(2j * np.pi * frequency * MU0 * conductivity)
    x = k * RADIUS
    moment = -2 * np.pi * RADIUS**3 / MU0 * (1 - 3 / (x * np.tanh(x)) + 3 / x**2)
    r = np.linalg.norm(points, axis=1)
    z, axial = k * r, (points[:, 2] / r) ** 2
    bessel = (z * np.cosh(z) - np.sinh(z)) / z**3
    flux = 1.5 * x / np.sinh(x) * (2 * bessel * axial + (np.sinh(z) / z - bessel) * (1 - axial))
    return -np.pi * frequency * moment.imag, flux


class BallTest(SweepTest):
    def setUp(self):
        super().setUp()
        for name in ("ball.yaml", "ball.msh"):
            shutil.copy(STORED / "2" / name, self.folder)


class Harmonic(BallTest):
    def test_it_holds_the_mean_power_and_energy_and_the_phasors_of_the_closed_form(self):
        frequencies = [300, 1500]
        study = [f"frequencies={frequencies}", *SMALL, "dataset.points=200"]
        self.expect(0, *study, study="ball.yaml")
        self.expect(0, *study, command="solve", study="ball.yaml", out="solved")
        table = np.genfromtxt(self.folder / "solved/terminal.csv", delimiter=",", names=True)
        for name in ("joule_power_W", "magnetic_energy_J"):
            stored = self.read(f"terminal/{name}")[1]
            np.testing.assert_allclose(stored, np.repeat(table[name], 2), rtol=1e-3)

        places, flux = self.read("samples/position_m"), self.read("samples/B_T")
        np.testing.assert_array_equal(places[:, ::2], places[:, 1::2])
        self.assertFalse(np.any(places[:, 0] == places[:, 2]))
        for case, conductivity in enumerate(self.read("parameters/materials.ball.conductivity")):
            for i, frequency in enumerate(frequencies):
                inside = np.linalg.norm(places[case, 2 * i], axis=1) < 0.95 * RADIUS
                power, exact = closed_form(conductivity, frequency, places[case, 2 * i, inside])
                stored = self.read("terminal/joule_power_W")[case, 2 * i : 2 * i + 2]
                np.testing.assert_allclose(stored, power, rtol=0.01)
                phasor = (flux[case, 2 * i] + 1j * flux[case, 2 * i + 1])[inside, 2]
                self.assertLess(np.linalg.norm(phasor - exact), 0.01 * np.linalg.norm(exact - 1))

    def test_a_dataset_of_format_1_trains_and_is_neither_mixed_in_nor_replaced_unasked(self):
        (self.folder / "out").mkdir()
        old = STORED / "1/harmonic_dataset.h5"
        shutil.copy(old, self.folder / "out/dataset.h5")
        self.assertIn("--overwrite", self.expect(2, *SMALL, study="ball.yaml"))
        how = {"command": "train --dataset out/dataset.h5", "study": "ball.yaml"}
        output = self.expect(0, "surrogates={reduced: {}}", **how)
        self.assertIn("field error 0.0", output)
        self.assertEqual((self.folder / "out/dataset.h5").read_bytes(), old.read_bytes())
        output = self.expect(0, *SMALL, "--overwrite", study="ball.yaml")
        self.assertNotIn("finished already", output)
        with h5py.File(old) as before, h5py.File(self.folder / "out/dataset.h5") as after:
            self.assertEqual([file.attrs["format_version"] for file in (before, after)], [1, 2])
            mean = before["terminal/joule_power_W"][:].mean(axis=1)
            np.testing.assert_allclose(after["terminal/joule_power_W"][:, 1], mean, rtol=1e-3)


class Mismatch(BallTest):
    def test_train_names_whatever_tells_the_study_from_the_dataset(self):
        (self.folder / "ramp.csv").write_text("t_s,value\n0,0\n1e-3,1\n")
        (self.folder / "dip.csv").write_text("t_s,value\n0,0\n1e-3,-1\n")
        transient = ["frequencies=null", "excitation.waveform=ramp.csv"]
        transient.append("time={end: 1 ms, step: 0.5 ms}")
        self.expect(0, *SMALL, *transient, "mesh.order=2", study="ball.yaml", out="transient")
        harmonic = STORED / "1/harmonic_dataset.h5"
        hull = str(ROOT / "examples/hull.yaml")
        for dataset, study, settings, cause in (
            ("transient/dataset.h5", "ball.yaml", [], "a waveform in time and not frequencies"),
            (harmonic, "ball.yaml", transient, "frequencies and not a waveform in time"),
            (harmonic, "ball.yaml", ["frequencies=[1000, 2000]"], "no frequencies.1"),
            (harmonic, "ball.yaml", ["frequencies=[900]"], "frequencies.0 = 1000 Hz"),
            (harmonic, "ball.yaml", ["mesh.order=2"], "mesh.order = 3"),
            (harmonic, hull, [], "physics = eddy_current"),
            ("transient/dataset.h5", "rail.yaml", [], "mesh."),
            (
                "transient/dataset.h5",
                "ball.yaml",
                [*transient, "mesh.order=2", "excitation.waveform=dip.csv"],
                "another waveform",
            ),
        ):
            with self.subTest(cause):
                command = f"train --dataset {dataset}"
                output = self.expect(2, *settings, NETWORK, command=command, study=study)
                self.assertIn(f"it was made with {cause}", output)
                self.assertFalse((self.folder / "out").exists())
