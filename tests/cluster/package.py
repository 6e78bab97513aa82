"""The Debian package, unpacked rather than installed."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["FLUXLOOP"]).parents[1]
SMALL = "--set mesh.order=2 --set surrogates.mlp.steps=50 --set dataset.points=10"


class Package(unittest.TestCase):
    @classmethod
    def shell(cls, command):
        run = subprocess.run(command, shell=True, cwd=cls.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.shell(f"cpack --config '{BUILD}/CPackConfig.cmake' -B . && dpkg-deb -x *.deb root")
        cls.shell("root/usr/bin/fluxloop example rail")

    def test_it_runs_the_main_job_without_the_build(self):
        self.shell(
            f"LD_DEBUG=files LD_DEBUG_OUTPUT=loaded root/usr/bin/fluxloop run rail.yaml {SMALL}"
        )
        self.assertEqual(self.shell("ls out/models").split(), ["mlp.h5", "reduced.h5"])
        ours = re.findall(r"calling init: (\S*libfluxloop\S*)", self.shell("cat loaded.*"))
        self.assertEqual(
            {Path(path).resolve().parent for path in ours}, {self.folder / "root/usr/lib/fluxloop"}
        )

    def test_python_finds_the_module_from_its_own_folder_of_packages(self):
        script = "import site; site.addsitedir('root/usr/lib/python3/dist-packages')"
        script += "; import fluxloop; print(fluxloop.__file__)"
        self.assertIn(str(self.folder), self.shell(f'{sys.executable} -c "{script}"'))

    def test_it_depends_on_the_libraries_and_the_launcher_but_on_no_headers(self):
        depends = self.shell("dpkg-deb --field *.deb Depends")
        for name in ("libdeal.ii", "libpetsc", "libtorch", "libgmsh", "libhdf5", "mpi-default-bin"):
            self.assertIn(name, depends)
        self.assertNotIn("-dev", depends)

    @unittest.skipUnless(
        platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "it needs qemu-user on x86"
    )
    def test_it_solves_and_trains_on_a_processor_without_avx(self):
        cases = "--set 'sweep.grid={excitation.scale: [1, 2]}' --set surrogates.mlp.steps=5"
        old = "qemu-x86_64 -cpu Nehalem root/usr/bin/fluxloop"
        self.shell(f"{old} run rail.yaml {SMALL} {cases} --out old")
        self.assertEqual(self.shell("ls old/models").split(), ["mlp.h5", "reduced.h5"])
