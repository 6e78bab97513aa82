import os
import subprocess

import report_in_browser
from program import ROOT, ProgramTest


class ValidationInBrowser(ProgramTest):
    rendered = report_in_browser.ReportInBrowser.rendered

    def test_it_draws_an_overlay_and_its_error_and_keeps_names_as_text(self):
        trace = self.out / "synthetic.csv"
        name = report_in_browser.HOSTILE
        trace.write_text(f"probe,x_m,y_m,z_m,t_ms,Bz_T\n{name},0.04,0,0,0.4,-7.5\n")
        command = [os.environ["FLUXLOOP"], "validate", ROOT / "examples/rail.yaml"]
        command += ["--measured", trace, "--set", "mesh.order=2", "--out", self.out]
        subprocess.run(command, check=True)
        page = self.rendered()
        self.assertIn(">Pass</h2>", page)
        self.assertEqual(page.count("<canvas"), 2)
        self.assertNotIn("<img", page)
