"""Devices from Gmsh files: the TEAM problems, a ball, the rail, and speed against GetDP."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rail
from harness import (
    FLUXLOOP,
    ROOT,
    Array,
    Benchmark,
    Result,
    copy_getdp_models,
    fluxloop,
    measure,
    median_cost,
    read_column,
    solve,
    summary,
)
from matplotlib.figure import Figure

EXAMPLES = ROOT / "examples"
GEOMETRIES = ROOT / "tests/data/devices"
TEAM7 = {"50 Hz, 0 deg": 2.0, "50 Hz, 90 deg": 0.7, "200 Hz, 0 deg": 3.5, "200 Hz, 90 deg": 3.5}


def measured(example: str) -> Array:
    return np.loadtxt(EXAMPLES / f"{example}_measured.csv", delimiter=",", skiprows=2)


def line_a1_b1(path: Path, by_probe: bool = True) -> Array:
    """Bz in mT, with a row for each of the four measured curves."""
    real, imaginary = (1e3 * read_column(path, f"Bz_{part}_T") for part in ("re", "im"))
    parts = np.array([real, -imaginary])
    curves = parts.reshape(2, 17, 2).swapaxes(1, 2) if by_probe else parts.reshape(2, 2, 17)
    return curves.swapaxes(0, 1).reshape(4, 17)


def team7_errors(curves: Array, reference: Array) -> Array:
    """RMS, in percent of the largest value at each frequency."""
    peaks = np.abs(reference).reshape(2, -1).max(axis=1).repeat(2)
    return np.asarray(100 * np.sqrt(np.mean((curves - reference) ** 2, axis=1)) / peaks)


def team7_speed(folder: Path) -> Iterator[Result]:
    """TEAM 7 at both frequencies against GetDP, with meshing on both sides."""
    copy_getdp_models(folder)
    mesh = ["gmsh", "-3", "team7.geo"]
    theirs = measure([mesh, ["getdp", "team7.pro", "-solve", "Both"]], folder)
    meshing = measure([["gmsh", "-3", EXAMPLES / "team7.geo", "-o", "own.msh"]], folder)
    ours = median_cost(fluxloop("solve", "team7", "mesh.file=own.msh"), folder, repeats=3)
    curves = {
        "GetDP": line_a1_b1(folder / "team7.csv", by_probe=False),
        "fluxloop": line_a1_b1(folder / "out/probes.csv"),
    }
    yield Result("GetDP", theirs.seconds, "s")
    yield Result("fluxloop, with its check at a lower order", meshing.seconds + ours.seconds, "s")
    yield Result("speed-up", theirs.seconds / (meshing.seconds + ours.seconds), "x", at_least=3)
    yield Result("memory, GetDP", theirs.megabytes, "MB")
    yield Result("memory, fluxloop", ours.megabytes, "MB")
    measure(
        [
            [
                "gmsh",
                "-3",
                EXAMPLES / "team7.geo",
                "-setnumber",
                "coarseness",
                "0.8",
                "-o",
                "own.msh",
            ]
        ],
        folder,
    )
    solve(folder, "team7", "mesh.file=own.msh", "mesh.order=4", "solver.check=false")
    finer = line_a1_b1(folder / "out/probes.csv")
    for name, own in curves.items():
        errors = team7_errors(own, measured("team7")[:, -1].reshape(4, 17))
        for (curve, allowed), error in zip(TEAM7.items(), errors):
            yield Result(f"{name} against the measurement, {curve}", error, "%", at_most=allowed)
        yield Result(f"{name} against a finer mesh at order 4", team7_errors(own, finer).max(), "%")


def team7_currents(folder: Path) -> Iterator[Result]:
    """Jy on the plate's top face, by the reading in tests/data/team7/README.md."""
    rows = np.loadtxt(
        ROOT / "tests/data/team7/measured_jy_as_printed.csv", delimiter=",", skiprows=1
    )
    top = rows[rows[:, 2] == 0].reshape(2, 2, 12, -1)
    probes = ", ".join(f"x{x:g}: [{x} mm, 72 mm, 19 mm]" for x in top[0, 0, :, 0])
    solve(folder, "team7", f"probes={{{probes}}}", "output.probe_fields=true")
    real, imaginary = (
        read_column(folder / "out/probe_fields.csv", f"Jy_{part}_A_per_m2").reshape(12, 2).T
        for part in ("re", "im")
    )
    for i, frequency in enumerate((50, 200)):
        values = 1e6 * top[i, :, :, -1]
        error = np.sqrt(np.mean((np.array([imaginary[i], -real[i]]) - values) ** 2))
        yield Result(f"TEAM 7, Jy at {frequency} Hz", 100 * error / np.abs(values).max(), "%")


