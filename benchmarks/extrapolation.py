"""Extrapolation: the targets, and the studies of the paper, on synthetic surveys."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    FLUXLOOP,
    Array,
    Benchmark,
    Result,
    measure,
    read_column,
    read_vectors,
    relative_error,
    summary,
)
from hull import PERMEABILITY, REFERENCE, solve

Spoiler = Callable[[Array, np.random.Generator], Array]
NOISES = [0, 0.05, 0.1]
DEMAGNETISED = [f"{PERMEABILITY}=15", "materials.hull.remanence=[0.3 mT, 0.1 mT, -0.4 mT]"]


def read_signature(path: Path) -> Array:
    """Rows of x, y, z and B: three planes of 200 probes, the shallowest first."""
    positions = [read_column(path, f"{axis}_m") for axis in "xyz"]
    return np.column_stack([*positions, read_vectors(path, "nT")])


def solved_signature(folder: Path, *settings: str) -> Array:
    solve(folder, *settings)
    return read_signature(folder / "out/signature.csv")


@dataclass(frozen=True)
class Fit:
    """Errors in percent against the true field."""

    unseen: float
    """At the probes of the first plane that were not fitted."""
    middle: float
    deepest: float
    coverage: float
    seconds: float
    summary: Any


def write_survey(folder: Path, measured: Array, points: Array) -> list[str | Path]:
    header = "x_m,y_m,z_m,Bx_nT,By_nT,Bz_nT"
    np.savetxt(folder / "measured.csv", measured, delimiter=",", header=header, comments="")
    np.savetxt(folder / "points.csv", points, delimiter=",", header=header, comments="")
    return [FLUXLOOP, "extrapolate", "measured.csv", "--at", "points.csv"]


def fit(
    truth: Array,
    method: str,
    *settings: str,
    noise: float = 0,
    seed: int = 0,
    spoil: Spoiler | None = None,
    ranks: int = 0,
) -> Fit:
    """Fits a random 160 of the first plane's probes, with noise in proportion to each value."""
    random = np.random.default_rng(seed)
    order = random.permutation(200)
    measured = truth[order[:160]]
    measured[:, 3:] *= 1 + noise * random.standard_normal((160, 3))
    asked = np.vstack([truth[order[160:]], truth[200:]])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = write_survey(folder, spoil(measured, random) if spoil else measured, asked)
        command += ["--method", method, *(word for key in settings for word in ("--set", key))]
        seconds = measure([command], folder, ranks, pinned=False).seconds
        table = folder / "out/signature.csv"
        found, expected = read_vectors(table, "nT"), asked[:, 3:]
        bars = read_vectors(table, "std_nT") if method == "bayesian" else 0 * found
        covered = float(100 * np.mean((np.abs(found - expected) < 1.96 * bars)[240:]))
        unseen, middle, deepest = (
            relative_error(found[rows], expected[rows])
            for rows in (slice(0, 40), slice(40, 240), slice(240, None))
        )
        return Fit(unseen, middle, deepest, covered, seconds, summary(folder))


def ten_seeds(truth: Array, method: str, noise: float, spoil: Spoiler | None = None) -> list[Fit]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(
            pool.map(lambda s: fit(truth, method, noise=noise, seed=s, spoil=spoil), range(10))
        )


def median_error(fits: list[Fit]) -> float:
    return float(np.median([one.deepest for one in fits]))


def with_outliers(measured: Array, random: np.random.Generator) -> Array:
    values = measured[:, 3:].flatten()
    chosen = random.permutation(values.size)[: round(0.02 * values.size)]
    jumps = random.choice([-1, 1], chosen.size) * random.uniform(1, 5, chosen.size)
    values[chosen] += jumps * np.abs(values).max()
    return np.column_stack([measured[:, :3], values.reshape(-1, 3)])


def with_errors_of_pose(measured: Array, random: np.random.Generator) -> Array:
    """Each sensor is off by 0.2 m and turned by 1 degree, as standard deviations on each axis."""
    turns = np.radians(random.standard_normal((len(measured), 3)))
    shifts = 0.2 * random.standard_normal((len(measured), 3))
    measured += np.column_stack([shifts, np.cross(turns, measured[:, 3:])])
    return measured


def with_offset(measured: Array, _: np.random.Generator) -> Array:
    measured[:, 3:] += 50
    return measured


