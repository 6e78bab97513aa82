"""Sweeps that are killed, fail, run out of room, or meet the work of another."""

import csv
import random
import shutil
import signal

import h5py
import numpy as np
from sweeps import FULL_DISK, SweepTest, scales

RESULTS = ["dataset.h5", "study.resolved.yaml", "summary.json"]


class Interrupted(SweepTest):
    def test_kills_on_changing_ranks_lose_no_case(self):
        self.kill_often(4, 200, [0, 2, 3], random.Random(1))
        self.assertEqual(self.listing(), RESULTS)

    def test_sigterm_ends_it_in_the_middle_of_a_long_case(self):
        job = self.start(scales(3), seconds=1000)
        self.wait_for_cases(1)
        job.send_signal(signal.SIGTERM)
        status, output = job.finish(20)
        self.assertEqual(status, 143)
        self.assertIn("the same command carries on", output)
        self.assertEqual(self.listing(), ["unfinished"])

    def test_a_full_disk_stops_every_rank_and_keeps_the_finished_cases(self):
        study = [scales(60), "dataset.points=2000"]
        job = self.start(*study, ranks=2, wrap=FULL_DISK)
        status, output = job.finish()
        self.assertEqual(status, 1, output)
        self.assertRegex(output, r"journal: cannot write it.*carries on")
        finished = self.take_finished()[0]
        self.assertGreater(len(finished), 10)
        self.expect(0, *study)
        self.assertEqual(set(self.take_started()) & finished, set())
        self.expect_undisturbed(*study)

    def test_a_disk_that_fills_in_the_assembly_loses_no_case(self):
        # The journals of 3 ranks fit, and the dataset does not.
        study = [scales(21), "dataset.points=2000"]
        self.assertIn(
            "dataset.h5: cannot write", self.expect(1, *study, ranks=3, wrap=FULL_DISK, seconds=0.1)
        )
        self.take_log()
        self.expect(0, *study, ranks=2)
        self.assertEqual(self.take_started(), [])
        self.expect_undisturbed(*study)

    def test_damage_to_a_journal_or_the_dataset_costs_only_the_cases_that_it_touches(self):
        finished = self.interrupt(scales(40))
        (journal,) = self.folder.glob("out/unfinished/*/*.journal")
        with journal.open("r+b") as file:
            file.write(b"damage")
        self.expect(0, scales(40))
        self.assertEqual(set(self.take_started()) & finished, {1})
        with h5py.File(self.folder / "out/dataset.h5", "r+") as file:
            file["samples/B_T"][6, 0, 0, 0] += 1
            file["samples/B_T"][38, 0, 0, 0] += 1
        self.expect(0, scales(40), ranks=3)
        self.assertEqual(self.take_started(), [7, 39])
        self.expect_undisturbed(scales(40))

    def test_a_second_job_is_turned_away_and_the_first_is_unharmed(self):
        first = self.start(scales(20), seconds=0.02)
        self.wait_for_cases(2)
        first.send_signal(signal.SIGSTOP)
        self.assertIn("another job", self.expect(2, scales(20), ranks=2))
        first.send_signal(signal.SIGCONT)
        self.assertEqual(first.finish()[0], 0)
        self.assertEqual(self.take_started(), list(range(1, 21)))
        self.expect_undisturbed(scales(20))


class Failures(SweepTest):
    def test_they_are_recorded_while_the_others_finish_and_alone_are_tried_again(self):
        self.expect(0, scales(2), "dataset.seed=2")
        earlier = (self.folder / "out/dataset.h5").read_bytes()
        output = self.expect(1, scales(9), "--overwrite", ranks=3, throws=2, nan=8)
        self.assertIn("2 of 9 cases failed", output)
        self.assertEqual((self.folder / "out/dataset.h5").read_bytes(), earlier)
        with (self.folder / "out/failures.csv").open(newline="") as file:
            self.assertEqual(
                list(csv.reader(file)),
                [
                    ["case", "excitation.scale", "reason"],
                    ["1", "2", 'it "diverged",\nbadly.'],
                    ["7", "8", "the field is not finite."],
                ],
            )
        partial = "out/dataset.partial.h5"
        np.testing.assert_array_equal(self.read("failed/case", partial), [1, 7])
        np.testing.assert_array_equal(
            self.read("probes/B_T", partial)[:, 0, 0, 0], [1, np.nan, 3, 4, 5, 6, 7, np.nan, 9]
        )
        self.take_log()
        self.expect(0, scales(9), "--overwrite", ranks=5)
        self.assertEqual(self.take_started(), [2, 8])
        self.assertEqual(self.listing(), RESULTS)
        self.expect_undisturbed(scales(9))

    def test_a_case_that_kills_its_process_is_named_and_lets_all_the_others_finish(self):
        for ranks in (0, 3):
            with self.subTest(ranks=ranks):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                # Those in hand beside it are suspects too, until it is seen to die alone.
                for _ in range(4 if ranks else 3):
                    status, output = self.start(
                        scales(12), ranks=ranks, dies=2, seconds=0.05
                    ).finish()
                    self.assertNotEqual(status, 0)
                self.assertRegex(output, r"case 1 \(excitation.scale = 2\), so it comes after")
                self.assertNotIn("failures.csv", self.listing())
                self.take_log()
                self.expect(0, scales(12), ranks=ranks)
                self.assertEqual(self.take_started(), [2])
                self.assertEqual(self.listing(), RESULTS)
                self.expect_undisturbed(scales(12))

    def test_kills_from_outside_make_no_case_a_failure(self):
        for _ in range(3):
            job = self.start("sweep.grid={excitation.scale: [1]}", seconds=1000)
            self.wait_for_cases(1)
            job.kill_all()
            self.take_log()
        self.assertIn("3 earlier jobs", self.expect(0, scales(3), ranks=5))
        self.assertEqual([scale for _, scale in self.take_log()][2:], [1])
        self.expect_undisturbed(scales(3))


