"""Small studies of both physics, solved on several ranks."""

import collections
import itertools
import json
import os
import re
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
BARS = """physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2}
materials: {left: {conductivity: 1e7}, right: {conductivity: 2e7}}
terminals: {b: -2, a: 1, a_end: -1}
sections: [a, b_end]
excitation: {current: 3 A}
frequencies: [2 kHz]
probes: {inside: [20 mm, 6 mm, 0], on_a_face: [20 mm, 4 mm, 1 mm], between: [10 mm, 0, 0]}
output: {paraview: true, probe_fields: true}
"""
COIL = """physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2}
materials: {coil: {turns: 10, axis: [0, 0, 1]}, ball: {conductivity: 1e7}}
excitation: {waveform: pulse.csv}
time: {end: 1 ms, step: 0.5 ms}
probes: {centre: [0, 0, 0], winding: [25 mm, 0, 0]}
"""
SHIELDED = """physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2}
materials: {go: {conductivity: 58e6}, back: {conductivity: 58e6}, shield: {conductivity: 35e6}}
terminals: {in: 1, out: -1}
excitation: {current: 100 A}
frequencies: [0, 100 Hz]
probes: {between: [20 mm, 0, 0], behind: [28 mm, 5 mm, 14 mm]}
solver: {linear: multigrid, check: false}
sweep: {grid: {materials.shield.conductivity: [2e7, 2.5e7, 3e7]}}
dataset: {points: 50}
surrogates: {reduced: {}}
"""
MAGNET = """physics: magnetostatic
mesh: {file: m.msh, unit: mm}
materials: {ball: {relative_permeability: 5, remanence: [0, 1 mT, 0]}}
excitation: {applied_field: [0, 0, 1 mT]}
probes: {inside: [1 mm, 2 mm, 3 mm], skin: [6 mm, 0, 8 mm], near: [0, 7 mm, 8 mm], far: [0, 0, 1]}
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
        studies = {"eddy": EDDY, "bars": BARS, "coil": COIL, "shielded": SHIELDED, "magnet": MAGNET}
        for name, text in studies.items():
            (self.folder / f"{name}.yaml").write_text(text)
        (self.folder / "m.msh").write_text(cube_in_air())
        for name in ("hull.yaml", "probes.csv"):
            shutil.copy(ROOT / "examples" / name, self.folder)

    def mesh(self, name, *options):
        command = ["gmsh", "-3", ROOT / f"tests/data/devices/{name}.geo", *options, "-o", "m.msh"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def mesh_ball(self):
        """An octant, whose three components have different fixed nodes."""
        self.mesh("ball", "-setnumber", "octant", "1")

    def petsc_options(self, options):
        return mock.patch.dict(os.environ, PETSC_OPTIONS=options)

    def summary(self):
        return json.loads((self.folder / "out/summary.json").read_text())

    def solve(self, study, *settings, ranks=0):
        """The numbers of each table by their unit, and the fields of ParaView's last frame."""
        self.expect(0, *settings, command="solve", study=study, ranks=ranks)
        results = collections.defaultdict(list)
        for path in self.folder.glob("out/*.csv"):
            table = np.genfromtxt(path, delimiter=",", names=True)
            for name in set(table.dtype.names) - {"probe"}:
                results[path.name, name.split("_")[-1]].append((name, table[name]))
        found = {key: np.array([own for _, own in sorted(both)]) for key, both in results.items()}
        for path in sorted(self.folder.glob("out/*/*.vtr"))[-1:]:
            head, data = path.read_bytes().split(b'encoding="raw">\n_')
            for name, offset in re.findall(rb'"Float32" Name="(\w+)".*?offset="(\d+)"', head):
                size = int(np.frombuffer(data, np.uint64, 1, int(offset))[0])
                found[name] = np.frombuffer(data, np.float32, size // 4, int(offset) + 8)
        return found

    def expect_close(self, values, reference, what=None):
        """Fifty times closer than the default solver.tolerance."""
        np.testing.assert_array_equal(np.isnan(values), np.isnan(reference))
        error, size = (np.linalg.norm(np.nan_to_num(x)) for x in (values - reference, reference))
        self.assertLessEqual(error, 1e-5 * size, what)

    def expect_as_factorised(self, study, *settings, rank_counts):
        reference = self.solve(study, *settings, "solver.linear=cholesky")
        self.assertNotIn("multigrid_iterations", self.summary())
        for ranks in rank_counts:
            with self.subTest(ranks=ranks):
                found = self.solve(study, *settings, MULTIGRID, ranks=ranks)
                for key, values in reference.items():
                    self.expect_close(found[key], values, key)
                self.assertIn(self.summary()["multigrid_iterations"], range(1, 60))
        return reference
