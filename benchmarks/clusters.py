"""Long sweeps: how their cost grows, what a case costs beside its solve, and check's estimates."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Benchmark, Cost, Result, fluxloop, measure, summary

FAKE_SOLVER = f"plugins={ROOT / 'build/release/tests/libfake_solver.so'}"


def afresh(folder: Path, command: str, example: str, *settings: str, ranks: int = 0) -> Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    return measure([fluxloop(command, example, *settings)], folder, ranks, pinned=False)


def sobol(cases: int) -> str:
    """Cases of which no two share work, so that each is a batch of its own."""
    ranges = "{excitation.scale: [1, 2], materials.rail.conductivity: [3e7, 5e7]}"
    return f"sweep={{sobol: {{cases: {cases}, ranges: {ranges}}}}}"


def growth(folder: Path) -> Iterator[Result]:
    """10,000 cases of the cross-section against 1,000, on a coarse mesh that hides little."""
    settings = ["mesh.order=2", "dataset.points=10"]
    few, many = (
        afresh(folder, "sweep", "rail_section", sobol(n), *settings) for n in (1000, 10000)
    )
    yield Result("1,000 cases", few.seconds, "s")
    yield Result("10,000 cases", many.seconds / few.seconds, "x", at_most=11)
    yield Result("memory, 1,000 cases", few.megabytes, "MB")
    yield Result("memory, 10,000 cases", many.megabytes / few.megabytes, "x", at_most=1.2)


def overhead(folder: Path) -> Iterator[Result]:
    """Scheduling and storage, with a solver that costs nothing."""
    for ranks in (0, 2):
        cost = afresh(
            folder, "sweep", "rail", FAKE_SOLVER, sobol(10000), "dataset.points=0", ranks=ranks
        )
        what = f"a case of probes, whole process, {max(ranks, 1)} ranks"
        yield Result(what, cost.seconds / 10, "ms", at_most=1)

    # Drawing and evaluating the points is part of a case's solve.
    command = fluxloop("sweep", "rail", FAKE_SOLVER, sobol(1000))
    shutil.rmtree(folder / "out")
    seconds = measure([command], folder, pinned=False).seconds
    beside = seconds - 1000 * summary(folder)["seconds"]["solver_per_case"]
    yield Result(
        "a case with 10,000 points", (folder / "out/dataset.h5").stat().st_size / 1e9, "MB"
    )
    yield Result("its scheduling and storage", beside, "ms", at_most=1)
    for ranks in (0, 2):
        cost = measure([command], folder, ranks, pinned=False, reuse=True)
        yield Result(
            f"checking and copying it after a restart, {max(ranks, 1)} ranks", cost.seconds, "ms"
        )


def estimates(folder: Path) -> Iterator[Result]:
    """What check expects, over what is measured on one rank."""
    for example in ("rail", "rail_section", "hull"):
        findings = subprocess.check_output(fluxloop("check", example), text=True)
        solving, training, dataset, _ = map(float, re.findall(r"([\d.]+) MB", findings))
        sweep = afresh(folder, "sweep", example)
        stored = (folder / "out/dataset.h5").stat().st_size / 1e6
        run = afresh(folder, "run", example)
        for what, ratio in {
            "disk": dataset / stored,
            "memory of sweep": solving / sweep.megabytes,
            "memory of run": (solving + training) / run.megabytes,
        }.items():
            yield Result(f"{example}: {what}", ratio, "x", at_least=0.7, at_most=1.3)
        seconds = sum(map(float, re.findall(r"(\d+) s (?:of one core|to train)", findings)))
        yield Result(f"{example}: time of run", seconds / run.seconds, "x")


BENCHMARKS: dict[str, Benchmark] = {
    "sweep-growth": growth,
    "sweep-overhead": overhead,
    "estimates": estimates,
}
