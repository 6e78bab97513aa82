"""What the Slurm scripts ask of sbatch and srun, for which small scripts stand in."""

import os
import subprocess

from sweeps import FAKE, FLUXLOOP, SweepTest, options, scales

STAND_INS = {
    # As under --export=NONE, the job starts with none of the user's variables.
    "sbatch": """while [[ $1 == -* ]]; do shift; done
        exec env -i PATH="$(dirname "$0"):/usr/bin:/bin" SLURM_JOB_ID=1 bash "$@\"""",
    "srun": """while [[ $1 == -* ]]; do echo "$1" >> srun_options; shift; done
        exec "$@\"""",
    "scontrol": "echo 'MpiDefault = none'",
}


class JobScript(SweepTest):
    def submit(self, *settings, **variables):
        (self.folder / "bin").mkdir(exist_ok=True)
        for name, text in STAND_INS.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/bash\n{text}\n")
            (self.folder / "bin" / name).chmod(0o755)
        command = [FLUXLOOP.with_name("fluxloop-submit"), "--export=NONE", "--", "sweep"]
        command += ["rail.yaml", *options([*FAKE, *settings])]
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        environment = {name: value for name, value in os.environ.items() if name != "FLUXLOOP"}
        environment |= {"PATH": path, **variables}
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )

    def srun_options(self):
        return (self.folder / "srun_options").read_text().split()

    def test_a_job_without_the_users_environment_finds_the_program(self):
        job = self.submit(scales(2), "--overwrite")
        self.assertEqual(job.returncode, 0, job.stderr)
        self.assertEqual(len(self.read("held_out")), 2)
        self.assertCountEqual(
            self.srun_options(), ["--kill-on-bad-exit=1", "--export=ALL", "--mpi=pmix"]
        )

    def test_the_users_launcher_reaches_it_too_and_ends_the_step_with_a_dead_rank(self):
        job = self.submit(scales(2), FLUXLOOP_LAUNCHER="srun --mpi=pmi2")
        self.assertEqual(job.returncode, 0, job.stderr)
        self.assertCountEqual(
            self.srun_options(), ["--kill-on-bad-exit=1", "--export=ALL", "--mpi=pmi2"]
        )

    def test_a_program_that_is_not_there_is_named_before_the_job_is_queued(self):
        job = self.submit(scales(2), FLUXLOOP="fluxlop")
        self.assertEqual(job.returncode, 2)
        self.assertIn("no program fluxlop", job.stderr)
