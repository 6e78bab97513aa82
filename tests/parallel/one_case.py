"""One case on a team of ranks."""

import re

from teams import MIRRORS, MULTIGRID, TeamTest

CASES = "sweep.grid={materials.ball.conductivity: [5e6, 1e7, 2e7]}"


class OneCase(TeamTest):
    def test_eddy_currents_are_the_same_on_any_number_of_ranks(self):
        self.mesh_ball()
        self.expect_as_factorised("eddy.yaml", MIRRORS, rank_counts=(1, 2, 5))

    def test_a_hull_is_the_same_on_any_number_of_ranks(self):
        self.expect_as_factorised("hull.yaml", "mesh.refinement=0.5", rank_counts=(1, 2, 5))

    def test_terminals_sections_and_paraview_are_the_same_in_pieces(self):
        self.mesh("bars")
        self.assertIn(b"B_T", self.expect_as_factorised("bars.yaml", rank_counts=[3]))

    def test_a_coil_is_the_same_in_pieces(self):
        self.mesh("coil", "-setnumber", "quarter", "0")
        self.expect_as_factorised("coil.yaml", rank_counts=[3])

    def test_the_field_in_and_at_steel_is_the_same_in_pieces(self):
        self.mesh("ball")
        self.expect_as_factorised("magnet.yaml", rank_counts=[3])

    def test_a_sweep_in_teams_gives_the_dataset_of_one_rank(self):
        settings = [CASES, MULTIGRID, "sweep.ranks_per_case=2"]
        flux = {}
        for ranks, teams in ((1, {1}), (4, {2}), (5, {2, 3})):
            with self.petsc_options("-field_ksp_view"):
                output = self.expect(0, *settings, study="eddy.yaml", out=f"{ranks}", ranks=ranks)
            sizes = {int(line.split()[-3]) for line in output.splitlines() if "KSP Object" in line}
            self.assertTrue(sizes and sizes <= teams, sizes)
            flux[ranks] = self.read("probes/B_T", f"{ranks}/dataset.h5")
            self.expect_close(flux[ranks], flux[1])

    def test_an_option_that_petsc_refuses_is_bad_input_on_every_rank(self):
        with self.petsc_options("-field_pc_type nonsense"):
            output = self.expect(2, MULTIGRID, command="solve", study="eddy.yaml", ranks=2)
        self.assertIn("PETSC_OPTIONS", output)

    def test_a_team_outlives_cases_that_do_not_converge(self):
        with self.petsc_options("-field_ksp_max_it 1"):
            output = self.expect(
                1, CASES, MULTIGRID, "sweep.ranks_per_case=2", study="eddy.yaml", ranks=2
            )
        self.assertIn("multigrid did not converge", output)
        self.assertIn("3 of 3 cases failed", output)

    def test_a_model_taught_under_multigrid_is_as_good_as_any(self):
        self.mesh("shielded")
        self.expect(0, command="run", study="shielded.yaml")
        self.assertLess(self.summary()["surrogates"]["reduced"]["probe_error"], 1e-3)

    def test_a_model_that_errs_far_more_than_it_expects_is_not_written(self):
        self.mesh("shielded")
        with self.petsc_options("-field_ksp_rtol 0.5 -field_pc_type jacobi"):
            self.expect(0, study="shielded.yaml", out="rough")
        train = "--dataset=rough/dataset.h5"
        self.assertIn("not written", self.expect(1, train, command="train", study="shielded.yaml"))
        self.assertFalse((self.folder / "out/models/reduced.h5").exists())

    def test_a_hand_over_goes_to_the_whole_team(self):
        output = self.expect(0, CASES, "surrogates.mlp.steps=5", command="run", study="eddy.yaml")
        self.assertIn("mlp misses the tolerance", output)
        with self.petsc_options("-field_ksp_view"):
            model = "--model=out/models/mlp.h5"
            output = self.expect(0, MULTIGRID, model, command="solve", study="eddy.yaml", ranks=2)
        self.assertEqual(self.summary()["answered_by"], "fem")
        self.assertEqual(set(re.findall(r"KSP Object: \(field_\) (\d)", output)), {"2"})

    def test_options_from_a_file_are_refused_and_misspelt_ones_told_of(self):
        with self.petsc_options("-field_pc_tpye gamg -field_pc_type jacobi"):
            output = self.expect(0, MULTIGRID, command="solve", study="eddy.yaml", ranks=2)
        self.assertEqual(re.findall(r"(\S+) has no effect", output), ["-field_pc_tpye"])
        with self.petsc_options("-options_file none"):
            output = self.expect(1, MULTIGRID, command="solve", study="eddy.yaml", ranks=2)
        self.assertNotIn("PETSC ERROR", output)
        (self.folder / "petscrc").write_text("-field_ksp_rtol 0.3\n")
        self.assertIn("-field_ksp_rtol from a file", self.expect(2, MULTIGRID, study="eddy.yaml"))

    def test_idle_ranks_are_told_of(self):
        for settings in ([], [MULTIGRID]):
            output = self.expect(0, *settings, command="solve", study="eddy.yaml", ranks=2)
            self.assertEqual("ranks are idle" in output, not settings)

    def test_a_team_has_one_rank_at_least(self):
        self.assertIn("sweep.ranks_per_case", self.expect(2, "sweep.ranks_per_case=0", ranks=2))
