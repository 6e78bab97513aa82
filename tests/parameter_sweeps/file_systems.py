"""Sweeps on the file systems of clusters, for which a preloaded library stands in."""

import errno
import os
import random
import shutil
import subprocess
import sys

from program import ROOT
from sweeps import SweepTest, scales

CRAY_ENOTSUPP = 524
TWO_WRITERS = """
import os
one, other = (os.open("out/shared", os.O_WRONLY | os.O_CREAT) for _ in range(2))
os.pwrite(one, b"....", 0)
os.pwrite(other, b"b", 1)
os.pwrite(one, b"a", 0)
"""


class FileSystems(SweepTest):
    def mounted(self, **how):
        variables = {
            "LD_PRELOAD": os.environ["NETWORK_FILE_SYSTEM"],
            "NFS_ROOT": self.folder.resolve() / "out",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        return ["env", *(f"{name}={value}" for name, value in (variables | how).items())]

    def test_the_stand_in_loses_the_write_of_one_client_to_that_of_another(self):
        (self.folder / "out").mkdir()
        command = [*self.mounted(), sys.executable, "-c", TWO_WRITERS]
        subprocess.run(command, cwd=self.folder, check=True)
        self.assertEqual((self.folder / "out/shared").read_bytes(), b"a...")

    def test_ranks_that_cache_whole_pages_write_and_extend_the_dataset_of_one_rank(self):
        for cases, ranks in ((30, 3), (45, 2)):
            self.expect(0, scales(cases), ranks=ranks, wrap=self.mounted(), seconds=0.01)
            self.assertGreater(len({process for process, _ in self.take_log()}), 1)
            self.expect_undisturbed(scales(cases))

    def test_a_byte_that_the_file_system_spoils_is_noticed_before_the_journals_go(self):
        self.expect(0, scales(8), out="undisturbed")
        noticed = 0
        generator = random.Random(1)
        for trial in range(12):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            # The first tenth of the file holds its description.
            share = generator.uniform(0, 0.1 if trial % 2 else 1)
            job = self.start(scales(8), ranks=2 * (trial < 2), wrap=self.mounted(NFS_SPOILS=share))
            status, output = job.finish()
            if status != 0:
                noticed += 1
                self.assertEqual(status, 1, output)
                self.assertRegex(output, "cannot be read back.*carries on")
                self.assertEqual(self.listing(), ["unfinished"])
                self.take_log()
                self.expect(0, scales(8))
                self.assertEqual(self.take_started(), [])
            self.expect_same("out/dataset.h5", "undisturbed/dataset.h5")
        self.assertGreater(noticed, 6)

    def test_without_locks_it_sweeps_carries_on_and_opens_a_model(self):
        model = f"--model={ROOT / 'tests/data/stored/1/bayesian.h5'}"
        hull = str(ROOT / "examples/hull.yaml")
        for fault in (errno.ENOLCK, errno.ENOSYS, CRAY_ENOTSUPP):
            with self.subTest(fault):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                wrap = self.mounted(FLOCK_ERRNO=fault)
                self.expect(0, scales(2), wrap=wrap)
                self.assertIn("2 of 3 cases are finished", self.expect(0, scales(3), wrap=wrap))
                self.expect_undisturbed(scales(3))
                output = self.expect(
                    0, model, "tolerance=1", command="solve", study=hull, wrap=wrap
                )
                self.assertIn("bayesian answered", output)
