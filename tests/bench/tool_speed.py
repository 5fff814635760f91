#!/usr/bin/env python3
"""Prints the processor time of slab5 dump and diff beside that of h5dump and h5diff.

usage: $HDF5_REFERENCE/bin/python tests/bench/tool_speed.py SLAB5
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

RUNS = 3
CASES = {
    "500,000 float32": "dump -d float32 a.h5",
    "500,000 float64, all digits": "dump -m %.17g -d float64 a.h5",
    "500,000 uint16": "dump -d uint16 a.h5",
    "100,000 rows of a table": "dump -d table a.h5",
    "100,000 strings": "dump -d strings a.h5",
    "3,000 small datasets with an attribute": "dump -g small a.h5",
    "64 MiB, equal": "diff a.h5 b.h5 plain",
    "16 MiB, all within a tolerance": "diff -d 0.5 a.h5 b.h5 near",
    "32 MiB deflated, stored alike": "diff a.h5 b.h5 packed",
    "32 MiB deflated, all within a tolerance": "diff -d 0.5 a.h5 b.h5 packed_near",
    "3,000 small datasets, equal": "diff a.h5 b.h5 small",
}


def make_file(name: str, shift: float) -> None:
    rng = np.random.default_rng(1)
    image = rng.normal(size=(4096, 4096)).astype("f4").round(2)
    with h5py.File(name, "w") as file:
        file["float32"] = rng.normal(size=(1000, 500)).astype("f4")
        file["float64"] = rng.normal(size=(1000, 500)) * 1000
        file["uint16"] = rng.integers(0, 4096, (1000, 500), dtype="u2")
        file["table"] = np.array([(i, i / 7, b"row") for i in range(100000)], "i8,f4,S8")
        file["strings"] = np.array([f"label {i}" for i in range(100000)], h5py.string_dtype())
        for i in range(3000):
            file.create_dataset(f"small/{i}", data=np.arange(8)).attrs["units"] = "m"
        file["plain"] = image
        file["near"] = image[:1024] + shift
        for path, values in ("packed", image[:2048]), ("packed_near", image[:2048] + shift):
            file.create_dataset(path, data=values, chunks=(256, 256), shuffle=True, compression=1)


def milliseconds(command: list[str]) -> float:
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return 1000 * (usage.ru_utime + usage.ru_stime)


def main() -> None:
    slab5 = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        make_file("a.h5", 0)
        make_file("b.h5", 0.01)
        print("| Command | Input | libhdf5, ms | slab5, ms | Ratio |\n| --- | --- | --- | --- | --- |")
        for label, case in CASES.items():
            command, *arguments = case.split()
            programs = [str(Path(sys.executable).with_name(f"h5{command}"))], [slab5, command]
            theirs, ours = (min(milliseconds(program + arguments) for _ in range(RUNS)) for program in programs)
            print(f"| `{command}` | {label} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
