"""Runs the tests of arrays under both major versions of NumPy."""

import subprocess
import sys
import unittest

import numpy as np
from section import ROOT

NUMPY_2 = ROOT / "build/numpy2/bin/python"


class NumpyVersions(unittest.TestCase):
    def check(self, python, major):
        version = subprocess.check_output([python, "-c", "import numpy; print(numpy.__version__)"])
        self.assertEqual(version.decode().split(".")[0], major)
        self.assertEqual(subprocess.run([python, "-B", "-m", "unittest", "arrays"]).returncode, 0)

    def test_the_systems_numpy(self):
        self.check(sys.executable, np.__version__.split(".")[0])

    @unittest.skipUnless(NUMPY_2.exists(), "scripts/install test puts it there, with micromamba")
    def test_numpy_2(self):
        self.check(NUMPY_2, "2")
