"""The rail paper's studies: whether the physics loss helps, over five seeds. Draws its figures."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import harness
import numpy as np
import rail_paper_figures as figures
from harness import ROOT, Benchmark, Result, fluxloop, measure
from networks import sweep_section, train

SEEDS = range(1, 6)
PICTURES = ROOT / "build/rail-paper"
SCANNED = [0.02, 0.2, 0.5, 0.9]
Runs = list[Any]


def mean(runs: Runs, key: str, tested: str = "held_out") -> float:
    return float(np.mean([run[tested][key] for run in runs]))


def seconds(runs: Runs) -> float:
    return float(np.median([run["training_seconds"] for run in runs]))


def comparison(
    name: str, baseline: Runs, runs: Runs, at_least: float | None = None
) -> Iterator[Result]:
    """The mean error of B on held-out cases, and how much lower it is than the baseline's."""
    key = "mean_error_B_relative"
    gains = [100 * (1 - mean([run], key) / mean([base], key)) for base, run in zip(baseline, runs)]
    yield Result(f"{name}: error", 100 * mean(runs, key), "%")
    yield Result(f"{name}: against", 100 * mean(baseline, key), "%")
    yield Result(
        f"{name}: lower by",
        100 * (1 - mean(runs, key) / mean(baseline, key)),
        "%",
        at_least=at_least,
    )
    yield Result(f"{name}: its scatter over the seeds", float(np.std(gains, ddof=1)), "%")


class Trainings:
    """Runs each configuration with every seed, on all cores."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.count = 0

    def over_seeds(self, dataset: Path, name: str, **changes: Any) -> Runs:
        self.count += 1

        def one(seed: int) -> Any:
            own = self.folder / f"{self.count}-{seed}"
            own.mkdir()
            settings = {key.replace("__", "."): value for key, value in changes.items()}
            run = train(own, dataset, name, {**settings, "seed": seed}, pinned=False)
            return {**run, "model": str(own / f"out/models/{name}.h5")}

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(one, SEEDS))


def table_1(name: str, runs: Runs) -> Iterator[Result]:
    for tested in ("random_split", "held_out"):
        yield Result(f"{name}, {tested}: MSE", mean(runs, "mse", tested), "")
        yield Result(f"{name}, {tested}: MAPE", mean(runs, "mape_percent", tested), "%")
        yield Result(f"{name}, {tested}: 1 - R^2", 1 - mean(runs, "r2", tested), "")
    yield Result(f"{name}: training", seconds(runs), "s")


def other_losses(
    trainings: Trainings, dataset: Path, name: str, data: Runs, dual: Runs, **changes: Any
) -> Iterator[Result]:
    steps = round(data[0]["curve"]["steps"][-1] * seconds(dual) / seconds(data))
    longer = trainings.over_seeds(dataset, "data_only", steps=steps, **changes)
    yield from comparison(f"{name}, equal CPU time", longer, dual)
    source = trainings.over_seeds(dataset, "dual_driven", physics__source="skin_depth", **changes)
    yield from comparison(f"{name}, skin depth", data, source)
    domain = trainings.over_seeds(dataset, "dual_driven", physics__domain="time", **changes)
    yield from comparison(f"{name}, time domain", data, domain)


def scarce(trainings: Trainings, dataset: Path) -> Iterator[Result]:
    """Eight cases, which do better with a larger residual."""
    data = trainings.over_seeds(dataset, "data_only", cases=8)
    dual = trainings.over_seeds(dataset, "dual_driven", cases=8, physics__scale=1.5)
    yield from comparison("8 cases", data, dual, at_least=30)
    yield from other_losses(trainings, dataset, "8 cases", data, dual, cases=8)


def planar(folder: Path) -> Iterator[Result]:
    """Table 1, the pictures, scarce data and the scan over k."""
    trainings = Trainings(folder)
    datasets = {points: sweep_section(folder, points) for points in (100, 200)}
    runs = {}
    for points, dataset in datasets.items():
        for name in ("data_only", "dual_driven"):
            runs[points, name] = trainings.over_seeds(dataset, name)
            yield from table_1(f"P = {points}, {name}", runs[points, name])
        yield from comparison(
            f"P = {points}", runs[points, "data_only"], runs[points, "dual_driven"], 17
        )
    PICTURES.mkdir(parents=True, exist_ok=True)
    figures.draw_losses(PICTURES / "losses.png", runs)
    yield from figures.draw_fields(
        PICTURES, folder, {key: own[0]["model"] for key, own in runs.items()}
    )

    yield from scarce(trainings, datasets[100])
    data, dual = runs[100, "data_only"], runs[100, "dual_driven"]
    yield from other_losses(trainings, datasets[100], "P = 100", data, dual)
    for k in SCANNED:
        scanned = (
            dual
            if k == 0.2
            else trainings.over_seeds(datasets[100], "dual_driven", physics__weight=k)
        )
        yield Result(f"P = 100, k = {k}: error", 100 * mean(scanned, "mean_error_B_relative"), "%")
        yield Result(f"P = 100, k = {k}: MSE", mean(scanned, "mse", "random_split"), "")


def in_3d(folder: Path) -> Iterator[Result]:
    """The physics loss on the default mlp at 3,000 steps: the worst held-out case's field error."""
    for name, points, cases in [("P = 200", 200, 0), ("P = 10, 8 cases", 10, 8)]:
        measure([fluxloop("sweep", "rail", f"dataset.points={points}")], folder)
        for k in (0, 0.2):
            common = f"method: mlp, steps: 3000, cases: {cases}, physics: {{weight: {k}}}"
            own = [f"s{seed}: {{{common}, seed: {seed}}}" for seed in SEEDS]
            command = fluxloop("train", "rail", f"surrogates={{{', '.join(own)}}}")
            measure([[*command, "--dataset", "out/dataset.h5"]], folder)
            runs = list(harness.summary(folder)["surrogates"].values())
            yield Result(
                f"{name}, k = {k}", 100 * float(np.mean([run["field_error"] for run in runs])), "%"
            )
            yield Result(f"{name}, k = {k}: training", seconds(runs), "s")


def paper(folder: Path) -> Iterator[Result]:
    """All of the rail paper's studies, which take about 45 minutes of one core."""
    yield from planar(folder)
    yield from in_3d(folder)


BENCHMARKS: dict[str, Benchmark] = {"rail-paper": paper}
