#!/usr/bin/env python3
"""Prints the times of slab5 stats and export beside those of h5py with NumPy and pandas, as Markdown.

usage: part_speed.py SLAB5, on a Python with h5py, hdf5plugin and pandas

Python's times leave out its start and its imports. slab5's are those of the whole process.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

import h5py
import hdf5plugin
import numpy as np
import pandas as pd

from tool_speed import RUNS, milliseconds

ARRAYS = {"plain_f4": ("64 MiB of float32", 1), "plain_u2": ("64 MiB of uint16", 1),
          "plain_f8": ("64 MiB of float64", 1),
          "deflate_f4": ("The float32, shuffled and deflated", 2), "deflate_u2": ("The uint16, deflated", 2),
          "lz4_u2": ("The uint16, in bitshuffle with LZ4", 2)}
TABLES = {"matrix": "500,000 float64", "table": "200,000 rows of a table"}
CSV_TARGET = 5


def make_input() -> None:
    rng = np.random.default_rng(1)
    floats = rng.standard_normal((64, 512, 512), "f4").round(2)
    counts = np.tile(rng.poisson(20, (8, 512, 512)).astype("u2"), (16, 1, 1))
    frame = (1, 512, 512)
    table = np.zeros(200000, "i8,f4,f8,S8")
    for name in table.dtype.names or ():
        table[name] = rng.normal(size=len(table)) * 1000
    with h5py.File("a.h5", "w") as file:
        file.update(plain_f4=floats, plain_u2=counts, plain_f8=floats[:32].astype("f8"), table=table,
                    matrix=rng.normal(size=(50000, 10)))
        file.create_dataset("deflate_f4", data=floats, chunks=frame, shuffle=True, compression=1)
        file.create_dataset("deflate_u2", data=counts, chunks=frame, compression=1)
        file.create_dataset("lz4_u2", data=counts, chunks=frame, **hdf5plugin.Bitshuffle())


def python_milliseconds(name: str, use: Callable[[np.ndarray], object], output: str) -> float:
    times = []
    for _ in range(RUNS):
        Path(output).unlink(missing_ok=True)
        start = time.perf_counter()
        with h5py.File("a.h5") as file:
            use(file[name][...])
        times.append(1000 * (time.perf_counter() - start))
    return min(times)


def summarize(values: np.ndarray) -> object:
    """Less than slab5 does: it has no histogram, and its sums of float32 are float32."""
    return values.min(), values.max(), values.mean(), values.std(), np.isnan(values).sum()


def print_row(command: str, label: str, theirs: float, ours: float, target: int) -> None:
    print(f"| {command} | {label} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.1f}x"
          f"{' (below)' * (theirs < target * ours)} | {target}x |", flush=True)


def main() -> None:
    slab5 = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        make_input()
        print("| Command | Input | Python ms | slab5 ms | Ratio | Target |\n| --- | --- | ---: | ---: | ---: | ---: |")
        for name, (label, target) in ARRAYS.items():
            print_row("`stats`", label, python_milliseconds(name, summarize, "none"),
                      milliseconds([slab5, "stats", "a.h5", name]), target)
        for name, (label, target) in ARRAYS.items():
            print_row("`export` to `.npy`", label, python_milliseconds(name, lambda x: np.save("a.npy", x), "a.npy"),
                      milliseconds([slab5, "export", "a.h5", name, "a.npy"], "a.npy"), target)
        for name, label in TABLES.items():
            theirs = python_milliseconds(name, lambda x: pd.DataFrame(x).to_csv("a.csv", index=False), "a.csv")
            print_row("`export` to `.csv`", label, theirs,
                      milliseconds([slab5, "export", "a.h5", name, "a.csv"], "a.csv"), CSV_TARGET)


if __name__ == "__main__":
    main()