class Reuse(SweepTest):
    def test_a_finished_sweep_is_not_solved_again_wherever_its_files_lie(self):
        self.expect(0, scales(5))
        self.take_log()
        (self.folder / "moved").mkdir()
        shutil.copy(self.folder / "pulse.csv", self.folder / "moved")
        same = ["excitation.waveform=moved/pulse.csv", "tolerance=0.5", "dataset.held_out=0.4"]
        self.assertIn("5 of 5 cases are finished", self.expect(0, scales(5), *same))
        self.assertEqual(self.take_started(), [])
        self.expect_undisturbed(scales(5), *same)

    def test_a_longer_grid_runs_only_its_new_cases_though_the_others_move(self):
        grid = "sweep.grid={{materials.rail.conductivity: [3e7, 4e7], excitation.scale: {}}}"
        self.expect(0, grid.format([1, 3]))
        self.take_log()
        self.expect(0, grid.format([1, 2, 3]))
        self.assertEqual(self.take_started(), [2, 2])
        self.expect_undisturbed(grid.format([1, 2, 3]))

    def test_ranks_that_read_different_files_are_refused(self):
        for rank in "01":
            (self.folder / f"{rank}.csv").write_text(f"t_s,I_A\n0,0\n1,1{rank}\n")
        own = 'exec "$@" --set excitation.waveform=$OMPI_COMM_WORLD_RANK.csv'
        output = self.expect(2, scales(4), ranks=2, wrap=["sh", "-c", own, "sh"])
        self.assertIn("differ in excitation.waveform", output)

    def test_a_shorter_design_loses_no_finished_case(self):
        self.expect(0, scales(6))
        self.take_log()
        self.assertIn("They are kept", self.expect(0, scales(2)))
        self.expect(0, scales(6))
        self.assertEqual(self.take_started(), [])
        self.expect_undisturbed(scales(6))

    def test_more_sobol_points_keep_the_mesh_and_the_box(self):
        ranges = "{materials.rail.conductivity: [6e7, 9e7], mesh.rail_height: [18 mm, 26 mm]}"
        design = f"sweep={{sobol: {{cases: 4, ranges: {ranges}}}}}"
        self.expect(0, design)
        self.take_log()
        self.expect(0, design, "sweep.sobol.cases=20")
        self.assertEqual(len(self.take_started()), 16)
        self.expect_undisturbed(design, "sweep.sobol.cases=20")

    def test_whatever_changes_the_numbers_is_named_and_solves_every_case(self):
        pulse = (self.folder / "pulse.csv").read_text().splitlines()
        pulse[-2] += "1"
        (self.folder / "other.csv").write_text("\n".join(pulse))
        grid = "sweep.grid={excitation.scale: [1, 2], materials.rail.conductivity: [5e7]}"
        for change, cause in {
            "mesh.refinement=1.5": "mesh.refinement",
            "probes.bore.0=41mm": "probes.bore.0",
            "dataset.seed=2": "dataset.seed",
            "dataset.box=[0, 0.1, 0, 0.01, 0, 0.01]": "the sampled box",
            "excitation.waveform=other.csv": "excitation.waveform",
            "sweep.grid.materials.rail.conductivity=[5e7, 9e7]": "the finest scale",
        }.items():
            with self.subTest(change):
                self.expect(0, grid, "--overwrite")
                self.take_log()
                output = self.expect(0, grid, change, "--overwrite")
                self.assertRegex(output, f"differs in .*{cause}")
                self.assertEqual(len(self.take_started()), len(self.read("held_out")))

    def test_unfinished_work_outlives_another_study_and_a_shorter_design(self):
        finished = self.interrupt(scales(40), after=6)
        output = self.expect(0, scales(3), "mesh.order=2")
        self.assertIn("unfinished work of another study, which differs in mesh.order", output)
        self.assertEqual(self.take_started(), [1, 2, 3])
        self.assertIn("cases that this design lacks", self.expect(0, scales(2), "--overwrite"))
        self.expect(0, scales(40))
        self.assertEqual(set(self.take_started()) & finished, set())
        self.assertEqual(self.listing(), RESULTS)
