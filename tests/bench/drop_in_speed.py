#!/usr/bin/env python3
"""Times the benchmark's calls of libhdf5's C API on libhdf5 and on slab5's drop-in library, and prints Markdown.

usage: drop_in_speed.py BUILD [ARGUMENT]...

BUILD is a build directory with tests/bench/slab5_bench, which gets the arguments: --runs=5, --set=core, names of
workloads. Both libraries read the files that they have written. libhdf5 does not sync, so slab5 does not either. The
last column is the time of the same work through slab5's C++ API, on the files that the benchmark gives it.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean


def milliseconds(command: list[str], variables: dict[str, str]) -> dict[str, float]:
    """Each workload's time, by its name."""
    finished = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True)
    if finished.returncode != 0:
        sys.exit(f"{' '.join(command)} has failed")
    return {words[0]: float(words[1]) for words in map(str.split, finished.stdout.splitlines())}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    benchmark, library = build / "tests/bench/slab5_bench", build / "capi/libhdf5.so.320"
    # The loader would only warn of a missing library, and libhdf5 would be compared with itself.
    for needed in benchmark, library:
        if not needed.exists():
            sys.exit(f"{needed} has not been built")
    command = [str(benchmark), *sys.argv[2:]]
    theirs = milliseconds([*command, "--profile=libhdf5"], {})
    ours = milliseconds([*command, "--profile=libhdf5"], {"LD_PRELOAD": str(library), "SLAB5_DURABILITY": "kill"})
    native = milliseconds([*command, "--profile=0"], {})
    ratios = {name: theirs[name] / ours[name] for name in theirs}
    print("| Workload | libhdf5 ms | Drop-in ms | Ratio | C++ API ms |\n| --- | ---: | ---: | ---: | ---: |")
    for name, ratio in ratios.items():
        print(f"| {name} | {theirs[name]:.2f} | {ours[name]:.2f} | {ratio:.2f}x | {native[name]:.2f} |")
    worst = min(ratios, key=lambda name: ratios[name])
    print(f"\nRows: {len(ratios)}. Geometric mean: {geometric_mean(ratios.values()):.2f}x. "
          f"Worst row: {worst}, {ratios[worst]:.2f}x.")


if __name__ == "__main__":
    main()
