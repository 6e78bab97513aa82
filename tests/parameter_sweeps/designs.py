"""The cases that each kind of design puts in the dataset."""

import numpy as np
from sweeps import SweepTest

RANGES = "{excitation.scale: [1, 3], materials.rail.conductivity: {from: 1 MS/m, to: 1e8, log: on}}"


class Designs(SweepTest):
    def cases(self, design, *keys):
        self.expect(0, f"sweep={design}", "dataset.points=0")
        keys = keys or ("excitation.scale", "materials.rail.conductivity")
        return np.array([self.read(f"parameters/{key}") for key in keys])

    def shares(self, method, cases, seed=1):
        """Of the way through each of the ranges."""
        scale, sigma = self.cases(
            f"{{{method}: {{cases: {cases}, seed: {seed}, ranges: {RANGES}}}}}"
        )
        return np.array([(scale - 1) / 2, np.log10(sigma / 1e6) / 2])

    def test_sobol_has_one_point_in_every_elementary_box_and_goes_on_where_it_ended(self):
        points = self.shares("sobol", 32)
        for bins in ([1, 32], [2, 16], [4, 8], [8, 4], [16, 2], [32, 1]):
            np.testing.assert_array_equal(np.histogram2d(*points, bins, [[0, 1]] * 2)[0], 1)
        np.testing.assert_array_equal(self.shares("sobol", 11), points[:, :11])
        self.assertFalse(np.isin(self.shares("sobol", 11, seed=2), points).any())

    def test_a_latin_hypercube_has_one_point_in_every_part_of_each_range(self):
        points = self.shares("latin_hypercube", 50)
        np.testing.assert_array_equal(np.sort(np.floor(50 * points)), [np.arange(50)] * 2)
        self.assertLess(abs(np.corrcoef(points)[0, 1]), 0.5)
        self.assertFalse(np.isin(self.shares("latin_hypercube", 50, seed=2), points).any())

    def test_a_grid_takes_even_and_log_ranges(self):
        scale = "excitation: {scale: {from: 2, to: 1, count: 3}}"
        sigma = "materials.rail.conductivity: {from: 1e5, to: 10 MS/m, count: 3, log: true}"
        np.testing.assert_array_equal(
            self.cases(f"{{grid: {{{scale}, {sigma}}}}}"),
            [np.repeat([2, 1.5, 1], 3), np.tile([1e5, 1e6, 1e7], 3)],
        )

    def test_a_table_is_read_with_its_units_and_crossed_with_the_grid(self):
        keys = ("mesh.rail_width", "materials.rail.conductivity", "excitation.scale")
        for table in (
            "case,mesh.rail_width_mm,materials.rail.conductivity_S_per_m\na,5.5,3e7\nb,7,4e7\n",
            "Plan\r\nMesh.Rail_Width (mm);materials.rail.conductivity [MS/m]\r\n5,5;30\r\n7;40\r\n",
            "n,mesh.rail_width,materials.rail.conductivity\n,mm,MS/m\n1,5.5,30\n2,7,40\n",
            "No.,mesh.rail_width,materials.rail.conductivity\n1,0.0055,3e7\n\n2,0.007,4e7",
        ):
            (self.folder / "cases.csv").write_text(table)
            np.testing.assert_array_equal(
                self.cases("{table: cases.csv, grid: {excitation.scale: [1, 2]}}", *keys),
                [[0.0055, 0.0055, 0.007, 0.007], [3e7, 3e7, 4e7, 4e7], [1, 2, 1, 2]],
            )

    def test_a_faulty_table_is_refused_with_the_place_and_the_mend(self):
        for table, cause in {
            "n,excitation.scal\n1,2": 'Did you mean "excitation.scale"?',
            "excitation.scale,rail_width_mm\n1,2": "such as mesh.rail_width",
            "n,mesh.rail_width_ms\n1,2": "Use m or a multiple",
            "n,materials.rail.conductivity_ms_per_m\n1,2": "milli or mega",
            "n,excitation.scale\n1,2\n2,\n": "cases.csv:3: column 2 is empty",
            "n,excitation.scale\n1,\n2,3\n": "cases.csv:2: this row has one number only",
            "n,mesh.rail_width_mm\n1,5\n2,-5": "This is in case 1",
            "n,excitation.scale\n1,2\n2,4\nMean:,3": 'cases.csv:4: the row "Mean:" sums up',
            "a,b\n1,2": "no column is headed by a dotted key",
            "": "cases.csv: no rows",
        }.items():
            (self.folder / "cases.csv").write_text(table)
            self.assertIn(cause, self.expect(2, "sweep={table: cases.csv}", command="check"))

    def test_rows_that_may_not_be_meant_as_cases_are_taken_with_a_warning(self):
        header = "name,excitation.scale,mesh.rail_width_mm\n"
        for rows, warning in {
            "a,1,5\nb,2,5\nc,1.0,5\n": "rows 1 and 3 of its cases are the same",
            "a,1,5\nb,3,7\nmean,2,6\n": 'the last row, "mean", is taken as a case',
            "min,1,5\nmax,3,7\nusual,2,6\n": "",
        }.items():
            (self.folder / "cases.csv").write_text(header + rows)
            for command in ("check", "sweep"):
                output = self.expect(0, "sweep={table: cases.csv}", "--overwrite", command=command)
                self.assertIn(warning, output)
                self.assertEqual("cases.csv: " in output, warning != "")
            self.assertEqual(len(self.read("held_out")), 3)

    def test_a_faulty_design_is_refused_with_the_key_and_the_mend(self):
        sobol = "sweep={{sobol: {{cases: 4, ranges: {{excitation.scale: {}}}}}}}".format
        for setting, cause in {
            sobol("[1, 2, 3]"): "sweep.sobol.ranges.excitation.scale: give a range",
            sobol("[1, 1]"): "both ends are the same",
            sobol("{from: 0, to: 1, log: true}"): "cannot reach or cross zero",
            sobol("{from: 1, to: 2, lg: true}"): 'Did you mean "log"?',
            "sweep={sobol: {cases: 4}}": "sweep.sobol.ranges: this setting is missing",
            f"sweep={{sobol: {{cases: 1e7, ranges: {RANGES}}}}}": "at most 1e+06",
            f"sweep.latin_hypercube={{cases: 2, ranges: {RANGES}}}": "is given twice",
            "sweep.grid.excitation.scale={from: 1, to: 2}": "count: this setting is missing",
            "sweep.grid.excitation.scale={from: 1, to: 2, count: 1e6}": "limit of 1000000",
        }.items():
            self.assertIn(cause, self.expect(2, setting, command="check"))
