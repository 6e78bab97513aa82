"""Every array that goes into or comes out of the Python module, under this interpreter's NumPy."""

import unittest

import fluxloop
import numpy as np
from section import BORE, REDUCED, solved


class Arrays(unittest.TestCase):
    def setUp(self):
        self.model = fluxloop.Model(REDUCED)

    def test_the_times_are_the_studys(self):
        np.testing.assert_allclose(self.model.times, 4e-5 * np.arange(1, 51))

    def test_points_of_any_type_and_layout_give_the_solvers_field(self):
        truth = solved()[0]
        rows = np.array([[0.002, 0.003, 0], [0, 0, 0], [0.001, 0, 0]])
        for points in rows, np.asfortranarray(rows), rows[::-1, :2], rows.astype(np.float32):
            flux = self.model.evaluate(points)[0]
            self.assertEqual(flux.shape, (3, 50, 3))
            np.testing.assert_allclose(flux[1], truth, atol=2e-3 * abs(truth).max())
        self.assertEqual(self.model.evaluate([])[0].shape, (0, 50, 3))

    def test_steps_give_the_field_of_the_same_ramp_and_their_state_restores(self):
        points = [*BORE, [0.002, 0.003, 0]]
        self.model.set_waveform(np.array([0, 1, 2, 3, 4])[::2] * 5e-4, np.array([0, 1000, 2000]))
        whole = self.model.evaluate(points)[0]
        self.model.start(points, 2000)
        self.model.step_current(1e-3, 1000)
        state = self.model.save_state()
        for _ in range(2):
            self.model.step_current(1e-3, 2000)
            flux = self.model.flux_density()
            np.testing.assert_allclose(flux, whole[:, -1], atol=1e-3 * abs(whole).max())
            self.model.restore_state(state)
