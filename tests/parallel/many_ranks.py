"""One case on more ranks than there are cores, cases or rows."""

import os

from sweeps import MPI, Job
from teams import MIRRORS, MULTIGRID, TeamTest


class ManyRanks(TeamTest):
    def test_eddy_currents_are_the_same_on_sixteen_ranks(self):
        self.mesh_ball()
        self.expect_as_factorised("eddy.yaml", MIRRORS, rank_counts=[16])

    def test_a_hull_is_the_same_on_sixteen_ranks(self):
        self.expect_as_factorised("hull.yaml", "mesh.refinement=0.5", rank_counts=[16])

    def test_a_team_assembles_again_for_another_material(self):
        grid = "sweep={grid: {materials.hull.relative_permeability: [50, 900]}}"
        settings = ["mesh.refinement=0.5", "dataset.points=5", grid]
        self.expect(0, *settings, study="hull.yaml", out="alone")
        self.expect(0, *settings, MULTIGRID, "sweep.ranks_per_case=3", study="hull.yaml", ranks=3)
        self.expect_close(self.read("probes/B_T"), self.read("probes/B_T", "alone/dataset.h5"))

    def test_ranks_may_have_no_rows_and_no_cells(self):
        self.expect_as_factorised("eddy.yaml", rank_counts=[16, 30])

    def test_terminals_may_span_many_ranks(self):
        self.mesh("bars")
        self.expect_as_factorised("bars.yaml", rank_counts=[16])

    def test_a_team_repeats_its_fields_to_the_last_bit(self):
        self.mesh_ball()
        for out in ("out", "again"):
            settings = [MIRRORS, MULTIGRID, "sweep.ranks_per_case=5"]
            self.expect(0, *settings, study="eddy.yaml", out=out, ranks=5)
        self.expect_same("out/dataset.h5", "again/dataset.h5")

    def test_a_coil_that_is_no_ring_is_bad_input_on_every_rank(self):
        self.mesh("coil", "-setnumber", "quarter", "0", "-setnumber", "turn", "0.9")
        output = self.expect(2, MULTIGRID, command="solve", study="coil.yaml", ranks=3)
        self.assertIn("no closed ring", output)

    def test_teams_may_have_no_case(self):
        self.expect(0, MULTIGRID, "sweep.ranks_per_case=3", study="eddy.yaml", ranks=16)
        self.assertEqual(self.summary()["cases"], 1)

    def test_a_rank_that_fails_alone_ends_the_job(self):
        command = [os.environ["MPIEXEC"], "-n", "3", os.environ["LONE_FAILURE"]]
        job = Job(command, env={**os.environ, **MPI})
        self.addCleanup(job.kill_all)
        status, output = job.finish(seconds=60)
        self.assertEqual(status, 1, output)
        self.assertIn("failed alone: it broke", output)
