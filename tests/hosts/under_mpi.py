"""Hand-overs in programs that a launcher has started."""

import os
import subprocess
import sys
import unittest

import numpy as np
from section import REDUCED, solved

FARM = """
import os, sys, fluxloop
model = fluxloop.Model(sys.argv[1])
if os.environ.get("OMPI_COMM_WORLD_RANK", os.environ.get("PMI_RANK")) == "0":
    model.set("mesh.rail_width", 0.007)
flux = model.evaluate([[0, 0, 0]])[0].flat[31]
sys.stdout.write(f"{model.hand_overs} {flux}\\n")
"""


def rows_of(command, **environment):
    environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    environment.update(OMPI_MCA_rmaps_base_oversubscribe="1")
    output = subprocess.check_output(command, env={**os.environ, **environment}, timeout=300)
    return np.array(sorted(list(map(float, line.split())) for line in output.splitlines()))


class UnderMpi(unittest.TestCase):
    launcher = [os.environ["MPIEXEC"], "-n", "2"]

    @classmethod
    def setUpClass(cls):
        cls.wide = solved("mesh.rail_width=0.007").flat[31]
        cls.usual = solved().flat[31]

    def test_some_ranks_hand_over_before_during_and_after_the_hosts_mpi(self):
        rows = rows_of([*self.launcher, os.environ["MPI_HOST"], REDUCED])
        np.testing.assert_array_equal(rows[:, :3], [[0, 0, 1], [1, 0, 1]])
        np.testing.assert_allclose(rows[0, 3:], [self.wide, self.usual, self.usual], rtol=2e-3)
        np.testing.assert_allclose(rows[1, 3:], self.wide, rtol=1e-7)

    def test_one_task_of_a_farm_that_never_starts_mpi_hands_over(self):
        rows = rows_of([*self.launcher, sys.executable, "-c", FARM, REDUCED])
        np.testing.assert_allclose(rows, [[0, self.usual], [1, self.wide]], rtol=2e-3)

    def test_a_task_of_a_slurm_step_hands_over(self):
        step = dict(SLURM_JOBID="7", SLURM_JOB_ID="7", SLURM_STEP_ID="0", SLURM_STEPID="0")
        step.update(SLURM_NODELIST="localhost", SLURM_PROCID="0", SLURM_NTASKS="2", PMI_RANK="0")
        rows = rows_of([sys.executable, "-c", FARM, REDUCED], **step)
        np.testing.assert_allclose(rows, [[1, self.wide]], rtol=1e-7)
