"""Small studies of both physics, solved on several ranks."""

import itertools
import json
import os
import shutil
import subprocess
from unittest import mock

import numpy as np
from program import ROOT
from sweeps import SweepTest

MULTIGRID = "solver.linear=multigrid"
EDDY = """physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2}
materials: {ball: {conductivity: 1e7}}
excitation: {applied_field: [0, 0, 1 mT]}
frequencies: [500 Hz]
probes: {inside: [1 mm, 2 mm, 3 mm], outside: [4 mm, 3 mm, 12 mm]}
dataset: {points: 20}
"""
MIRRORS = "mesh.symmetry={sides: flux_parallel, middle: flux_normal}"


def cube_in_air():
    """27 hexahedra, of which the middle one conducts. At order 1 it has 8 free nodes."""
    points = list(itertools.product(range(4), repeat=3))
    corners = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$PhysicalNames", "2"]
    lines += ['3 1 "ball"', '3 2 "air"', "$EndPhysicalNames", "$Nodes", "64"]
    for number, point in enumerate(points, 1):
        lines.append(" ".join(map(str, [number, *(12 * x - 18 for x in point)])))
    lines += ["$EndNodes", "$Elements", "27"]
    for number, cell in enumerate(itertools.product(range(3), repeat=3), 1):
        nodes = [1 + points.index(tuple(np.add(cell, corner))) for corner in corners]
        group = 1 if cell == (1, 1, 1) else 2
        lines.append(" ".join(map(str, [number, 5, 2, group, group, *nodes])))
    return "\n".join([*lines, "$EndElements", ""])


class TeamTest(SweepTest):
    def setUp(self):
        super().setUp()
        (self.folder / "eddy.yaml").write_text(EDDY)
        (self.folder / "m.msh").write_text(cube_in_air())
        for name in ("hull.yaml", "probes.csv"):
            shutil.copy(ROOT / "examples" / name, self.folder)

    def mesh_ball(self):
        """An octant, whose three components have different fixed nodes."""
        geometry = ROOT / "tests/data/devices/ball.geo"
        command = ["gmsh", "-3", geometry, "-setnumber", "octant", "1", "-o", "m.msh"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def petsc_options(self, options):
        return mock.patch.dict(os.environ, PETSC_OPTIONS=options)

    def summary(self):
        return json.loads((self.folder / "out/summary.json").read_text())

    def solve(self, study, *settings, ranks=0):
        """The field's columns of the table of probes."""
        self.expect(0, *settings, command="solve", study=study, ranks=ranks)
        name = "signature" if study == "hull.yaml" else "probes"
        table = np.genfromtxt(self.folder / f"out/{name}.csv", delimiter=",", names=True)
        return np.array([table[name] for name in table.dtype.names if name.startswith("B")])

    def expect_close(self, values, reference):
        """Fifty times closer than the default solver.tolerance."""
        self.assertLess(np.linalg.norm(values - reference), 1e-5 * np.linalg.norm(reference))

    def expect_as_factorised(self, study, *settings, rank_counts):
        reference = self.solve(study, *settings, "solver.linear=cholesky")
        self.assertNotIn("multigrid_iterations", self.summary())
        for ranks in rank_counts:
            with self.subTest(ranks=ranks):
                self.expect_close(self.solve(study, *settings, MULTIGRID, ranks=ranks), reference)
                self.assertIn(self.summary()["multigrid_iterations"], range(1, 60))
