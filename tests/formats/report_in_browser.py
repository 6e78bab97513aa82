import os
import re
import subprocess

from program import ROOT, ProgramTest

HOSTILE = "</script><img src=x onerror=document.body.remove()>"


class ReportInBrowser(ProgramTest):
    def rendered(self):
        """The page as Chromium has it after its scripts have run, less those scripts."""
        command = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
        command += ["--disable-component-update", "--no-first-run", "--dump-dom"]
        command += [f"--user-data-dir={self.out / 'profile'}", str(self.out / "report.html")]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        page = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return re.sub(r"<script>.*?</script>", "", page, flags=re.DOTALL)

    def test_an_extrapolation_draws_its_maps_and_residuals(self):
        table = ROOT / "tests/data/hull/signature.csv"
        command = [os.environ["FLUXLOOP"], "extrapolate", table, "--at", table, "--out", self.out]
        subprocess.run([*command, "--method", "dipoles"], check=True)
        page = self.rendered()
        self.assertIn("cross-validated error", page)
        self.assertEqual(page.count("<canvas"), 3 * 3 + 2 + 3)

    def test_it_draws_every_part_and_keeps_names_as_text(self):
        self.fluxloop(
            "run",
            "rail",
            "mesh.order=2",
            "surrogates.mlp.steps=200",
            "sweep.grid={excitation.scale: [1, 2]}",
            f"probes={{'{HOSTILE}': [0.04, 0, 0]}}",
        )
        page = self.rendered()
        for heading in ["Field map", "Probe histories", "Loss curves", "Held-out", "Timings"]:
            self.assertIn(heading, page)
        self.assertEqual(page.count("<canvas"), 5 + 4)
        self.assertIn("&lt;/script&gt;&lt;img", page)
        self.assertNotIn("<img", page)

    def test_a_loop_draws_a_chart_for_each_unit_and_probe(self):
        self.fluxloop(
            "simulate", "heating", "mesh={builtin: rail_section}", f"probes={{'{HOSTILE}': [0, 0]}}"
        )
        page = self.rendered()
        self.assertIn("energy_imbalance", page)
        self.assertEqual(page.count("<canvas"), 4 + 1)
        self.assertNotIn("<img", page)
