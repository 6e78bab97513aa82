"""What the guard lets a network answer, over designs of every kind."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import numpy as np
from harness import FLUXLOOP, ROOT, Array, Benchmark, Command, Result, measure
from networks import DRIVERS

SEED = 2
FULL = ("grid", "sobol")
TABLES = ("correlated", "clusters", "gap")
DESIGNS = (*FULL, "latin", *TABLES)
UNIFORM_QUERIES = 80
QUERIES_NEAR_A_TABLE = 20


@dataclass(frozen=True)
class Device:
    example: str
    ranges: dict[str, tuple[float, float]]
    levels: int  # Of each setting in the grid.
    sobol_cases: int

    def values(self, shares: Array) -> Array:
        """From the unit cube to the settings. Positive ranges are spread in their logarithm."""
        columns = [
            low * (high / low) ** share if low > 0 else low + (high - low) * share
            for (low, high), share in zip(self.ranges.values(), shares.T)
        ]
        return np.column_stack(columns)


CONDUCTIVITIES = {
    "materials.rail.conductivity": (2e7, 5.3e7),
    "materials.armature.conductivity": (1e7, 2.4e7),
}
DEVICES = [
    Device("rail", CONDUCTIVITIES, 5, 24),
    Device("rail_section", {**CONDUCTIVITIES, "mesh.rail_width": (4e-3, 8e-3)}, 5, 64),
    Device(
        "hull",
        {
            "materials.hull.relative_permeability": (30, 500),
            "materials.hull.remanence.0": (-5e-3, 5e-3),
            "excitation.heading": (0, np.pi),
        },
        6,
        64,
    ),
]


def draw_table(design: str, size: int, random: np.random.Generator) -> Array:
    """Cases in the unit cube that span it along each axis, and leave most of it empty."""
    if design == "correlated":
        scatter = 10 ** random.uniform(-2.5, -1.3)
        cases = np.linspace(0, 1, 14)[:, None] + scatter * random.normal(size=(14, size))
    elif design == "clusters":
        centres = np.column_stack([random.permutation(3) for _ in range(size)]) / 2
        cases = np.repeat(centres, 6, axis=0) + 0.05 * random.normal(size=(18, size))
    else:
        cases = random.uniform(size=(20, size))
        cases[:, 0] = 0.15 * cases[:, 0] + 0.85 * (np.arange(20) % 2)
    return np.array((cases - cases.min(axis=0)) / np.ptp(cases, axis=0))


def write_table(path: Path, device: Device, shares: Array) -> str:
    header = ",".join(device.ranges).replace("heading", "heading_rad")
    np.savetxt(path, device.values(shares), delimiter=",", header=header, comments="")
    return f"{{table: {path}}}"


def write_sweeps(folder: Path, device: Device, random: np.random.Generator) -> dict[str, str]:
    """The sweep of each design, and that of the queries: all over the ranges, then near tables."""
    size = len(device.ranges)
    ranges = {key: {"from": a, "to": b, "log": a > 0} for key, (a, b) in device.ranges.items()}
    seed = int(random.integers(1, 1000))
    grid = np.array(list(itertools.product(np.linspace(0, 1, device.levels), repeat=size)))
    sweeps = {
        "grid": write_table(folder / "grid.csv", device, grid),
        "sobol": json.dumps(
            {"sobol": {"cases": device.sobol_cases, "seed": seed, "ranges": ranges}}
        ),
        "latin": json.dumps({"latin_hypercube": {"cases": 10, "seed": seed, "ranges": ranges}}),
    }
    queries = [random.uniform(size=(UNIFORM_QUERIES, size))]
    for design in TABLES:
        cases = draw_table(design, size, random)
        sweeps[design] = write_table(folder / f"{design}.csv", device, cases)
        near = random.choice(cases, QUERIES_NEAR_A_TABLE)
        distances = 10 ** random.uniform(-2.5, -0.5, (len(near), 1))
        queries.append(np.clip(near + distances * random.normal(size=near.shape), 0, 1))
    return {**sweeps, "queries": write_table(folder / "queries.csv", device, np.vstack(queries))}


def survey(folder: Path, device: Device, random: np.random.Generator) -> dict[str, Any]:
    """For each design, what guard_designs tells of every query."""
    study = ROOT / "examples" / f"{device.example}.yaml"
    sweeps = write_sweeps(folder, device, random)
    for design in DESIGNS:
        # Shorter trainings serve the designs that are only there to mislead the guard.
        network = f"{design}: {{method: mlp{'' if design in FULL else ', steps: 6000'}}}"
        settings = ["--set", f"sweep={sweeps[design]}", "--set", f"surrogates={{{network}}}"]
        measure([[FLUXLOOP, "run", study, *settings, "--out", design]], folder, pinned=False)
    models = [f"{design}/models/{design}.h5" for design in DESIGNS]
    command: Command = [DRIVERS / "guard_designs", study, sweeps["queries"], *models]
    return dict(json.loads(subprocess.check_output(command, cwd=folder, env=harness.ONE_THREAD)))


def designs(folder: Path) -> Iterator[Result]:
    """Networks on 18 designs, each asked 140 seeded cases at the study's and at random probes."""
    random = np.random.default_rng(SEED)
    queries, errors = 0, []
    for device in DEVICES:
        (folder / device.example).mkdir()
        for design, answers in survey(folder / device.example, device, random).items():
            queries += len(answers)
            errors += [answer["error"] for answer in answers if "error" in answer]
            for probes in ("study", "random"):
                own = [answer for answer in answers if answer["probes"] == probes]
                inside = [answer for answer in own[:UNIFORM_QUERIES] if answer["in_range"]]
                yield Result(
                    f"{device.example}, {design}: answered in range, at {probes} probes",
                    100 * float(np.mean(["error" in answer for answer in inside])),
                    "%",
                    at_least=90 if design in FULL and probes == "study" else None,
                )
    yield Result("queries", queries, "", at_least=2000)
    yield Result("accepted", len(errors), "")
    beyond = 100 * float(np.mean(np.array(errors) > 0.02))
    yield Result("of those, beyond the tolerance of 2 %", beyond, "%", at_most=1)
    yield Result("the worst", 100 * max(errors), "%", at_most=4)


BENCHMARKS: dict[str, Benchmark] = {"guard-designs": designs}
