#!/usr/bin/env python3
"""Times one C program on two ranks, on parallel libhdf5 and on slab5 in turn. SLAB5_BUILD names an optimised build.

usage: speed.py SOURCE [WORKLOAD...]

The program takes a directory and a workload, or runs all. It prints each with its best time in milliseconds.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from jobs import build_on_both, run_job


def best_times(program: Path, directory: str, choice: list[str]) -> dict[str, float]:
    lines = run_job(2, program, directory, *choice).splitlines()
    return {workload: float(best) for workload, best, *_ in map(str.split, lines)}


def main(source: Path, workloads: list[str]) -> None:
    ratios = []
    print("| Workload | libhdf5 | slab5 | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as directory:
        programs = build_on_both(source, Path(directory))
        for choice in [[workload] for workload in workloads] or [[]]:
            theirs, ours = (best_times(each, directory, choice) for each in programs.values())
            for workload in theirs:
                ratios.append(theirs[workload] / ours[workload])
                print(f"| {workload} | {theirs[workload]:.0f} | {ours[workload]:.0f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
