#!/usr/bin/env python3
"""Prints the times of everyday h5py, netCDF and PyTables scripts on libhdf5 and under `slab5 run`, as Markdown.

usage: PYTHON client_speed.py SLAB5 [--rounds N] [--only TEXT] [--program PROGRAM]

PYTHON has h5py, netcdf4, pytables and pandas on a shared libhdf5. With --program it times that instead, which gets
a directory and prints lines of "name milliseconds".
"""
import argparse
import gc
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Callable

import h5py
import netCDF4
import numpy as np
import pandas as pd
import tables

RANDOM = np.random.default_rng(1)
FIELD = (np.sin(np.arange(2048)[:, None] / 300) * np.cos(np.arange(2048) / 200) * 20
         + RANDOM.normal(0, 0.05, (2048, 2048))).round(2).astype("f4")
CORNERS = RANDOM.integers(0, 2040, (5000, 2)).tolist()
NAMES = np.array([f"sample-{i * 7919}" for i in range(200_000)], dtype=object)
ROWS = np.zeros(1_000_000, [("time", "i8"), ("x", "f8"), ("energy", "f4"), ("flag", "i4")])
ROWS["time"] = np.arange(len(ROWS))
ROWS["energy"] = ROWS["time"] % 977
PACKED = {"chunks": (256, 256), "shuffle": True, "compression": "gzip"}

# A script that reads follows the one that writes its file.
SCRIPTS: dict[str, Callable[[], object]] = {}


def script(label: str) -> Callable[[Callable[[], object]], None]:
    return lambda work: SCRIPTS.update({label: work})


@script("h5py: append 5,000 rows by `resize`")
def append_by_resize() -> None:
    with h5py.File("log.h5", "w") as file:
        log = file.create_dataset("log", (0, 8), "f4", maxshape=(None, 8))
        for i in range(5000):
            log.resize(i + 1, axis=0)
            log[i] = FIELD[0, :8]


@script("h5py: append and flush 200 times")
def append_and_flush() -> None:
    with h5py.File("flushed.h5", "w") as file:
        log = file.create_dataset("log", (0, 8), "f4", maxshape=(None, 8))
        for i in range(200):
            log.resize(i + 1, axis=0)
            log[i] = FIELD[0, :8]
            file.flush()


@script("h5py: create 2,000 datasets with 2 attributes")
def create_objects() -> None:
    with h5py.File("objects.h5", "w") as file:
        for i in range(2000):
            file.create_dataset(f"run{i // 100}/scan{i}", data=FIELD[0, :16]).attrs.update(gain=1.5, units="m")


