"""Installs the build, and uses it as a user's programs would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
from program import ROOT

BUILD = Path(os.environ["FLUXLOOP"]).parents[1]
FMPY = ROOT / "build/fmpy/bin/python"


class Embedding(unittest.TestCase):
    @classmethod
    def shell(cls, command, check=True):
        environment = {**os.environ, "PKG_CONFIG_PATH": f"{cls.prefix}/lib/pkgconfig"}
        environment["PYTHONPATH"] = f"{cls.prefix}/lib/python"
        environment["PATH"] = f"{cls.prefix}/bin:{os.environ['PATH']}"
        run = subprocess.run(
            command, shell=True, cwd=cls.folder, env=environment, capture_output=True, text=True
        )
        assert not check or run.returncode == 0, run.stdout + run.stderr
        return run

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "moved"
        cls.shell(f"cmake --install '{BUILD}' --prefix first && mv first moved")
        shutil.copytree(cls.prefix / "share/fluxloop/examples", cls.folder, dirs_exist_ok=True)
        cls.options = "--set mesh.order=3 --set tolerance=0.02"
        small = "--set dataset.points=5 --set 'sweep.grid={excitation.scale: [1, 2]}'"
        cls.shell(f"fluxloop run rail.yaml {cls.options} {small} --set surrogates.mlp=null")
        cls.model = "out/models/reduced.h5"
        cls.by_model = f"{cls.options} --model {cls.model}"
        # So large a capacitor holds its voltage.
        held = "--set 'loop={kind: circuit, capacitance: 1e9, voltage: 10}' --set time.end=1ms"
        cls.shell(f"fluxloop simulate rail.yaml {cls.options} {held} --out held")
        cls.current = np.genfromtxt(cls.folder / "held/loop.csv", delimiter=",", names=True)[
            "current_A"
        ][-1]
        cls.flux = np.genfromtxt(cls.folder / "held/probes.csv", delimiter=",", names=True)["Bz_T"][
            24
        ]

    def expect_the_solvers_answer(self, command):
        current, flux = map(
            float, re.match(r"(\S+) A, (\S+) T", self.shell(command).stdout).groups()
        )
        self.assertAlmostEqual(current / self.current, 1, delta=0.005)
        self.assertAlmostEqual(flux / self.flux, 1, delta=0.005)

    def build(self, folder):
        self.shell(
            f"cmake -S {folder} -B {folder}/build -G Ninja -DCMAKE_PREFIX_PATH={self.prefix}"
        )
        self.shell(f"cmake --build {folder}/build")

    def test_the_examples_in_c_cpp_and_fortran_build_with_cmake(self):
        self.build("embedding")
        for program in ("step_c", "step_cpp", "step_fortran"):
            self.expect_the_solvers_answer(f"embedding/build/{program} {self.model}")
            self.assertIn(
                "absent.h5", self.shell(f"embedding/build/{program} absent.h5", check=False).stderr
            )

    def test_a_program_built_with_pkg_config_loads_no_heavy_library(self):
        self.shell(
            "cc -std=c99 -Werror embedding/step.c $(pkg-config --cflags --libs fluxloop) -o step"
        )
        self.expect_the_solvers_answer(f"./step {self.model}")
        loaded = self.shell(f"LD_DEBUG=files ./step {self.model}").stderr
        self.assertIn("libfluxloop_eddy_current_reduced", loaded)
        self.assertNotRegex(loaded, "libdeal|libtorch|libmpi|libpetsc|blas")

    def test_the_python_example_runs_and_its_types_are_the_modules(self):
        self.expect_the_solvers_answer(f"{sys.executable} embedding/step.py {self.model}")
        names = self.shell(
            f"{sys.executable} -c 'import fluxloop as f; print(*dir(f.Model), *dir(f.Terminal))'"
        )
        stub = (self.prefix / "lib/python/fluxloop/__init__.pyi").read_text()
        public = {name for name in names.stdout.split() if not name.startswith("_")}
        self.assertEqual(public, set(re.findall(r"def ([a-z]\w*)", stub)))

    def test_a_plugins_loop_runs_on_a_model(self):
        self.build("plugin")
        self.shell(f"fluxloop simulate plugin/field_limit.yaml {self.by_model} --out own")
        reference = np.genfromtxt(ROOT / "tests/data/rail/probes.csv", delimiter=",", names=True)[
            "Bz_T"
        ][:50]
        scale = np.genfromtxt(self.folder / "own/loop.csv", delimiter=",", names=True)["scale"]
        self.assertAlmostEqual(scale * abs(reference).max() / 5, 1, delta=0.02)

    def test_an_installation_hands_over_a_study_whose_loop_the_host_has_plugged_in(self):
        self.build("plugin")
        script = (
            "import ctypes, fluxloop; ctypes.CDLL('plugin/build/libfield_limit.so');"
            f"model = fluxloop.Model('{self.model}'); point = [[0.04, 0, 0]];"
            "model.set('loop', '{kind: field_limit, limit: 5 T}'); own = model.evaluate(point)[0];"
            "model.set('tolerance', 0); solved = model.evaluate(point)[0];"
            "print(model.hand_overs, abs(own - solved).max() / abs(solved).max())"
        )
        hand_overs, error = self.shell(f'{sys.executable} -c "{script}"').stdout.split()
        self.assertEqual(hand_overs, "1")
        self.assertLess(float(error), 0.02)

    def test_without_a_solver_a_hand_over_is_an_error(self):
        self.shell("cp -r moved light && rm light/lib/fluxloop/libfluxloop_eddy_current.so")
        solve = f"light/bin/fluxloop solve rail.yaml {self.by_model} --out light/out"
        self.assertIn("reduced answered", self.shell(solve).stderr)
        refused = self.shell(f"{solve} --set materials.armature.conductivity=1e4", check=False)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("not installed", refused.stderr)

    def export(self, out):
        probe = "--set 'probes={\"a <b> & c\": [0.04, 0, 0]}'"
        self.shell(f"fluxloop export rail.yaml {self.by_model} {probe} --out '{out}'")
        return self.folder / out / "reduced.fmu"

    def test_a_unit_needs_only_glibc_2_28_and_declares_its_encoding(self):
        with zipfile.ZipFile(self.export("unit")) as unit:
            binary = unit.extract("binaries/linux64/fluxloop.so", self.folder / "unit")
            first_line = unit.read("modelDescription.xml").splitlines()[0]
            self.assertEqual({entry.date_time[0] for entry in unit.infolist()}, {1980})
        self.assertEqual(first_line, b'<?xml version="1.0" encoding="UTF-8"?>')
        needed = self.shell(f"readelf -d '{binary}' | grep NEEDED").stdout
        self.assertLessEqual(set(re.findall(r"\[(\w+)", needed)), {"libc", "libm", "ld"})
        versions = re.findall(r"Name: (\S+)", self.shell(f"readelf -V '{binary}'").stdout)
        self.assertTrue(versions)
        for version in versions:
            self.assertRegex(version, r"^GLIBC_2\.")
            self.assertLessEqual(int(version.split(".")[1]), 28, version)
        # What has no version must be optional.
        for line in self.shell(f"nm -D --undefined-only '{binary}'").stdout.splitlines():
            self.assertRegex(line, r"^ +w |@GLIBC_")

    @unittest.skipUnless(FMPY.exists(), "scripts/install test puts FMPy there, with micromamba")
    def test_fmpy_runs_the_unit_and_hears_what_it_has_asked_for(self):
        with zipfile.ZipFile(self.export("a unit")) as unit:
            unit.extractall(self.folder / "un zipped")
        found = json.loads(
            self.shell(
                f"'{FMPY}' '{ROOT}/tests/formats/run_unit.py' 'a unit/reduced.fmu' 'un zipped'"
            ).stdout.splitlines()[-1]
        )
        self.assertEqual(found["problems"], [])
        self.assertAlmostEqual(found["current"] / self.current, 1, delta=0.005)
        self.assertAlmostEqual(found["flux"] / self.flux, 1, delta=0.005)
        self.assertEqual(found["first"], found["repeated"])
        self.assertTrue(found["refused"])
        step, error = [0, "logSteps"], [3, "logStatusError"]
        self.assertLessEqual({step[1], error[1]}, set(found["categories"]))
        for name, messages in found["logged"].items():
            debugging = name in ("on", "switched on", "steps")
            self.assertEqual(messages, [step, error] if debugging else [error], name)
