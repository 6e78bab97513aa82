"""The job script on a real Slurm of one node, which `one_node` starts around these tests."""

import os
import re
import subprocess
import time

from sweeps import FAKE, FLUXLOOP, MPI, SweepTest, options, scales, wait_until


class Slurm(SweepTest):
    def submit(self, sbatch_options, *settings, **environment):
        command = [FLUXLOOP.with_name("fluxloop-submit"), "--parsable", "--output=output"]
        command += [*sbatch_options, "--", "sweep", "rail.yaml", *options([*FAKE, *settings])]
        environment |= {**os.environ, **MPI, "FAKE_LOG": self.log}
        return subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True
        )

    def outcome(self, submission):
        """What Slurm knows of the job once it has ended."""
        self.assertEqual(submission.returncode, 0)
        job = submission.stdout.strip()

        def has_left_the_queue():
            time.sleep(0.5)
            return not subprocess.check_output(["squeue", "--noheader", "--jobs", job])

        wait_until(has_left_the_queue, 400)
        shown = subprocess.check_output(["scontrol", "show", "job", job], text=True)
        return dict(re.findall(r"(\w+)=(\S*)", shown))

    def test_a_job_requeues_itself_before_its_time_limit_and_carries_on(self):
        # Slurm looks at the time every 30 s, so the first start is over before the 40 s of work.
        soon = ["--ntasks=2", "--time=3", "--signal=B:USR1@180"]
        job = self.outcome(self.submit(soon, scales(160), FAKE_SECONDS="0.5"))
        output = (self.folder / "output").read_text()
        self.assertEqual((job["JobState"], job["ExitCode"]), ("COMPLETED", "0:0"), output)
        self.assertGreater(int(job["Restarts"]), 0)
        self.assertIn("stopped by SIGTERM", output)
        self.assertIn('"ranks": 2', (self.folder / "out/summary.json").read_text())
        self.assertLessEqual(len(self.take_started()), 160 + 2 * int(job["Restarts"]))
        self.expect_undisturbed(scales(160))

    def test_it_asks_for_what_check_suggests_and_passes_words_on_as_they_are(self):
        study = [scales(3), "probes={'$(touch oops); `touch oops` \"': [0, 0, 0]}"]
        suggested = r"for sweep: --ntasks=(\d+) --mem-per-cpu=(\d+M) --time=(\d+)"
        tasks, memory, minutes = re.search(
            suggested, self.expect(0, *study, command="check")
        ).groups()
        job = self.outcome(self.submit([], *study))
        self.assertEqual(
            [job[key] for key in ("JobState", "NumTasks", "MinMemoryCPU", "TimeLimit")],
            ["COMPLETED", tasks, memory, f"00:{minutes}:00"],
        )
        self.assertEqual(self.read("probes/name")[0], b'$(touch oops); `touch oops` "')
        self.assertFalse((self.folder / "oops").exists())

    def test_a_failed_case_fails_the_job_and_a_bad_study_is_not_submitted(self):
        own = ["--ntasks=2", "--mem=1G"]
        job = self.outcome(self.submit(own, scales(3), FAKE_THROWS="2", FLUXLOOP_LAUNCHER="mpirun"))
        self.assertEqual(
            (job["JobState"], job["ExitCode"], job["Restarts"]), ("FAILED", "1:0", "0")
        )
        self.assertIn("1 of 3 cases failed", (self.folder / "output").read_text())
        refused = self.submit([], "time.end=-1")
        self.assertEqual((refused.returncode, refused.stdout), (2, ""))
