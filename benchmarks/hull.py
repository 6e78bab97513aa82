"""The hull problem: accuracy and speed against GetDP, and the swept surrogate."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import harness
import numpy as np
from harness import (
    ROOT,
    Array,
    Benchmark,
    Command,
    Result,
    copy_getdp_models,
    fluxloop,
    getdp_options,
    measure,
    median_cost,
    read_vectors,
    relative_error,
    summary,
)

REFERENCE = ROOT / "tests/data/hull"
BASELINE = {"hHull": 1.5, "hTip": 1, "growth": 0.35, "rFar": 400}
PERMEABILITY = "materials.hull.relative_permeability"


def sheet(permeability: float) -> list[str]:
    """The peers' plate has no magnetisation across it, as a far thinner one of better steel."""
    return [f"{PERMEABILITY}={1 + 1000 * (permeability - 1)}", "materials.hull.thickness=0.03 mm"]


def getdp_mesh(**numbers: float) -> Command:
    return ["gmsh", "-3", "hull.geo", "-o", "hull.msh", *getdp_options({**BASELINE, **numbers})]


def getdp_solve(**numbers: float) -> Command:
    return ["getdp", "hull.pro", "-msh", "hull.msh", "-solve", "ShellSum", *getdp_options(numbers)]


def getdp_signature(folder: Path) -> Array:
    return np.loadtxt(folder / "probes.txt")[:, -3:]


def solve(folder: Path, *settings: str, model: str = "", example: str = "hull") -> Array:
    harness.solve(folder, example, *settings, model=model)
    return read_vectors(folder / "out/signature.csv", "nT")


def one_case(folder: Path) -> Iterator[Result]:
    """One case against GetDP, and the errors of both against the reference."""
    copy_getdp_models(folder)
    theirs = measure([getdp_mesh(), getdp_solve()], folder)
    ours = median_cost(fluxloop("solve", "hull"), folder, repeats=5)
    yield Result("GetDP", theirs.seconds, "s")
    yield Result("fluxloop", ours.seconds, "s")
    yield Result("speed-up", theirs.seconds / ours.seconds, "x", at_least=4)
    reference = read_vectors(REFERENCE / "signature.csv", "nT")
    yield Result("signature error, GetDP", relative_error(getdp_signature(folder), reference), "%")
    error = relative_error(solve(folder, *sheet(300)), reference)
    yield Result("signature error, fluxloop", error, "%", at_most=0.1)


def other_hulls(folder: Path) -> Iterator[Result]:
    """Other scales, permeabilities and fields, against GetDP on a mesh finer than its baseline."""
    copy_getdp_models(folder)
    for scale, permeability, field in [(0.7, 1000, [0, 0, 5e4]), (1.3, 15, [4e4, -2e4, 1e4])]:
        mesh = getdp_mesh(scale=scale, hHull=scale, hTip=0.6 * scale, growth=0.3, rFar=800 * scale)
        applied = {f"B0{axis}": value for axis, value in zip("xyz", field)}
        measure([mesh, getdp_solve(mur=permeability, **applied)], folder)
        settings = [f"mesh.scale={scale}", *sheet(permeability)]
        settings.append(f"excitation.applied_field={[1e-9 * value for value in field]}")
        error = relative_error(solve(folder, *settings), getdp_signature(folder))
        yield Result(f"scale {scale}, permeability {permeability}", error, "%", at_most=0.1)


def sweep(folder: Path) -> Iterator[Result]:
    """5 permeabilities, 3 scales and 12 headings. GetDP solves each hull once for each axis."""
    copy_getdp_models(folder)
    scales, permeabilities = [0.7, 1, 1.3], [15, 50, 150, 300, 500]
    runs: list[Command] = []
    for scale in scales:
        runs.append(getdp_mesh(scale=scale))
        for permeability, axis in itertools.product(permeabilities, "xyz"):
            field = {f"B0{other}": 5e4 * (other == axis) for other in "xyz"}
            runs.append(getdp_solve(mur=permeability, **field))
    theirs = measure(runs, folder)
    headings = [f"{heading} deg" for heading in range(0, 360, 30)]
    grid = {"mesh.scale": scales, PERMEABILITY: permeabilities, "excitation.heading": headings}
    command = fluxloop("sweep", "hull", f"sweep.grid={json.dumps(grid)}")
    ours = median_cost(command, folder, repeats=3)
    yield Result("GetDP", theirs.seconds, "s")
    yield Result("fluxloop, with 1,500 more points a case", ours.seconds, "s")
    yield Result("speed-up", theirs.seconds / ours.seconds, "x", at_least=20)


def job(folder: Path) -> Iterator[Result]:
    """The example's run on two ranks, and its model at random parameters."""
    yield Result("run", measure([fluxloop("run", "hull")], folder, ranks=2).seconds, "s")
    error = 100 * summary(folder)["surrogates"]["mlp"]["field_error"]
    yield Result("field error, worst held-out case", error, "%", at_most=1)
    random = np.random.default_rng(5)
    errors = []
    for _ in range(10):
        case = [
            f"mesh.scale={random.uniform(0.7, 1.3)}",
            f"{PERMEABILITY}={np.exp(random.uniform(np.log(15), np.log(500)))}",
            f"materials.hull.remanence.0={random.uniform(-5, 5)} mT",
            f"excitation.heading={random.uniform(0, 360)} deg",
        ]
        answer = solve(folder, *case, model="out/models/mlp.h5")
        errors.append(relative_error(answer, solve(folder, *case)))
    yield Result("signature error, worst of 10 cases", max(errors), "%", at_most=1)


BENCHMARKS: dict[str, Benchmark] = {
    "hull-case": one_case,
    "hull-others": other_hulls,
    "hull-sweep": sweep,
    "hull-job": job,
}
