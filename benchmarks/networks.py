"""The speed of training and the accuracy that it reaches, alone and against PyTorch."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import numpy as np
import rail
from harness import ROOT, Array, Benchmark, Command, Result, fluxloop, measure, read_vectors

PEER: Command = ["/usr/bin/python3", ROOT / "benchmarks/pytorch_peer.py"]
DRIVERS = ROOT / "build/release/benchmarks"
QUICKEST = {
    "optimiser": "soap",
    "loss": "norm",
    "input_scaling": "z_score",
    "batch": 1024,
    "learning_rate": 0.008,
    "steps": 6000,
}


def printed_number(command: Command, cores: int = 1) -> float:
    """What a program prints, on so many cores and with as many threads for its libraries."""
    threads = {"OMP_NUM_THREADS": str(cores), "OPENBLAS_NUM_THREADS": str(cores)}
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    pinned: Command = ["taskset", "--cpu-list", allowed, *command]
    return float(subprocess.check_output(pinned, env={**os.environ, **threads}))


def sweep_section(folder: Path, points: int) -> Path:
    measure([fluxloop("sweep", "rail_section", f"dataset.points={points}")], folder)
    return (folder / "out/dataset.h5").rename(folder / f"{points}.h5")


def train(
    folder: Path, dataset: Path, name: str, changes: dict[str, Any], pinned: bool = True
) -> Any:
    """Trains one surrogate of rail_section.yaml, and returns its figures."""
    other = {"data_only": "dual_driven", "dual_driven": "data_only"}[name]
    settings = [f"surrogates.{name}.{key}={json.dumps(value)}" for key, value in changes.items()]
    command = fluxloop("train", "rail_section", f"surrogates.{other}=null", *settings)
    cost = measure([[*command, "--dataset", dataset]], folder, pinned=pinned)
    return {**harness.summary(folder)["surrogates"][name], "process_seconds": cost.seconds}


def section_field(folder: Path, points: Array, *settings: str, model: str = "") -> Array:
    """B as [point][frame][component], for points in mm."""
    np.savetxt(folder / "points.csv", points, delimiter=",", header="x_mm,y_mm", comments="")
    harness.solve(folder, "rail_section", "probes=points.csv", *settings, model=model)
    return read_vectors(folder / "out/probes.csv").reshape(len(points), -1, 3)


def steps(folder: Path) -> Iterator[Result]:
    """Adam's steps on the 6 x 128 tanh network at a batch of 1,024, against PyTorch."""
    for cores in (1, 2):
        for axes, loss, target in [
            (0, "data loss", 1.7),
            (2, "2D Laplacian", 3),
            (3, "3D Laplacian", 3),
        ]:
            arguments = [str(cores), str(axes)]
            # Its own threads and its BLAS's can fight, so it gets the best of three ways.
            ways = {(1, 1), (1, cores), (cores, cores)}
            theirs = max(
                printed_number([*PEER, "step", str(own), str(axes)], blas) for own, blas in ways
            )
            ours = printed_number([DRIVERS / "training_step", *arguments], cores)
            name = f"{loss}, {cores} core{'s' * (cores - 1)}"
            yield Result(f"{name}: PyTorch", theirs / 1e3, "k/s")
            yield Result(f"{name}: fluxloop", ours / 1e3, "k/s")
            yield Result(f"{name}: speed-up", ours / theirs, "x", at_least=target)


def section(folder: Path) -> Iterator[Result]:
    """The paper's network at P = 200 with SOAP, on one core, against PyTorch with its Adam."""
    dataset = sweep_section(folder, 200)
    best = train(folder, dataset, "data_only", QUICKEST)
    split = best["random_split"]
    yield Result("training", best["training_seconds"], "s", at_most=60)
    yield Result("MSE of A_z in (Wb/m)^2", split["mse"], "", at_most=1e-6)
    yield Result("MSE of the z-scored A_z", split["mse_scaled"], "", at_most=1e-6)
    yield Result("MAPE", split["mape_percent"], "%", at_most=0.15)
    yield Result("1 - R^2", 1 - split["r2"], "", at_most=1e-5)
    (folder / "out/models/data_only.h5").rename(folder / "data_only.h5")

    quick = train(
        folder, dataset, "data_only", {"optimiser": "soap", "learning_rate": 0.012, "steps": 700}
    )
    yield Result("a short training", quick["training_seconds"], "s", at_most=5)
    yield Result("its 1 - R^2", 1 - quick["random_split"]["r2"], "", at_most=1e-4)
    theirs = printed_number([*PEER, "train", dataset, "60"])
    yield Result("PyTorch's 1 - R^2 after 60 s", theirs, "")
    reached = quick["random_split"]["mse_scaled"] <= theirs
    gain = 60 / quick["training_seconds"] if reached else 0
    yield Result("speed-up to that error, at least", gain, "x", at_least=5)

    default = fluxloop("train", "rail_section", "surrogates={mlp: {}}")
    cost = measure([[*default, "--dataset", dataset]], folder)
    yield Result("training the default mlp", cost.seconds, "s", at_most=60)
    random = np.random.default_rng(5)
    errors: dict[str, list[float]] = {"data_only.h5": [], "out/models/mlp.h5": []}
    for _ in range(10):
        case = rail.random_case(random)
        points = random.uniform([-15, -9], [15, 9], (200, 2))
        truth = section_field(folder, points, *case)
        for model, found in errors.items():
            answer = section_field(folder, points, *case, "tolerance=1", model=model)
            found.append(harness.relative_error(answer, truth))
    paper, ours = (max(found) for found in errors.values())
    yield Result("B off the grid, worst of 10: the paper's network", paper, "%")
    yield Result("B off the grid, worst of 10: the default mlp", ours, "%", at_most=1)


def default_in_3d(folder: Path) -> Iterator[Result]:
    """The default mlp on the rail, trained on one core."""
    measure([fluxloop("sweep", "rail")], folder)
    command = fluxloop("train", "rail", "surrogates={mlp: {}}")
    cost = measure([[*command, "--dataset", "out/dataset.h5"]], folder)
    yield Result("train", cost.seconds, "s", at_most=30)
    _, field_errors = rail.errors_off_the_grid(folder, "out/models/mlp.h5")
    yield Result("field error off the grid, mean of 10", float(np.mean(field_errors)), "%")
    yield Result("field error off the grid, worst of 10", max(field_errors), "%", at_most=0.3)


BENCHMARKS: dict[str, Benchmark] = {
    "training-step": steps,
    "section-network": section,
    "rail-network": default_in_3d,
}
