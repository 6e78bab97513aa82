"""Every command and interface, on a usual input and on one of ten times the size."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import hull
import numpy as np
import rail
from harness import (
    FLUXLOOP,
    ROOT,
    Array,
    Benchmark,
    Command,
    Result,
    copy_getdp_models,
    fluxloop,
    measure,
    summary,
)
from loops import MLP, REDUCED, train
from networks import DRIVERS, PEER, printed_number

Setting = Callable[[Path, int], str]
Maker = Callable[[Path, int], Command]
RANDOM = np.random.default_rng(5)
FMPY = ROOT / "build/fmpy/bin/python"
LINEAR = 11  # Ten times the work, and a tenth for the machine's variation.


@dataclass(frozen=True)
class Job:
    name: str
    usual: int
    make: Maker  # Writes an input of the given size, and returns the command to time.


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


def some_probes(folder: Path, count: int) -> str:
    return f"probes={probes(folder, count)}"


def deep_probes(folder: Path, count: int) -> str:
    return f"probes={probes(folder, count, 20)}"


def some_times(_: Path, count: int) -> str:
    return f"time.step={2e-3 / count}"


def some_rows(folder: Path, count: int) -> str:
    return f"excitation.waveform={pulse(folder, count)}"


def some_cells(_: Path, count: int) -> str:
    return f"mesh.refinement={count ** (1 / 3)}"


def some_cases(_: Path, count: int) -> str:
    spans = "{materials.rail.conductivity: [3e7, 5e7], materials.armature.conductivity: [1e7, 2e7]}"
    return f"sweep={{sobol: {{cases: {count}, ranges: {spans}}}}}"


def plating(folder: Path, count: int) -> str:
    size = ["-setnumber", "size", f"{1.3 * (3000 / count) ** 0.5:g}"]
    measure([["gmsh", "-2", ROOT / "examples/ship.geo", *size, "-o", "ship.msh"]], folder)
    return "mesh.file=ship.msh"


def on(example: str, command: str, setting: Setting, *more: str, model: str = "") -> Maker:
    return lambda folder, count: fluxloop(
        command, example, setting(folder, count), *more, model=model
    )


def on_ball(command: str, *options: str) -> Maker:
    def make(folder: Path, cells: int) -> Command:
        mesh = f"ball{cells}.msh"
        size = ["-setnumber", "size", f"{44 / cells ** (1 / 3):g}"]
        if not (folder / mesh).exists():
            geometry = ROOT / "tests/data/devices/ball.geo"
            measure([["gmsh", "-3", geometry, *size, "-o", mesh]], folder)
        (folder / "ball.yaml").write_text(
            f"physics: eddy_current\nmesh: {{file: {mesh}, unit: mm, order: 2}}\n"
            "materials: {ball: {conductivity: 1e7}}\nexcitation: {applied_field: [1, 0, 1]}\n"
            "frequencies: [700]\n"
        )
        return [FLUXLOOP, command, "ball.yaml", *options]

    return make


def probes_in_the_study(folder: Path, count: int) -> Command:
    text = (ROOT / "examples/circuit.yaml").read_text() + "probes:\n"
    text += "".join(f"  p{i}: [{0.1 * i / count:.6f}, 0, 0]\n" for i in range(count))
    (folder / "probes.yaml").write_text(text)
    return [FLUXLOOP, "check", "probes.yaml"]


def on_section(command: str, *options: str) -> Maker:
    """Each size has its own folder, in which `train` finds the dataset of `sweep`."""
    settings = ["dataset.points=50", "surrogates={reduced: {}, mlp: {steps: 500}}"]
    return lambda folder, count: [
        *on("rail_section", command, some_cases, *settings)(folder, count),
        *(option.format(count) for option in options),
    ]


def trace(folder: Path, rows: int) -> Command:
    command = fluxloop("validate", "rail", "validation={probe: bore, tolerance: 1}", model=REDUCED)
    return [*command, "--measured", pulse(folder, rows, "Bz_T")]


def survey(folder: Path, count: int) -> str:
    """A computed signature at so many probes, which stay in at.csv."""
    name = f"survey{count}.csv"
    measure([on("hull", "solve", deep_probes, "sweep=null")(folder, count)], folder)
    (folder / "out/signature.csv").rename(folder / name)
    return name


def measured_points(folder: Path, count: int) -> Command:
    return [*fluxloop("validate", "hull", "sweep=null"), "--measured", survey(folder, count)]


def fitted_probes(folder: Path, count: int) -> Command:
    return [FLUXLOOP, "extrapolate", survey(folder, count), "--at", probes(folder, 200, 25)]


def predicted_points(folder: Path, count: int) -> Command:
    return [FLUXLOOP, "extrapolate", "survey200.csv", "--at", probes(folder, count, 25)]


def in_python(code: str) -> Maker:
    start = f"import sys; sys.path.append('{ROOT}/build/release/lib/python'); import fluxloop"
    script = f"{start}; m = fluxloop.Model('{REDUCED}'); n = int(sys.argv[1])\n{code}"
    return lambda _, count: [sys.executable, "-c", script, str(count)]


def in_c(task: str) -> Maker:
    return lambda _, count: [DRIVERS / "runtime_calls", task, REDUCED, str(count)]


def in_fmpy(folder: Path, steps: int) -> Command:
    measure([fluxloop("export", "rail", model=REDUCED)], folder)
    held = "{'driven_by_voltage': True, 'voltage_input_V': 10}"
    options = (
        f"stop_time={steps}e-6, output_interval=1e-6, output=['current_A'], start_values={held}"
    )
    return [FMPY, "-c", f"import fmpy; fmpy.simulate_fmu('out/reduced.fmu', {options})"]


def some_frequencies(_: Path, count: int) -> str:
    return f"frequencies={np.linspace(1, 200, count).round(3).tolist()}"


def some_bricks(_: Path, count: int) -> str:
    return f"sweep.grid={{materials.brick.conductivity: {{from: 1e7, to: 3e7, count: {count}}}}}"


PARAVIEW = "output.paraview=true"
JOBS = [
    Job("check, cases", 1000, on("rail_section", "check", some_cases)),
    Job("check, probes in the study", 1000, probes_in_the_study),
    Job("check, cells of a file", 5000, on_ball("check")),
    Job("solve the rail, probes", 1000, on("rail", "solve", some_probes)),
    Job("solve the rail, times", 1000, on("rail", "solve", some_times)),
    Job("solve the rail, waveform rows", 100_000, on("rail", "solve", some_rows)),
    Job("solve the rail, cells", 1, on("rail", "solve", some_cells)),
    Job("solve the rail, ParaView frames", 5, on("rail", "solve", some_times, PARAVIEW)),
    Job("solve a file, cells", 5000, on_ball("solve")),
    Job("solve a file for ParaView, cells", 5000, on_ball("solve", "--set", PARAVIEW)),
    Job("solve TEAM 7, frequencies", 30, on("team7", "solve", some_frequencies)),
    Job("solve the hull, probes", 600, on("hull", "solve", deep_probes)),
    Job("solve the hull, cells", 1, on("hull", "solve", some_cells)),
    Job("solve a ship's file, plates", 1000, on("ship", "solve", plating)),
    Job("solve by reduced, probes", 1000, on("rail", "solve", some_probes, model=REDUCED)),
    Job("solve by reduced, times", 1000, on("rail", "solve", some_times, model=REDUCED)),
    Job("solve by mlp, probes", 1000, on("rail", "solve", some_probes, "tolerance=1", model=MLP)),
    Job("sweep, cases", 20, on_section("sweep", "--out", "swept{}")),
    Job("sweep a file, cases", 5, on("team4", "sweep", some_bricks)),
    Job("train, cases", 20, on_section("train", "--dataset", "swept{}/dataset.h5")),
    Job("run, cases", 20, on_section("run")),
    Job("simulate a circuit, times", 10_000, on("circuit", "simulate", some_times, model=REDUCED)),
    Job("simulate heating, times", 10_000, on("heating", "simulate", some_times, model=REDUCED)),
    Job("simulate a fit, times", 100, on("calibration", "simulate", some_times, model=REDUCED)),
    Job(
        "simulate a passage, times",
        1000,
        on("passage", "simulate", lambda _, n: f"loop.step={60 / n}"),
    ),
    Job("validate, rows of a trace", 100_000, trace),
    Job("validate, points", 600, measured_points),
    Job("extrapolate, probes", 200, fitted_probes),
    Job("extrapolate, points asked", 600, predicted_points),
    Job("export, probes", 100, on("rail", "export", some_probes, model=REDUCED)),
    Job("C, points", 10_000, in_c("evaluate")),
    Job("C, steps", 100_000, in_c("steps")),
    Job(
        "Python, points",
        10_000,
        in_python("m.evaluate([[0.01 + i / n / 10, 0, 0] for i in range(n)])"),
    ),
    Job(
        "Python, steps", 100_000, in_python("m.start()\nfor i in range(n): m.step_voltage(1e-6, 1)")
    ),
    *([Job("FMPy, steps", 10_000, in_fmpy)] if FMPY.exists() else []),
]


def start_up(folder: Path) -> Iterator[Result]:
    """The commands that must answer at once, by the wall clock with no launcher."""
    commands: dict[str, Command] = {"--help": [FLUXLOOP, "--help"]}
    commands["example rail"] = [FLUXLOOP, "example", "rail"]
    for path in sorted((ROOT / "examples").glob("*.yaml")):
        commands[f"check {path.stem}"] = fluxloop("check", path.stem)
    for name, command in commands.items():
        run = partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
        seconds = statistics.median(timeit.repeat(run, number=1, repeat=21))
        yield Result(name, 1e3 * seconds, "ms", at_most=30)


def growth(job: Job, folder: Path) -> Result:
    costs = []
    for count in job.usual, 10 * job.usual:
        command = job.make(folder, count)
        costs.append(measure([command], folder))
        if "--model" in command and summary(folder).get("answered_by") == "fem":
            raise RuntimeError(f"the solver answered {job.name}")
    small, large = costs
    factor = max(
        large.processor_seconds / small.processor_seconds, large.megabytes / small.megabytes
    )
    figures = (f"{cost.processor_seconds:5.2f} s {cost.megabytes:4.0f} MB" for cost in costs)
    what = f"{job.name + f' ({job.usual})':<42}{', '.join(figures)}"
    return Result(what, factor, "x", at_most=LINEAR)


def peers(folder: Path) -> Iterator[Result]:
    """GetDP has its tuned meshes, so it runs at the usual size alone."""
    copy_getdp_models(folder)
    by_getdp: dict[str, list[Command]] = {
        "rail": [rail.GETDP_MESH, rail.getdp_pulse()],
        "team7": [["gmsh", "-3", "team7.geo"], ["getdp", "team7.pro", "-solve", "Both"]],
        "hull": [hull.getdp_mesh(), hull.getdp_solve()],
    }
    for example, commands in by_getdp.items():
        own = [fluxloop("solve", example)]
        if (geometry := ROOT / f"examples/{example}.geo").exists():
            own.append(["gmsh", "-3", geometry, "-o", "own.msh"])
        theirs, ours = (measure(side, folder).processor_seconds for side in (commands, own))
        what = f"solve {example}: {ours:.2f} s against GetDP's {theirs:.1f} s"
        yield Result(what, theirs / ours, "x", at_least=2)
    for count in "1000", "10000":
        theirs = printed_number([*PEER, "evaluate", folder / MLP, count])
        ours = printed_number([DRIVERS / "runtime_calls", "points", folder / MLP, count])
        what = (
            f"mlp from C, {count} points: {1e3 * ours:.2f} ms against PyTorch's {1e3 * theirs:.2f}"
        )
        yield Result(what, theirs / ours, "x", at_least=2)


def everything(folder: Path) -> Iterator[Result]:
    """Processor time and peak memory at the usual size and at ten times that; the worse growth."""
    yield from start_up(folder)
    train(folder, "surrogates.mlp.steps=1000", "dataset.points=50")
    yield from (growth(job, folder) for job in JOBS)
    yield from peers(folder)


BENCHMARKS: dict[str, Benchmark] = {"start-up": start_up, "everything": everything}
