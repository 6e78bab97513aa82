"""Runs the named benchmarks, or all, and fails if one misses a target."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import clusters
import devices
import extrapolation
import growth
import guard
import hull
import loops
import networks
import one_case
import rail
import rail_paper

BENCHMARKS = {
    **rail.BENCHMARKS,
    **devices.BENCHMARKS,
    **hull.BENCHMARKS,
    **extrapolation.BENCHMARKS,
    **networks.BENCHMARKS,
    **rail_paper.BENCHMARKS,
    **loops.BENCHMARKS,
    **guard.BENCHMARKS,
    **growth.BENCHMARKS,
    **clusters.BENCHMARKS,
    **one_case.BENCHMARKS,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"unknown: {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
    print(f"OPENBLAS_CORETYPE, for both sides: {os.environ.get('OPENBLAS_CORETYPE', 'not set')}")
    all_met = True
    for name in names:
        print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for result in BENCHMARKS[name](Path(folder)):
                print(f"  {result}".rstrip(), flush=True)
                all_met &= result.met()
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
