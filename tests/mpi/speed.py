#!/usr/bin/env python3
"""Times one C program on two ranks, on parallel libhdf5 and on slab5 in turn. SLAB5_BUILD names an optimised build.

usage: speed.py SOURCE WORKLOAD...

The program takes a directory and a workload, and prints the workload and its best time in milliseconds.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from jobs import build_on_both, run_job


def main(source: Path, workloads: list[str]) -> None:
    ratios = []
    print("| Workload | libhdf5 | slab5 | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as directory:
        programs = build_on_both(source, Path(directory))
        for workload in workloads:
            theirs, ours = (float(run_job(2, each, directory, workload).split()[1]) for each in programs.values())
            ratios.append(theirs / ours)
            print(f"| {workload} | {theirs:.0f} | {ours:.0f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
