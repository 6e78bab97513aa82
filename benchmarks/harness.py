"""Runs programs side by side, measures them, and holds the results against targets."""

import csv
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
FLUXLOOP = ROOT / "build/release/bin/fluxloop"
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
Array = NDArray[np.float64]
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """Of whole processes, by the wall clock."""

    seconds: float
    megabytes: float
    processor_seconds: float  # Other work on the machine changes this far less.


@dataclass(frozen=True)
class Result:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def met(self) -> bool:
        high_enough = self.at_least is None or self.value >= self.at_least
        return high_enough and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        target = "" if self.at_least is None else f">= {self.at_least:g}"
        target += "" if self.at_most is None else f" <= {self.at_most:g}"
        verdict = "" if self.met() else "MISSED"
        return f"{self.what:<64}{self.value:>9.4g} {self.unit:<4}{target.strip():<13}{verdict}"


Benchmark = Callable[[Path], Iterable[Result]]


def processor_seconds() -> float:
    """Of all the programs that have been run so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    commands: Iterable[Command],
    folder: Path,
    ranks: int = 0,
    pinned: bool = True,
    reuse: bool = False,
) -> Cost:
    """Runs the commands in turn: pinned to one core, or under mpirun with all ranks' memory."""
    launcher = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if pinned else []
    if ranks > 0:
        launcher = ["mpirun", "-n", str(ranks)] + ["--allow-run-as-root"] * (os.geteuid() == 0)
    seconds, kilobytes, before = 0.0, 0, processor_seconds()
    for command in commands:
        if command[0] == FLUXLOOP and command[1] in ("sweep", "run") and not reuse:
            (folder / "out/dataset.h5").unlink(missing_ok=True)
        if command[0] == FLUXLOOP and command[1] not in ("example", "settings"):
            command = [*command, "--overwrite"]
        with tempfile.NamedTemporaryFile("r") as peaks:
            timed: Command = [*launcher, "time", "-a", "-o", peaks.name, "-f", "%M", *command]
            start = time.perf_counter()
            run = subprocess.run(timed, cwd=folder, env=ONE_THREAD, capture_output=True, text=True)
            seconds += time.perf_counter() - start
            if run.returncode != 0:
                raise RuntimeError(f"{command} failed:\n{run.stdout}{run.stderr}")
            kilobytes = max(kilobytes, sum(int(line) for line in peaks))
    return Cost(seconds, kilobytes * 1.024e-3, processor_seconds() - before)


def median_cost(command: Command, folder: Path, repeats: int, ranks: int = 0) -> Cost:
    costs = [measure([command], folder, ranks) for _ in range(repeats)]
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]


def fluxloop(command: str, example: str, *settings: str, model: str = "") -> Command:
    """A command on an example. Its results go to out/."""
    words: list[str | Path] = [FLUXLOOP, command, ROOT / "examples" / f"{example}.yaml"]
    for setting in settings:
        words += ["--set", setting]
    return words + (["--model", model] if model else [])


def summary(folder: Path) -> Any:
    return json.loads((folder / "out/summary.json").read_text())


def solve(folder: Path, example: str, *settings: str, model: str = "") -> None:
    """Solves a case, and makes sure that a model did not hand it over."""
    measure([fluxloop("solve", example, *settings, model=model)], folder)
    if summary(folder)["answered_by"] != (Path(model).stem if model else "fem"):
        raise RuntimeError(f"the solver answered {settings}")


def getdp_options(numbers: dict[str, float]) -> list[str]:
    return [word for key, value in numbers.items() for word in ("-setnumber", key, str(value))]


def copy_getdp_models(folder: Path) -> None:
    shutil.copytree(ROOT / "benchmarks/getdp", folder, dirs_exist_ok=True)


def read_column(path: Path, name: str) -> Array:
    with path.open(newline="") as file:
        return np.array([float(row[name]) for row in csv.DictReader(file)])


def read_vectors(path: Path, unit: str = "T") -> Array:
    return np.column_stack([read_column(path, f"B{axis}_{unit}") for axis in "xyz"])


def relative_error(values: Array, reference: Array) -> float:
    """In percent, in the L2 norm."""
    return float(100 * np.linalg.norm(values - reference) / np.linalg.norm(reference))
