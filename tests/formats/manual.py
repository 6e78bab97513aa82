"""Follows the README and the manual word for word, and checks their links."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from program import ROOT, ProgramTest

BUILD = Path(os.environ["FLUXLOOP"]).parents[1]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}

# A block is marked by some text that it holds. Any other block is run by the quick tier.
NOT_RUN = {
    "scripts/test": "it installs packages, and runs this test",
    "cmake --preset": "it makes the build that is under test, or needs a site's libraries",
    "mpirun -n 64": "it needs 64 ranks",
    "fluxloop-submit": "it needs a site's Slurm; tests/cluster/slurm.py has one of its own",
}
SLOW = {
    "cmake --install": "it compiles a plugin",
    "mpirun -n 8": "eight ranks start slowly on a few cores",
}
# These pages go on from the results of another.
FOLLOWS = {"README": "loops", "files": "loops"}
# What stands in for the files that a page expects its reader to bring. They are computed.
BROUGHT = {
    "extrapolation": f"""
        head -n 201 '{ROOT}/tests/data/hull/signature.csv' > measured.csv
        cp examples/probes.csv points.csv""",
    "validation": """
        fluxloop solve examples/gaussmeter.yaml --out made
        echo time_s,Bz_T > my_trace.csv
        awk -F, 'NR > 1 {print $2 "," $5 * ($2 > 42e-5 ? 1.74 : 1)}' made/probes.csv >> my_trace.csv
        """,
    "clusters": """
        cp examples/team4* .
        (cat team4.yaml; echo 'solver: {linear: multigrid, check: false}') > study.yaml""",
}


def blocks_of(page, left_out=NOT_RUN):
    blocks = FENCE.findall(PAGES[page].read_text())
    return [(kind, text) for kind, text in blocks if not any(mark in text for mark in left_out)]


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


class Reader(ProgramTest):
    """Has a folder for each page, which looks like a checkout after its build."""

    def run_block(self, folder, kind, text):
        environment = {
            **os.environ,
            "HOME": str(folder),
            "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
            "PYTHONPATH": str(BUILD / "lib/python"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        run = subprocess.run(
            [*RUNNERS[kind], text], cwd=folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(run.returncode, 0, text + run.stdout + run.stderr)
        self.assertNotIn("The solver answered", run.stderr, text)
        return run.stderr

    def follow(self, page, left_out):
        """Runs a page's blocks, and returns what they told."""
        folder = self.out / FOLLOWS.get(page, page)
        blocks = blocks_of(page, left_out)
        if not any(kind in RUNNERS for kind, _ in blocks):
            return ""
        if not folder.exists():
            shutil.copytree(
                ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("build")
            )
            (folder / "build").mkdir()
            (folder / "build/release").symlink_to(BUILD)
        self.run_block(folder, "sh", BROUGHT.get(page, ""))
        told = ""
        for kind, text in blocks:
            if kind in RUNNERS:
                told += self.run_block(folder, kind, text)
            elif page == "tutorial":
                (folder / f"ring.{kind}").write_text(text)
        return told


class Quick(Reader):
    def test_the_tutorial_gives_no_warning_and_a_coil_of_maxwells_inductance(self):
        self.assertNotIn("warning", self.follow("tutorial", NOT_RUN))
        table = self.out / "tutorial/solved/terminal.csv"
        # At 50 Hz the ring lowers the reactance by about a percent.
        found = np.genfromtxt(table, delimiter=",", names=True)["voltage_im_V"][0] / (1e3 * np.pi)
        self.assertAlmostEqual(found / inductance((0.02, 0.03), (-0.02, 0), 100), 0.99, delta=0.015)

    def test_the_quick_blocks_of_all_other_pages_run(self):
        for page in sorted(PAGES.keys() - {"tutorial"}, key=lambda page: (page in FOLLOWS, page)):
            with self.subTest(page):
                self.follow(page, NOT_RUN | SLOW)


class Slow(Reader):
    def test_the_pages_with_slow_blocks_run_whole(self):
        for page in PAGES:
            if blocks_of(page) != blocks_of(page, NOT_RUN | SLOW):
                with self.subTest(page):
                    self.follow(page, NOT_RUN)


def prose_of(path):
    return FENCE.sub("", path.read_text())


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Text(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        for path in [*PAGES.values(), ROOT / "CHANGELOG.md", *ROOT.glob("tests/data/*/*.md")]:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(path)):
                with self.subTest(page=path.name, link=f"{name}#{anchor}"):
                    target = path.parent / name if name else path
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_every_page(self):
        listed = re.findall(r"^\| \[.*\]\(docs/(.*)\.md\)", prose_of(PAGES["README"]), re.MULTILINE)
        self.assertCountEqual([*listed, "README"], PAGES)

    def test_every_mark_still_has_its_block(self):
        blocks = "".join(text for page in PAGES for _, text in blocks_of(page, ()))
        for mark in NOT_RUN | SLOW:
            self.assertIn(mark, blocks)
