"""The rails' cross-section, whose solver is quick: its stored models, and the program's answers."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
REDUCED = ROOT / "tests/data/stored/2/reduced.h5"
NETWORK = ROOT / "tests/data/stored/2/features.h5"
BORE = [[0, 0, 0]]


def solved(*settings):
    """B in the bore as [point, time, component], from the solver in fluxloop's own process."""
    command = [os.environ["FLUXLOOP"], "solve", ROOT / "examples/rail_section.yaml"]
    stored = ["mesh.air_width=0.2", "mesh.air_height=0.2", "mesh.order=3"]
    for setting in [*stored, "sweep=null", "surrogates=null", "probes={bore: [0, 0]}", *settings]:
        command += ["--set", setting]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([*command, "--out", out], check=True, capture_output=True)
        return np.genfromtxt(f"{out}/probes.csv", delimiter=",", skip_header=1)[None, :, -3:]
