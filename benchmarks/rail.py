"""The rail problem: accuracy, speed against GetDP, scaling, and the main job."""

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
    read_column,
    read_vectors,
    relative_error,
)

REFERENCE = ROOT / "tests/data/rail"
# The reference and GetDP have these walls.
BOX = ["mesh.air_length=0.25", "mesh.air_width=0.2", "mesh.air_height=0.2"]
GETDP_MESH = ["gmsh", "-3", "rail.geo"]
RAIL = [5.3e7, 4.505e7, 3.71e7, 2.915e7]
ARMATURE = [2.4e7, 2.04e7, 1.68e7, 1.32e7]


def getdp_pulse(rail: float = RAIL[0], armature: float = ARMATURE[0]) -> Command:
    numbers = {"substeps": 2, "sigma_rail": rail, "sigma_armature": armature}
    return ["getdp", "rail.pro", "-solve", "Pulse", *getdp_options(numbers)]


def histories(path: Path) -> Array:
    return read_vectors(path).reshape(-1, 50, 3)


def probe_error(values: Array, reference: Array) -> float:
    """In percent: the worst probe's largest error over its own peak."""
    errors = np.linalg.norm(values - reference, axis=2).max(axis=1)
    return float(100 * np.max(errors / np.linalg.norm(reference, axis=2).max(axis=1)))


def solve(folder: Path, *settings: str, model: str = "") -> Array:
    harness.solve(folder, "rail", *settings, model=model)
    return histories(folder / "out/probes.csv")


def random_points(folder: Path, seed: int) -> str:
    """A setting for 200 probes in the box that holds the reference points."""
    points = np.random.default_rng(seed).uniform([5, -22, -15], [110, 22, 15], (200, 3))
    np.savetxt(folder / "points.csv", points, delimiter=",", header="x_mm,y_mm,z_mm", comments="")
    return "probes=points.csv"


def pulse(folder: Path) -> Iterator[Result]:
    """One pulse against GetDP, and its errors against the reference."""
    copy_getdp_models(folder)
    theirs = measure([GETDP_MESH, getdp_pulse()], folder)
    in_open = median_cost(fluxloop("solve", "rail"), folder, repeats=5)
    ours = median_cost(fluxloop("solve", "rail", *BOX), folder, repeats=5)
    yield Result("GetDP", theirs.seconds, "s")
    yield Result("fluxloop", ours.seconds, "s")
    yield Result("speed-up", theirs.seconds / ours.seconds, "x", at_least=10)
    yield Result("in open space, against the box", in_open.seconds / ours.seconds, "x", at_most=1.5)
    yield Result("memory, GetDP", theirs.megabytes, "MB")
    yield Result("memory, fluxloop", ours.megabytes, "MB", at_most=700)

    reference = histories(REFERENCE / "probes.csv")
    by_getdp = read_vectors(folder / "probes.csv").reshape(50, -1, 3).swapaxes(0, 1)
    yield Result("probe error, GetDP", probe_error(by_getdp, reference), "%")
    error = probe_error(histories(folder / "out/probes.csv"), reference)
    yield Result("probe error, fluxloop", error, "%", at_most=0.5)
    totals = folder / "out/terminal.csv"
    for name in ("magnetic_energy_J", "joule_power_W"):
        ratio = read_column(totals, name) / read_column(REFERENCE / "terminal.csv", name)
        error = float(100 * np.max(np.abs(ratio - 1)))
        yield Result(f"{name}, worst time", error, "%", at_most=0.3)
    field = solve(folder, *BOX, f"probes={REFERENCE / 'points.csv'}")[:, [0, 2, 8, 11, 19, 29, 49]]
    error = relative_error(field.reshape(-1, 3), read_vectors(REFERENCE / "field.csv"))
    yield Result("field error", error, "%", at_most=0.3)

    (folder / "direct.csv").write_text("time_s,current_A\n0,0\n1,1\n2,1\n")
    direct = ["excitation.waveform=direct.csv", "time={end: 2, step: 2}"]
    measure([fluxloop("solve", "rail", *BOX, *direct)], folder)
    resistance = read_column(totals, "voltage_V")[0]
    inductance = 2 * read_column(totals, "magnetic_energy_J")[0]
    yield Result("DC resistance", 100 * abs(resistance / 30.74e-6 - 1), "%", at_most=0.3)
    yield Result("DC inductance", 100 * abs(inductance / 47.22e-9 - 1), "%", at_most=0.3)


