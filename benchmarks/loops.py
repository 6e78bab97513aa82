"""The reduced model, the guard, the loops and the runtime library."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import numpy as np
import rail
from harness import ROOT, Benchmark, Command, Result, fluxloop, measure, median_cost, read_column
from networks import DRIVERS, PEER, printed_number

REDUCED = "models/reduced.h5"
MLP = "models/mlp.h5"


def train(folder: Path, *settings: str) -> Any:
    measure([fluxloop("run", "rail", *settings)], folder)
    (folder / "out/models").rename(folder / "models")
    return harness.summary(folder)["surrogates"]


def waveform(folder: Path, times: harness.Array, currents: harness.Array) -> str:
    table = np.column_stack([times, currents])
    np.savetxt(folder / "current.csv", table, delimiter=",", header="t_s,I_A", comments="")
    return "excitation.waveform=current.csv"


def accuracy(folder: Path) -> Iterator[Result]:
    random = np.random.default_rng(11)
    cases = [[*rail.random_case(random), "solver.tolerance=1e-5"] for _ in range(5)]
    errors = [
        rail.probe_error(rail.solve(folder, *case, model=REDUCED), rail.solve(folder, *case))
        for case in cases
    ]
    yield Result("probe error, worst of 5 cases off the grid", max(errors), "%", at_most=0.1)
    times = np.linspace(0, 2e-3, 1001)
    shapes = {"a ramp": 1e8 * times}
    for frequency in (2, 3):
        shapes[f"ringing at {frequency} kHz"] = (
            1e5 * np.exp(-800 * times) * np.sin(2e3 * np.pi * frequency * times)
        )
    for name, currents in shapes.items():
        case = [waveform(folder, times, currents), *cases[0]]
        # The guard doubts the mesh at the weak probe in the middle of the rail, but not elsewhere.
        rail.solve(folder, *case, "probes.rail_mid=null", model=REDUCED)
        answer = rail.solve(folder, *case, "tolerance=10", model=REDUCED)
        same_mesh: Command = [DRIVERS / "on_study_mesh", ROOT / "examples/rail.yaml", *case]
        truth = np.array(
            json.loads(subprocess.check_output(same_mesh, cwd=folder, env=harness.ONE_THREAD))
        ).reshape(answer.shape)
        yield Result(
            f"{name}: probe error on the same mesh",
            rail.probe_error(answer, truth),
            "%",
            at_most=0.1,
        )
        error = harness.relative_error(answer, rail.solve(folder, *case))
        yield Result(f"{name}: L2 error against the solver on its own mesh", error, "%", at_most=2)
    spike = waveform(folder, np.array([0, 5e-6, 1e-5, 5e-5]), np.array([0, 1e5, 0, 0]))
    measure(
        [fluxloop("solve", "rail", spike, "time={end: 50 us, step: 1 us}", model=REDUCED)], folder
    )
    handed_over = harness.summary(folder)["answered_by"] == "fem"
    yield Result("a pulse of 10 us: hand-overs", handed_over, "", at_least=1)


def reduced(folder: Path) -> Iterator[Result]:
    """The reduced model against the solver, and its speed through the C interface."""
    trained = train(folder, "surrogates.mlp=null")["reduced"]
    yield Result("building it", trained["training_seconds"], "s")
    yield Result("its file", (folder / REDUCED).stat().st_size / 1e6, "MB")
    yield from accuracy(folder)
    rail.solve(folder)
    solver = harness.summary(folder)["seconds"]["answer"]
    pulse, step, allocations = (
        printed_number([DRIVERS / "runtime_calls", what, folder / REDUCED])
        for what in ("pulse", "step", "allocations")
    )
    yield Result("one pulse with 8 probes", 1e3 * pulse, "ms", at_most=0.5)
    yield Result("against the solver, in-process", solver / pulse, "x", at_least=1000)
    yield Result("one step with 8 probes", 1e6 * step, "us", at_most=5)
    yield Result("allocations in 1,000 steps", allocations, "", at_most=0)
    answer = median_cost(fluxloop("solve", "rail", model=REDUCED), folder, repeats=11)
    yield Result("solve --model", 1e3 * answer.seconds, "ms")


def stepped(folder: Path, example: str) -> Iterator[Result]:
    solver = measure([fluxloop("simulate", example)], folder)
    by_solver = harness.summary(folder)
    names = (folder / "out/loop.csv").read_text().splitlines()[0].split(",")
    truth = {name: read_column(folder / "out/loop.csv", name) for name in names}
    runs = [
        (measure([fluxloop("simulate", example, model=REDUCED)], folder), harness.summary(folder))
        for _ in range(9)
    ]
    process = float(np.median([cost.seconds for cost, _ in runs]))
    loop = float(np.median([run["seconds"]["loop"] - run["seconds"]["solver"] for _, run in runs]))
    errors = [
        harness.relative_error(read_column(folder / "out/loop.csv", name), truth[name])
        for name in names
    ]
    imbalance = max(run["results"]["energy_imbalance"] for run in (by_solver, runs[0][1]))
    yield Result(f"{example}: the worst column against the solver's", max(errors), "%", at_most=0.2)
    yield Result(f"{example}: energy imbalance", 100 * imbalance, "%", at_most=0.1)
    yield Result(f"{example}: hand-overs", runs[0][1]["hand_overs"], "")
    yield Result(f"{example}: the loop on the solver", by_solver["seconds"]["loop"], "s")
    yield Result(f"{example}: the loop on the model", 1e3 * loop, "ms")
    yield Result(f"{example}: speed-up", by_solver["seconds"]["loop"] / loop, "x", at_least=500)
    yield Result(f"{example}: speed-up of the process", solver.seconds / process, "x", at_least=20)


def loops(folder: Path) -> Iterator[Result]:
    """The circuit and the heating, on the solver and on the reduced model of rail.yaml."""
    train(folder, "surrogates.mlp=null")
    for example in ("circuit", "heating"):
        yield from stepped(folder, example)


def guard(folder: Path) -> Iterator[Result]:
    """1,000 seeded queries of 1 to 8 random probes, half outside the range; and mlp's speed."""
    train(folder)
    command: Command = [DRIVERS / "guard_queries", ROOT / "examples/rail.yaml", REDUCED, MLP]
    output = subprocess.check_output(command, cwd=folder, env=harness.ONE_THREAD)
    for name, counts in json.loads(output).items():
        accepted = counts["inside"] + counts["outside"]
        yield Result(f"{name}: answered inside the range", counts["inside"] / 5, "%", at_least=95)
        yield Result(f"{name}: answered outside it", counts["outside"] / 5, "%")
        allowed = 0 if name == "reduced" else 1
        yield Result(
            f"{name}: answers beyond the tolerance",
            100 * counts["wrong"] / accepted,
            "%",
            at_most=allowed,
        )
        yield Result(f"{name}: the worst answer", 100 * counts["worst"], "%")
    for count in ("1", "1000", "30000"):
        theirs = printed_number([*PEER, "evaluate", folder / MLP, count])
        ours = printed_number([DRIVERS / "runtime_calls", "points", folder / MLP, count])
        yield Result(f"mlp at {count} points: PyTorch", 1e6 * theirs / int(count), "us")
        yield Result(f"mlp at {count} points: fluxloop", 1e6 * ours / int(count), "us")
        yield Result(f"mlp at {count} points: speed-up", theirs / ours, "x", at_least=2)


BENCHMARKS: dict[str, Benchmark] = {"reduced": reduced, "loops": loops, "guard": guard}