@script("h5py: visit and read them")
def read_objects() -> None:
    def read(_: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            assert len(item[:]) == 16 and dict(item.attrs)["units"] == "m"

    with h5py.File("objects.h5") as file:
        file.visititems(read)


@script("h5py: open a file and read a dataset, 500 times")
def open_files() -> None:
    for _ in range(500):
        with h5py.File("objects.h5") as file:
            file["run3/scan333"][:]


@script("h5py: write 200,000 strings")
def write_strings() -> None:
    with h5py.File("strings.h5", "w") as file:
        file.create_dataset("names", data=NAMES, dtype=h5py.string_dtype())


@script("h5py: read them")
def read_strings() -> None:
    with h5py.File("strings.h5") as file:
        assert file["names"][:][-1].decode() == NAMES[-1]


@script("h5py: write 16 MiB with gzip")
def write_packed() -> None:
    with h5py.File("packed.h5", "w") as file:
        file.create_dataset("field", data=FIELD, **PACKED)


@script("h5py: read it")
def read_packed() -> None:
    with h5py.File("packed.h5") as file:
        assert file["field"][:][-1, -1] == FIELD[-1, -1]


@script("h5py: read it from a Python file object")
def read_file_object() -> None:
    with open("packed.h5", "rb") as stream, h5py.File(io.BytesIO(stream.read())) as file:
        assert file["field"][:][-1, -1] == FIELD[-1, -1]


@script("h5py: read 500 random 8² slices of it")
def read_packed_slices() -> None:
    with h5py.File("packed.h5") as file:
        field = file["field"]
        for y, x in CORNERS[:500]:
            field[y:y + 8, x:x + 8]


@script("h5py: write 16 MiB plain, and read 5,000 slices")
def read_plain_slices() -> None:
    with h5py.File("plain.h5", "w") as file:
        field = file.create_dataset("field", data=FIELD)
        for y, x in CORNERS:
            field[y:y + 8, x:x + 8]


@script("h5py: read 1,000 of its columns by a list")
def read_by_list() -> None:
    with h5py.File("plain.h5") as file:
        file["field"][:, sorted({x for _, x in CORNERS})[:1000]]


@script("netCDF: append 500 records of 3 variables")
def append_records() -> None:
    with netCDF4.Dataset("records.nc", "w") as file:
        for name, length in (("time", None), ("y", 32), ("x", 64)):
            file.createDimension(name, length)
        times = file.createVariable("time", "f8", ("time",))
        fields = [file.createVariable(name, "f4", ("time", "y", "x")) for name in ("u", "v")]
        for i in range(500):
            times[i] = i
            for field in fields:
                field[i] = FIELD[:32, :64]


@script("netCDF: read 100 time series of them")
def read_series() -> None:
    with netCDF4.Dataset("records.nc") as file:
        for y, x in CORNERS[:100]:
            file["u"][:, y % 32, x % 64]


@script("netCDF: create 500 variables with 3 attributes")
def create_variables() -> None:
    with netCDF4.Dataset("variables.nc", "w") as file:
        file.createDimension("x", 16)
        variables = [file.createVariable(f"v{i}", "f4", ("x",)) for i in range(500)]
        for variable in variables:
            variable.setncatts({"units": "m", "long_name": "height", "gain": 1.5})
        for variable in variables:
            variable[:] = FIELD[0, :16]


@script("netCDF: read them")
def read_variables() -> None:
    with netCDF4.Dataset("variables.nc") as file:
        assert all(len(variable[:]) == 16 and variable.units == "m" for variable in file.variables.values())


@script("netCDF: write and read 200,000 strings")
def netcdf_strings() -> None:
    with netCDF4.Dataset("strings.nc", "w") as file:
        file.createDimension("x", len(NAMES))
        file.createVariable("names", str, ("x",))[:] = NAMES
    with netCDF4.Dataset("strings.nc") as file:
        assert file["names"][:][-1] == NAMES[-1]


@script("netCDF: write and read 16 MiB with zlib")
def netcdf_packed() -> None:
    with netCDF4.Dataset("packed.nc", "w") as file:
        file.createDimension("x", len(FIELD))
        file.createVariable("field", "f4", ("x", "x"), compression="zlib", chunksizes=(256, 256))[:] = FIELD
    with netCDF4.Dataset("packed.nc") as file:
        assert file["field"][:][-1, -1] == FIELD[-1, -1]


@script("PyTables: append 5,000 rows to an array")
def append_to_array() -> None:
    with tables.open_file("array.h5", "w") as file:
        array = file.create_earray("/", "log", tables.Float32Atom(), (0, 8))
        for _ in range(5000):
            array.append(FIELD[:1, :8])


@script("PyTables: write a table of a million rows with zlib")
def write_table() -> None:
    with tables.open_file("table.h5", "w") as file:
        file.create_table("/", "events", ROWS, filters=tables.Filters(1), expectedrows=len(ROWS))


@script("PyTables: query it")
def query_table() -> None:
    with tables.open_file("table.h5") as file:
        assert len(file.root.events.read_where("energy == 5")) == (ROWS["energy"] == 5).sum()


@script("PyTables: read 2,000 slices of it")
def slice_table() -> None:
    with tables.open_file("table.h5") as file:
        events = file.root.events
        for start, _ in CORNERS[:2000]:
            events[start * 400:start * 400 + 10]


@script("PyTables: create and read 1,000 arrays")
def small_arrays() -> None:
    with tables.open_file("arrays.h5", "w") as file:
        for i in range(1000):
            file.create_array("/", f"a{i}", FIELD[0, :16])
    with tables.open_file("arrays.h5") as file:
        assert all(len(array.read()) == 16 for array in file.root)


@script("PyTables: append and read 5,000 strings")
def tables_strings() -> None:
    with tables.open_file("lines.h5", "w") as file:
        lines = file.create_vlarray("/", "lines", tables.VLUnicodeAtom())
        for name in NAMES[:5000]:
            lines.append(name)
        assert lines.read()[-1] == NAMES[4999]


@script("pandas: store 200,000 rows with an index, and select")
def store_frame() -> None:
    with pd.HDFStore("frame.h5", "w") as store:
        store.append("events", pd.DataFrame(ROWS[:200_000]), data_columns=["energy"])
        assert len(store.select("events", "energy == 5")) == (ROWS["energy"][:200_000] == 5).sum()


def time_scripts(directory: str, only: str) -> None:
    os.chdir(directory)
    for label, work in SCRIPTS.items():
        if only in label:
            gc.collect()
            start = time.perf_counter()
            work()
            print(label, 1000 * (time.perf_counter() - start), flush=True)


def best_times(commands: list[list[str]], rounds: int) -> dict[str, list[float]]:
    """The commands take turns, each in a new directory."""
    best: dict[str, list[float]] = {}
    for column, command in list(enumerate(commands)) * rounds:
        with tempfile.TemporaryDirectory() as directory:
            for line in subprocess.check_output([*command, directory], text=True).splitlines():
                label, milliseconds = line.rsplit(maxsplit=1)
                row = best.setdefault(label, [float("inf")] * len(commands))
                row[column] = min(row[column], float(milliseconds))
    return best


def main() -> None:
    if sys.argv[1] == "--in":
        return time_scripts(directory=sys.argv[3], only=sys.argv[2])
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("slab5")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="")
    parser.add_argument("--program")
    options = parser.parse_args()
    command = [options.program] if options.program else [sys.executable, __file__, "--in", options.only]
    on_slab5 = [options.slab5, "run", "--", *command]
    unsynced = [] if options.program else [["env", "SLAB5_DURABILITY=kill", *on_slab5]]
    best = best_times([command, on_slab5, *unsynced], options.rounds)
    print("| Work | libhdf5 ms | slab5 ms | Ratio |" + " Without syncs |" * len(unsynced))
    print("| --- |" + " ---: |" * (3 + len(unsynced)))
    ratios = [[theirs / each for each in ours] for theirs, *ours in best.values()]
    for (label, times), row in zip(best.items(), ratios):
        print(f"| {label} | {times[0]:.1f} | {times[1]:.1f} |" + "".join(f" {ratio:.1f}x |" for ratio in row))
    means = map(statistics.geometric_mean, zip(*ratios))
    print("| **Geometric mean** | | |" + "".join(f" **{mean:.1f}x** |" for mean in means))


if __name__ == "__main__":
    main()
