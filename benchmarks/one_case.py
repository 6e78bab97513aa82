"""One large case, on one rank and on two."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import FLUXLOOP, ROOT, Array, Benchmark, Command, Result
from harness import measure, read_column, relative_error, summary

# The field is oblique, so that no component of A is negligible.
BALL = """physics: eddy_current
mesh: {file: ball.msh, unit: mm, order: 2}
materials: {ball: {conductivity: 1e7}}
excitation: {applied_field: [0.3 mT, 0.5 mT, 1 mT]}
frequencies: [2000 Hz]
probes: {centre: [0, 0, 0], outside: [3 mm, 5 mm, 12 mm]}
solver: {linear: multigrid}
"""
SOLVE: Command = [FLUXLOOP, "solve", "ball.yaml"]


def mesh_ball(folder: Path, size: float) -> None:
    geometry = ROOT / "tests/data/devices/ball.geo"
    options = ["-bin", "-setnumber", "size", str(size), "-o", "ball.msh"]
    measure([["gmsh", "-3", geometry, *options]], folder, pinned=False)


def flux(folder: Path) -> Array:
    names = [f"B{axis}_{part}_T" for axis in "xyz" for part in ("re", "im")]
    return np.array([read_column(folder / "out/probes.csv", name) for name in names])


def large_case(folder: Path) -> Iterator[Result]:
    """A ball in P2 tetrahedra by multigrid: the whole of solve, with its check of the mesh."""
    (folder / "ball.yaml").write_text(BALL)
    mesh_ball(folder, 0.95)
    measure([SOLVE], folder, pinned=False)
    small = summary(folder)
    yield Result(f"iterations, {small['unknowns']:,} unknowns", small["multigrid_iterations"], "")

    mesh_ball(folder, 0.435)
    costs, fields = [], []
    for ranks in (1, 2):
        costs.append(measure([SOLVE], folder, ranks))
        fields.append(flux(folder))
        large = summary(folder)
        what = f"{large['unknowns']:,} unknowns, ranks: {ranks}"
        most = 1.5 * small["multigrid_iterations"]
        yield Result(f"iterations, {what}", large["multigrid_iterations"], "", at_most=most)
        yield Result(f"time, {what}", costs[-1].seconds, "s")
        yield Result(f"memory in all, {what}", costs[-1].megabytes, "MB", at_most=4000)
    yield Result("unknowns", large["unknowns"] / 1e6, "M", at_least=2)
    yield Result("2 ranks against 1", costs[0].seconds / costs[1].seconds, "x", at_least=1.6)
    yield Result("their difference in B", relative_error(fields[1], fields[0]), "%", at_most=0.05)

    findings = subprocess.check_output([FLUXLOOP, "check", "ball.yaml"], cwd=folder, text=True)
    ratio = float(re.findall(r"([\d.]+) MB", findings)[0]) / costs[0].megabytes
    yield Result("check's memory over that of 1 rank", ratio, "x", at_least=0.7, at_most=1.3)


BENCHMARKS: dict[str, Benchmark] = {"one-case": large_case}
