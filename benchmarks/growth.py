"""Every command and interface, on a usual input and on one of ten times the size."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import (
    FLUXLOOP,
    ROOT,
    Array,
    Benchmark,
    Command,
    Result,
    fluxloop,
    measure,
    median_cost,
)
from loops import MLP, REDUCED, train
from networks import DRIVERS, printed_number

Job = Callable[[Path, int], Command]
RANDOM = np.random.default_rng(5)
FMPY = ROOT / "build/fmpy/bin/python"


def table(path: Path, header: str, *columns: Array) -> str:
    np.savetxt(path, np.column_stack(columns), "%.9g", ",", header=header, comments="")
    return path.name


def probes(folder: Path, count: int, depth: float = 0) -> str:
    low, high = ([5e-3, -0.02, -0.015], [0.11, 0.02, 0.015])
    if depth > 0:
        low, high = [-90, -10, depth], [90, 10, depth + 5]
    return table(folder / "at.csv", "x_m,y_m,z_m", RANDOM.uniform(low, high, (count, 3)))


def pulse(folder: Path, rows: int, column: str = "I_A") -> str:
    times = np.linspace(0, 2e-3, rows)
    shape = 1e5 * np.sin(1500 * times) ** 2 * (1 + 1e-3 * RANDOM.normal(size=rows))
    return table(folder / "pulse.csv", f"t_s,{column}", times, shape)


def ball(folder: Path, cells: int, command: str) -> Command:
    size = f"{44 / cells ** (1 / 3):g}"
    geometry = ROOT / "tests/data/devices/ball.geo"
    measure([["gmsh", "-3", geometry, "-setnumber", "size", size, "-o", "ball.msh"]], folder)
    (folder / "ball.yaml").write_text(
        "{physics: eddy_current, mesh: {file: ball.msh, unit: mm, order: 2}, frequencies: [700],"
        " materials: {ball: {conductivity: 1e7}}, excitation: {applied_field: [1, 0, 1]}}"
    )
    return [FLUXLOOP, command, "ball.yaml"]


def cases(count: int) -> str:
    ranges = (
        "{materials.rail.conductivity: [3e7, 5e7], materials.armature.conductivity: [1e7, 2e7]}"
    )
    return f"sweep={{sobol: {{cases: {count}, ranges: {ranges}}}}}"


def section(command: str, count: int) -> Command:
    surrogates = "surrogates={reduced: {}, mlp: {steps: 500}}"
    return fluxloop(command, "rail_section", cases(count), "dataset.points=50", surrogates)


def from_dataset(folder: Path, count: int) -> Command:
    measure([section("sweep", count)], folder)
    return [*section("train", count), "--dataset", "out/dataset.h5"]


def signature(folder: Path, count: int) -> Command:
    measure([fluxloop("solve", "hull", f"probes={probes(folder, count, 20)}")], folder)
    return [FLUXLOOP, "extrapolate", "out/signature.csv", "--at", "at.csv", "--out", "fit"]


def in_python(code: str) -> Command:
    start = f"import sys; sys.path.append('{ROOT}/build/release/lib/python'); import fluxloop"
    return [sys.executable, "-c", f"{start}; m = fluxloop.Model('{REDUCED}')\n{code}"]


def in_fmpy(folder: Path, steps: int) -> Command:
    measure([fluxloop("export", "rail", model=REDUCED)], folder)
    held = "{'driven_by_voltage': True, 'voltage_input_V': 10}"
    options = (
        f"stop_time={steps}e-6, output_interval=1e-6, output=['current_A'], start_values={held}"
    )
    return [FMPY, "-c", f"import fmpy; fmpy.simulate_fmu('out/reduced.fmu', {options})"]


def on_rail(
    command: str, setting: Callable[[Path, int], str], model: str = "", example: str = "rail"
) -> Job:
    return lambda folder, count: fluxloop(command, example, setting(folder, count), model=model)


def some_probes(folder: Path, count: int) -> str:
    return f"probes={probes(folder, count)}"


def some_times(_: Path, count: int) -> str:
    return f"time.step={2e-3 / count}"


JOBS: dict[str, tuple[int, Job]] = {
    "check, cases": (1000, lambda _, n: section("check", n)),
    "check, cells of a file": (5000, lambda folder, n: ball(folder, n, "check")),
    "solve, probes": (1000, on_rail("solve", some_probes)),
    "solve, times": (1000, on_rail("solve", some_times)),
    "solve, waveform rows": (
        100_000,
        on_rail("solve", lambda folder, n: f"excitation.waveform={pulse(folder, n)}"),
    ),
    "solve, built-in cells": (1, on_rail("solve", lambda _, n: f"mesh.refinement={n ** (1 / 3)}")),
    "solve, cells of a file": (5000, lambda folder, n: ball(folder, n, "solve")),
    "solve, frequencies": (
        30,
        lambda _, n: fluxloop("solve", "team7", f"frequencies={list(range(1, n + 1))}"),
    ),
    "solve, a hull's probes": (
        600,
        on_rail("solve", lambda folder, n: f"probes={probes(folder, n, 20)}", example="hull"),
    ),
    "solve, a hull's cells": (
        1,
        on_rail("solve", lambda _, n: f"mesh.refinement={n ** (1 / 3)}", example="hull"),
    ),
    "solve by reduced, probes": (1000, on_rail("solve", some_probes, REDUCED)),
    "solve by mlp, probes": (1000, on_rail("solve", some_probes, MLP)),
    "sweep, cases": (40, lambda _, n: section("sweep", n)),
    "run, cases": (40, lambda _, n: section("run", n)),
    "train, cases": (40, from_dataset),
    "simulate a circuit, times": (10_000, on_rail("simulate", some_times, REDUCED, "circuit")),
    "simulate heating, times": (10_000, on_rail("simulate", some_times, REDUCED, "heating")),
    "simulate a calibration, times": (100, on_rail("simulate", some_times, REDUCED, "calibration")),
    "simulate a passage, times": (
        1000,
        on_rail("simulate", lambda _, n: f"loop.step={60 / n}", example="passage"),
    ),
    "validate, rows": (
        100_000,
        lambda folder, n: [
            *fluxloop("validate", "rail", "validation={probe: bore, tolerance: 1}", model=REDUCED),
            "--measured",
            pulse(folder, n, "Bz_T"),
        ],
    ),
    "extrapolate, probes": (200, signature),
    "export, probes": (100, on_rail("export", some_probes, REDUCED)),
    "Python, points": (
        10_000,
        lambda _, n: in_python(f"m.evaluate([[0.01 + i / {n} / 10, 0, 0] for i in range({n})])"),
    ),
    "Python, steps": (
        100_000,
        lambda _, n: in_python(f"m.start()\nfor i in range({n}): m.step_voltage(1e-6, 1)"),
    ),
    "FMPy, steps": (10_000, in_fmpy),
}


def everything(folder: Path) -> Iterator[Result]:
    """Time and memory of whole processes, and their growth for ten times the input."""
    quick: dict[str, Command] = {"--help": [FLUXLOOP, "--help"]}
    quick |= {f"check {name}": fluxloop("check", name) for name in ("rail", "hull", "team7")}
    for name, command in quick.items():
        yield Result(name, 1e3 * median_cost(command, folder, 21).seconds, "ms", at_most=30)
    train(folder, "surrogates.mlp.steps=3000")
    for name, (usual, job) in JOBS.items():
        if name.startswith("FMPy") and not FMPY.exists():
            continue
        small, large = (measure([job(folder, count)], folder) for count in (usual, 10 * usual))
        costs = (f"{cost.seconds:.2g} s {cost.megabytes:.0f} MB" for cost in (small, large))
        growth = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
        yield Result(f"{name} ({usual}): {', '.join(costs)}", growth, "x", at_most=11)
    few, many = (
        printed_number([DRIVERS / "runtime_calls", "points", folder / REDUCED, n])
        for n in ("1000", "10000")
    )
    yield Result(f"C, points (1000): {few:.2g} s, {many:.2g} s", many / few, "x", at_most=11)


BENCHMARKS: dict[str, Benchmark] = {"everything": everything}
