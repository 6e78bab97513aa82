"""Follows the tutorial word for word."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from program import ROOT, ProgramTest

BUILD = Path(os.environ["FLUXLOOP"]).parents[1]


def inductance(radii, heights, turns):
    """Of a coil, by Maxwell's formula for coaxial loops at random pairs of places in it."""
    random = np.random.default_rng(1)
    a, b = random.uniform(*radii, (2, 200_000))
    gap = np.diff(random.uniform(*heights, (2, 200_000)), axis=0)[0]
    far = np.hypot(a + b, gap)
    mean, geometric, lacking = np.ones_like(a), np.hypot(a - b, gap) / far, 0
    for step in range(1, 12):  # the elliptic integrals, by the arithmetic-geometric mean
        lacking += 2**step * ((mean - geometric) / 2) ** 2
        mean, geometric = (mean + geometric) / 2, np.sqrt(mean * geometric)
    return turns**2 * np.mean(4e-7 * np.pi * far * np.pi / (4 * mean) * lacking)


class Tutorial(ProgramTest):
    def test_every_block_runs_and_the_coil_has_maxwells_inductance(self):
        environment = {**os.environ, "PYTHONPATH": str(BUILD / "lib/python")}
        environment["PATH"] = f"{BUILD}/bin:{os.environ['PATH']}"
        runners = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
        page = (ROOT / "docs/tutorial.md").read_text()
        for kind, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if kind not in runners:
                (self.out / f"ring.{kind}").write_text(text)
                continue
            run = subprocess.run(
                [*runners[kind], text],
                cwd=self.out,
                env=environment,
                capture_output=True,
                text=True,
            )
            self.assertEqual(run.returncode, 0, run.stderr)
            self.assertNotIn("warning", run.stderr)
            self.assertNotIn("The solver answered", run.stderr)
        totals = np.genfromtxt(self.out / "solved/terminal.csv", delimiter=",", names=True)
        # At 50 Hz the ring lowers the reactance by about a percent.
        found = totals["voltage_im_V"][0] / (10 * 100 * np.pi)
        self.assertAlmostEqual(found / inductance((0.02, 0.03), (-0.02, 0), 100), 0.99, delta=0.015)