def other_rails(folder: Path) -> Iterator[Result]:
    """The default mesh against a much finer one, on random devices. This shows convergence only."""
    random = np.random.default_rng(7)
    ranges = {
        "mesh.rail_width": (0.003, 0.012),
        "mesh.rail_height": (0.010, 0.026),
        "mesh.rail_spacing": (0.012, 0.024),
        "mesh.armature_position": (0.045, 0.110),
        "materials.rail.conductivity": (1e7, 6e7),
        "materials.armature.conductivity": (5e6, 4e7),
    }
    fine = ["mesh.refinement=1.8", "solver.tolerance=5e-5"]
    probe_errors, field_errors = [], []
    for seed in range(8):
        device = ["sweep=null"] + [f"{key}={random.uniform(*span)}" for key, span in ranges.items()]
        probe_errors.append(probe_error(solve(folder, *device), solve(folder, *device, *fine)))
        device.append(random_points(folder, seed))
        field_errors.append(relative_error(solve(folder, *device), solve(folder, *device, *fine)))
    yield Result("probe error, worst of 8 devices", max(probe_errors), "%", at_most=0.5)
    yield Result("field error, worst of 8 devices", max(field_errors), "%", at_most=0.3)


def sweep(folder: Path) -> Iterator[Result]:
    """The 80 cases, probes only. GetDP meshes once, and scales each of its 16 runs five times."""
    copy_getdp_models(folder)
    runs = [getdp_pulse(*pair) for pair in itertools.product(RAIL, ARMATURE)]
    theirs = measure([GETDP_MESH, *runs], folder)
    in_open = median_cost(fluxloop("sweep", "rail", "dataset.points=0"), folder, repeats=3)
    ours = median_cost(fluxloop("sweep", "rail", "dataset.points=0", *BOX), folder, repeats=3)
    yield Result("GetDP", theirs.seconds, "s")
    yield Result("fluxloop", ours.seconds, "s")
    yield Result("speed-up", theirs.seconds / ours.seconds, "x", at_least=50)
    yield Result("in open space, against the box", in_open.seconds / ours.seconds, "x", at_most=1.5)


def two_ranks(folder: Path) -> Iterator[Result]:
    """A sweep of 36 geometries, which share no work, with 200 points a snapshot."""
    widths = [f"{width} mm" for width in range(4, 10)]
    positions = [f"{position} mm" for position in range(50, 110, 10)]
    grid = json.dumps({"mesh.rail_width": widths, "mesh.armature_position": positions})
    command = fluxloop("sweep", "rail", f"sweep.grid={grid}")
    one, two = (median_cost(command, folder, repeats=3, ranks=ranks) for ranks in (1, 2))
    yield Result("one rank", one.seconds, "s")
    yield Result("two ranks", two.seconds, "s")
    yield Result("speed-up", one.seconds / two.seconds, "x", at_least=1.8)


def random_case(random: np.random.Generator) -> list[str]:
    return [
        f"excitation.scale={random.uniform(0.8, 2)}",
        f"materials.rail.conductivity={random.uniform(RAIL[-1], RAIL[0])}",
        f"materials.armature.conductivity={random.uniform(ARMATURE[-1], ARMATURE[0])}",
    ]


def errors_off_the_grid(folder: Path, model: str) -> tuple[list[float], list[float]]:
    """A model's probe errors and field errors, at ten random parameters and fresh points."""
    random = np.random.default_rng(3)
    probe_errors, field_errors = [], []
    for seed in range(10):
        case = random_case(random)
        probe_errors.append(probe_error(solve(folder, *case, model=model), solve(folder, *case)))
        case.append(random_points(folder, seed))
        field_errors.append(relative_error(solve(folder, *case, model=model), solve(folder, *case)))
    return probe_errors, field_errors


def main_job(folder: Path) -> Iterator[Result]:
    """The whole run on two ranks, and its model at random parameters and fresh points."""
    cost = measure([fluxloop("run", "rail")], folder, ranks=2)
    yield Result("run", cost.seconds, "s", at_most=120)
    yield Result("memory of both ranks", cost.megabytes, "MB", at_most=2000)
    model = "out/models/mlp.h5"
    answer = median_cost(fluxloop("solve", "rail", model=model), folder, repeats=21)
    yield Result("solve --model", 1e3 * answer.seconds, "ms", at_most=50)

    probe_errors, field_errors = errors_off_the_grid(folder, model)
    yield Result("mlp probe error, worst of 10 cases", max(probe_errors), "%", at_most=2)
    yield Result("mlp field error, worst of 10 cases", max(field_errors), "%", at_most=0.5)


BENCHMARKS: dict[str, Benchmark] = {
    "rail-pulse": pulse,
    "rail-devices": other_rails,
    "rail-sweep": sweep,
    "rail-ranks": two_ranks,
    "rail-job": main_job,
}