def team(folder: Path) -> Iterator[Result]:
    """The TEAM problems, and the figure of docs/team.png, which goes to build/team.png."""
    figure = Figure(figsize=(10, 6.4), layout="constrained", dpi=90)
    (low, high), (tube, brick) = figure.subplots(2, 2)
    x = np.arange(0, 289, 18)
    solve(folder, "team7")
    curves = line_a1_b1(folder / "out/probes.csv")
    for i, name in enumerate(TEAM7):
        plot, colour = (low, high)[i // 2], ("#0072b2", "#d55e00")[i % 2]
        plot.plot(x, curves[i], color=colour, label=name)
        plot.plot(x, measured("team7")[17 * i : 17 * (i + 1), -1], "o", color=colour, mfc="none")
        plot.set(title="TEAM 7, line A1-B1", xlabel="x (mm)", ylabel="Bz (mT)")

    yield from team7_currents(folder)

    solve(folder, "team1b")
    times = 1e3 * read_column(folder / "out/probes.csv", "time_s")
    induced = read_column(folder / "out/probes.csv", "By_T") - 0.1 * np.exp(-times / 6.9)
    power = read_column(folder / "out/terminal.csv", "joule_power_W")
    for time, value in measured("team1b")[:, :2]:
        error = 100 * abs(np.interp(time, times, induced) / value - 1)
        yield Result(f"TEAM 1b, induced field at {time:g} ms", error, "%", at_most=10)
        yield Result(
            f"TEAM 1b, Joule power at {time:g} ms", float(np.interp(time, times, power)), "W"
        )
    tube.plot(times, induced, color="#0072b2", label="at the centre")
    tube.plot(*measured("team1b")[:, :2].T, "o", color="#0072b2", mfc="none")
    tube.set(title="TEAM 1b", xlabel="time (ms)", ylabel="induced By (T)")

    solve(folder, "team4")
    totals = folder / "out/terminal.csv"
    for column, peak in ("wall_current_A", 3451), ("joule_power_W", 115.1):
        found = read_column(totals, column).max()
        yield Result(f"TEAM 4, peak {column}", found, "", at_least=0.98 * peak, at_most=1.02 * peak)
    times = 1e3 * read_column(totals, "time_s")
    brick.plot(
        times, read_column(totals, "wall_current_A"), color="#0072b2", label="round the hole"
    )
    brick.plot(10.9, 3451, "x", color="black", label="peak, computed by Canary")
    brick.set(title="TEAM 4", xlabel="time (ms)", ylabel="current (A)")
    for plot in low, high, tube, brick:
        plot.legend(loc="lower right")
    figure.savefig(ROOT / "build/team.png")


def gmsh_files(folder: Path) -> Iterator[Result]:
    """A ball against its closed form, and the reference rail in tetrahedra."""
    measure(
        [["gmsh", "-3", GEOMETRIES / f"{n}.geo", "-o", f"{n}.msh"] for n in ("ball", "rail")],
        folder,
    )
    (folder / "ball.yaml").write_text(
        "{physics: eddy_current, mesh: {file: ball.msh, unit: mm}, frequencies: [1000],"
        " materials: {ball: {conductivity: 1e7}}, excitation: {applied_field: [0, 0, 1]},"
        " probes: {centre: [0, 0, 0], above: [0, 0, 0.015]}}"
    )
    yield Result("ball", measure([[FLUXLOOP, "solve", "ball.yaml"]], folder).seconds, "s")
    omega, mu0 = 2000 * np.pi, 4e-7 * np.pi
    x = 0.01 * np.sqrt(1j * omega * mu0 * 1e7)
    shielding = 1 - 3 / (x * np.tanh(x)) + 3 / x**2
    probes = folder / "out/probes.csv"
    flux = read_column(probes, "Bz_re_T") + 1j * read_column(probes, "Bz_im_T")
    error = np.abs(flux / [x / np.sinh(x), 1 - shielding / 1.5**3] - 1).max()
    yield Result("ball, B at its centre and above it", 100 * error, "%", at_most=1)
    power = read_column(folder / "out/terminal.csv", "joule_power_W")[0]
    error = abs(power / (omega * np.pi * 1e-6 / mu0 * shielding.imag) - 1)
    yield Result("ball, Joule power", 100 * error, "%", at_most=1)

    mesh = (
        "mesh={file: rail.msh, unit: mm, symmetry: {between: flux_parallel, middle: flux_normal}}"
    )
    cost = measure([fluxloop("solve", "rail", mesh, "terminals.breech=1")], folder)
    yield Result("rail in tetrahedra", cost.seconds, "s")
    error = rail.probe_error(rail.histories(probes), rail.histories(rail.REFERENCE / "probes.csv"))
    yield Result("rail in tetrahedra, probe error", error, "%", at_most=1)
    yield Result("its own bound on B", 100 * summary(folder)["discretisation_error"]["B_T"], "%")


def enhanced_rail(folder: Path) -> Iterator[Result]:
    """The planar-enhanced device's Bz over the plain one's, at the peak of the plain one's."""
    places = {"the hole": -12, "the rail's inner face": -9, "the bore": 0}
    probes = ", ".join(f"p{i}: [75 mm, {y} mm, 0]" for i, y in enumerate(places.values()))
    fields = []
    for builtin in "rail", "enhanced_rail":
        solve(folder, "gaussmeter", f"mesh.builtin={builtin}", f"probes={{{probes}}}")
        fields.append(rail.histories(folder / "out/probes.csv")[:, :, 2])
    for place, plain, enhanced in zip(places, *fields):
        frame = np.abs(plain).argmax()
        yield Result(
            f"in {place}, at {0.04 * (frame + 1):.2f} ms", enhanced[frame] / plain[frame], "x"
        )
        yield Result(f"in {place}, peak over peak", np.abs(enhanced).max() / abs(plain[frame]), "x")


BENCHMARKS: dict[str, Benchmark] = {
    "team7-speed": team7_speed,
    "team": team,
    "gmsh-files": gmsh_files,
    "enhanced-rail": enhanced_rail,
}
