import random

from sweeps import SweepTest


class ManyKills(SweepTest):
    def test_fifty_kills_on_changing_ranks_give_the_undisturbed_dataset(self):
        self.kill_often(50, 2000, [0, 1, 2, 3, 5, 16], random.Random(7))
