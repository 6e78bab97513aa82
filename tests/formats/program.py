"""Runs the program under test in a temporary folder."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def fluxloop(self, command, example, *settings):
        arguments = [os.environ["FLUXLOOP"], command, ROOT / "examples" / f"{example}.yaml"]
        for setting in settings:
            arguments += ["--set", setting]
        subprocess.run([*arguments, "--out", self.out], check=True)


def last_three_columns(path):
    return np.genfromtxt(path, delimiter=",", skip_header=1)[:, -3:]