def bayesian(folder: Path) -> Iterator[Result]:
    """The default method: error on the deepest plane, as the median of 10 seeds."""
    hull = read_signature(REFERENCE / "signature.csv")
    surveys = [
        ("hull", hull, [0.05, 0.8, 1.5]),
        ("hull with remanence", solved_signature(folder, *DEMAGNETISED), [0.05, 0.8, 1.5]),
        ("near field", read_signature(REFERENCE / "near_field.csv"), [0.6, 2, 3]),
    ]
    for name, truth, targets in surveys:
        for noise, target in zip(NOISES, targets):
            fits = ten_seeds(truth, "bayesian", noise)
            yield Result(f"{name}, {noise:.0%} noise", median_error(fits), "%", at_most=target)
            if noise > 0:
                coverage = float(np.mean([one.coverage for one in fits]))
                yield Result("  within the 95 % intervals", coverage, "%", 90, 98)
        yield Result(f"{name}, one run", fit(truth, "bayesian", noise=0.05).seconds, "s", at_most=1)
    spoilers: dict[str, Spoiler] = {
        "30 % of the probes missing": lambda measured, _: measured[:112],
        "2 % gross outliers": with_outliers,
        "a 50 nT offset": with_offset,
        "errors of pose": with_errors_of_pose,
    }
    for name, spoil in spoilers.items():
        error = median_error(ten_seeds(hull, "bayesian", 0.05, spoil))
        yield Result(f"hull, 5% noise, {name}", error, "%", at_most=1)

    random = np.random.default_rng(0)
    points = random.uniform([-100, -15, 12], [100, 15, 20], (2000, 3))
    np.savetxt(folder / "many.csv", points, delimiter=",", header="x_m,y_m,z_m", comments="")
    many = solved_signature(folder, "probes=many.csv")
    many[:, 3:] *= 1 + 0.05 * random.standard_normal((2000, 3))
    cost = measure([write_survey(folder, many, hull[400:])], folder)
    yield Result("2,000 scattered probes, 5% noise", cost.seconds, "s", at_most=20)
    found = read_vectors(folder / "out/signature.csv", "nT")
    yield Result("  error", relative_error(found, hull[400:, 3:]), "%")


def cnn(folder: Path) -> Iterator[Result]:
    """The paper's method with its search: error on the deepest plane, as the median of 10 seeds."""
    hull = read_signature(REFERENCE / "signature.csv")
    for name, truth in [
        ("hull", hull),
        ("with remanence", solved_signature(folder, *DEMAGNETISED)),
    ]:
        for noise, target in zip(NOISES, [1, 2.3, 4]):
            error = median_error(ten_seeds(truth, "cnn", noise))
            yield Result(f"{name}, {noise:.0%} noise", error, "%", at_most=target)
    searched = fit(hull, "cnn", noise=0.05, ranks=2)
    yield Result("one fit", searched.summary["findings"]["fit_seconds"], "s", at_most=2)
    yield Result("with the search, on two ranks", searched.seconds, "s", at_most=120)
    near = read_signature(REFERENCE / "near_field.csv")
    for noise in NOISES:
        error = fit(near, "cnn", noise=noise, ranks=2).deepest
        yield Result(f"near field, {noise:.0%} noise, one seed", error, "%")


def depths(name: str, one: Fit) -> Iterator[Result]:
    yield Result(f"{name}: the 20 % of the plane not fitted", one.unseen, "%")
    yield Result(f"{name}: 1.125 depths", one.middle, "%")
    yield Result(f"{name}: 1.25 depths", one.deepest, "%")


def paper(folder: Path) -> Iterator[Result]:
    """The paper's studies on our solver's data, one seed. The search runs once, as in the paper."""
    hull = solved_signature(folder)
    searched = fit(hull, "cnn", ranks=2)
    yield from depths("cnn", searched)
    yield Result("cnn: five folds", 100 * searched.summary["cross_validated_error"], "%")
    found = {key: value for key, value in searched.summary["findings"].items() if "cnn." in key}
    yield from (Result(f"found {key}", value, "") for key, value in found.items())
    tuned = ["cnn.generations=0", *(f"{key}={value}" for key, value in found.items())]
    for method in ("dipoles", "mlp", "bayesian"):
        yield from depths(method, fit(hull, method))

    factors: dict[str, list[float]] = {
        "dipoles": [5, 30],
        "spacing": [0.5, 1],
        "kernel": [1, 3],
        "filters": [3, 16],
        "batch": [4, 160],
        "learning_rate": [1e-3, 0.03],
        "l2": [0, 1e-2],
    }
    for key, values in factors.items():
        for value in values:
            error = fit(hull, "cnn", *tuned, f"cnn.{key}={value}").deepest
            yield Result(f"single factor, {key} = {value}: 1.25 depths", error, "%")

    changes: dict[str, tuple[list[str], float]] = {
        "another Earth's field": (["excitation.applied_field=[1e-5, -2.5e-5, 4.8e-5]"], 0),
        "permeability 150": ([f"{PERMEABILITY}=150"], 0),
        "permeability 15 with remanence": (DEMAGNETISED, 0),
        "5 % noise": ([], 0.05),
        "10 % noise": ([], 0.1),
        "scale 0.7": (["mesh.scale=0.7"], 0),
        "scale 1.3": (["mesh.scale=1.3"], 0),
    }
    for name, (settings, noise) in changes.items():
        truth = solved_signature(folder, *settings)
        for method in ("cnn", "dipoles", "mlp", "bayesian"):
            options = tuned if method == "cnn" else []
            error = fit(truth, method, *options, noise=noise).deepest
            yield Result(f"{name}, {method}: 1.25 depths", error, "%")


BENCHMARKS: dict[str, Benchmark] = {"bayesian": bayesian, "cnn": cnn, "hull-paper": paper}
