"""The rail paper's loss curves, maps and histories."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, Result
from matplotlib.figure import Figure
from networks import section_field

Key = tuple[int, str]
TIMES_MS = 0.04 * np.arange(1, 51)
MAP_FRAME = 8  # at 0.36 ms
POINTS_MM = {"A, on the armature": [7.0, 4.0], "B, on the rail": [10.0, 4.0]}
COLOURS = {"data_only": "#0072b2", "dual_driven": "#d55e00"}


def panels(rows: int, columns: int, height: float) -> tuple[Any, Any]:
    figure = Figure(figsize=(10, height), layout="constrained", dpi=90)
    return figure, figure.subplots(rows, columns, squeeze=False)


def draw_losses(path: Path, runs: dict[Key, list[Any]]) -> None:
    figure, axes = panels(1, 2, 3.2)
    for (points, name), own in runs.items():
        plot = axes[0, points // 200]
        squares = np.mean([np.square(run["curve"]["training"]) for run in own], axis=0)
        plot.semilogy(own[0]["curve"]["steps"], squares, color=COLOURS[name], label=name)
        plot.set(title=f"P = {points}", xlabel="step", ylabel="MSE over the mean square of A_z")
        plot.legend()
    figure.savefig(path)


def draw_maps(path: Path, x: Array, y: Array, truth: Array, answers: dict[Key, Array]) -> None:
    figure, axes = panels(2, 5, 4.6)
    errors = {key: np.linalg.norm(answer - truth, axis=1) for key, answer in answers.items()}
    sizes = {
        "finite elements": truth,
        **{f"{name}, P = {p}": b for (p, name), b in answers.items()},
    }
    rows = [
        ("|B| (T)", axes[0], {title: np.linalg.norm(b, axis=1) for title, b in sizes.items()}),
        ("error (T)", axes[1, 1:], {f"{name}, P = {p}": e for (p, name), e in errors.items()}),
    ]
    for label, plots, maps in rows:
        top = max(values.max() for values in maps.values())
        for plot, (title, values) in zip(plots, maps.items()):
            picture = plot.pcolormesh(x, y, values.reshape(x.shape), vmin=0, vmax=top, cmap="magma")
            plot.vlines([6, 9], -9, 9, colors="white", linewidth=0.6)
            plot.set(aspect="equal", xlabel="x (mm)")
            plot.set_title(title, fontsize=9)
        figure.colorbar(picture, ax=plots[-1], label=label, shrink=0.8)
    axes[1, 0].set_axis_off()
    figure.savefig(path)


def draw_histories(path: Path, truth: Array, answers: dict[Key, Array]) -> None:
    figure, axes = panels(2, 2, 5)
    for column, title in enumerate(POINTS_MM):
        axes[0, column].plot(
            TIMES_MS, np.linalg.norm(truth[column], axis=1), "k", label="finite elements"
        )
        for (points, name), answer in answers.items():
            style = {
                "color": COLOURS[name],
                "linestyle": "--" if points == 100 else "-",
                "linewidth": 1,
            }
            axes[0, column].plot(
                TIMES_MS,
                np.linalg.norm(answer[column], axis=1),
                label=f"{name}, P = {points}",
                **style,
            )
            axes[1, column].plot(
                TIMES_MS, np.linalg.norm(answer[column] - truth[column], axis=1), **style
            )
        axes[0, column].set(title=title, ylabel="|B| (T)")
        axes[1, column].set(xlabel="time (ms)", ylabel="error (T)")
    axes[0, 0].legend(fontsize=8)
    figure.savefig(path)


def draw_fields(pictures: Path, folder: Path, models: dict[Key, str]) -> Iterator[Result]:
    """Of the base case, by the first seed's models."""
    x, y = np.meshgrid(np.arange(0.125, 15, 0.25), np.arange(-8.875, 9, 0.25))
    points = np.vstack([list(POINTS_MM.values()), np.column_stack([x.ravel(), y.ravel()])])
    truth = section_field(folder, points)
    answers = {
        key: section_field(folder, points, "tolerance=10", model=model)
        for key, model in models.items()
    }
    draw_histories(pictures / "histories.png", truth, answers)
    maps = {key: answer[2:, MAP_FRAME] for key, answer in answers.items()}
    draw_maps(pictures / "maps.png", x, y, truth[2:, MAP_FRAME], maps)
    for (count, name), answer in answers.items():
        errors = np.linalg.norm(answer - truth, axis=2)
        yield Result(
            f"P = {count}, {name}: mean error at 0.36 ms", errors[2:, MAP_FRAME].mean(), "T"
        )
        yield Result(f"P = {count}, {name}: mean error at A and B", errors[:2].mean(), "T")
