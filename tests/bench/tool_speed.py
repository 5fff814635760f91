#!/usr/bin/env python3
"""Prints the times of slab5 dump, diff and repack beside those of h5dump, h5diff and h5repack, as Markdown.

usage: $HDF5_REFERENCE/bin/python tests/bench/tool_speed.py SLAB5 [COMMAND]...
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

RUNS = 3
TARGETS = {"dump": 8, "diff": 3, "repack": 3}
READINGS = {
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
# Without this h5repack 2.2.0 writes the v18 format, whatever it reads.
EARLIEST = "--low=0 --high=5"
# The input, h5repack's options and slab5's.
REPACKINGS = {
    "64 MiB, contiguous": ("plain.h5", EARLIEST, ""),
    "64 MiB deflated, unchanged": ("packed.h5", EARLIEST, ""),
    "64 MiB, shuffled and deflated": ("chunked.h5", f"{EARLIEST} -f SHUF -f GZIP=4",
                                      "--filter=shuffle --filter=deflate=4"),
    "64 MiB, inflated": ("packed.h5", f"{EARLIEST} -f NONE", "--filter=none"),
    "10,000 small datasets": ("small.h5", EARLIEST, ""),
    "The same, to the v18 format": ("small.h5", "", "--format=v18"),
}
PACKED = {"chunks": (256, 256), "shuffle": True, "compression": 1}


def make_image() -> np.ndarray:
    return np.random.default_rng(1).normal(size=(4096, 4096)).astype("f4").round(2)


def add_small_datasets(group: h5py.Group, count: int) -> None:
    for i in range(count):
        group.create_dataset(str(i), data=np.arange(8)).attrs["units"] = "m"


def make_reading_input(name: str, image: np.ndarray, shift: float) -> None:
    rng = np.random.default_rng(2)
    with h5py.File(name, "w") as file:
        file["float32"] = rng.normal(size=(1000, 500)).astype("f4")
        file["float64"] = rng.normal(size=(1000, 500)) * 1000
        file["uint16"] = rng.integers(0, 4096, (1000, 500), dtype="u2")
        file["table"] = np.array([(i, i / 7, b"row") for i in range(100000)], "i8,f4,S8")
        file["strings"] = np.array([f"label {i}" for i in range(100000)], h5py.string_dtype())
        add_small_datasets(file.create_group("small"), 3000)
        file["plain"] = image
        file["near"] = image[:1024] + shift
        file.create_dataset("packed", data=image[:2048], **PACKED)
        file.create_dataset("packed_near", data=image[:2048] + shift, **PACKED)


def make_repacking_inputs(image: np.ndarray) -> None:
    for name, options in ("plain.h5", {}), ("chunked.h5", {"chunks": PACKED["chunks"]}), ("packed.h5", PACKED):
        with h5py.File(name, "w") as file:
            file.create_dataset("d", data=image, **options)
    with h5py.File("small.h5", "w") as file:
        for i in range(10):
            add_small_datasets(file.create_group(str(i)), 1000)


def milliseconds(command: list[str], output: str = "") -> float:
    """The best of a few runs, before each of which `output` is removed."""
    times = []
    for _ in range(RUNS):
        if output:
            Path(output).unlink(missing_ok=True)
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(1000 * (time.perf_counter() - start))
    return min(times)


def libhdf5_tool(command: str) -> str:
    return str(Path(sys.executable).with_name(f"h5{command}"))


def comparison(command: str, theirs: float, ours: float) -> str:
    target = TARGETS[command]
    return f"{theirs:.0f} | {ours:.0f} | {theirs / ours:.1f}x{' (below)' * (theirs < target * ours)} | {target}x"


def print_readings(slab5: str, commands: list[str]) -> None:
    print("| Command | Input | libhdf5 ms | slab5 ms | Ratio | Target |\n| --- | --- | ---: | ---: | ---: | ---: |")
    for label, case in READINGS.items():
        command, *arguments = case.split()
        if command in commands:
            theirs = milliseconds([libhdf5_tool(command), *arguments])
            ours = milliseconds([slab5, command, *arguments])
            print(f"| `{command}` | {label} | {comparison(command, theirs, ours)} |", flush=True)
    print()


def print_repackings(slab5: str) -> None:
    print("| Input | h5repack ms | `--no-sync` ms | Ratio | Target | `cp` ms | Synced ms | `dd` ms | File size |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    for label, (name, their_options, our_options) in REPACKINGS.items():
        theirs = milliseconds([libhdf5_tool("repack"), *their_options.split(), name, "theirs.h5"], "theirs.h5")
        their_size = os.path.getsize("theirs.h5")
        os.remove("theirs.h5")
        repack = [slab5, "repack", *our_options.split(), name, "ours.h5"]
        ours = milliseconds([*repack, "--no-sync"], "ours.h5")
        synced = milliseconds(repack, "ours.h5")
        copied = milliseconds(["cp", "--reflink=never", "ours.h5", "copy.h5"], "copy.h5")
        stored = milliseconds("dd if=ours.h5 of=copy.h5 bs=1M conv=fdatasync status=none".split(), "copy.h5")
        print(f"| {label} | {comparison('repack', theirs, ours)} | {copied:.0f} | {synced:.0f} "
              f"| {stored:.0f} | {os.path.getsize('ours.h5') / their_size:.1%} |", flush=True)


def main() -> None:
    slab5 = str(Path(sys.argv[1]).resolve())
    commands = sys.argv[2:] or list(TARGETS)
    image = make_image()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        if {"dump", "diff"} & set(commands):
            make_reading_input("a.h5", image, 0)
            make_reading_input("b.h5", image, 0.01)
            print_readings(slab5, commands)
        if "repack" in commands:
            make_repacking_inputs(image)
            # So that the inputs do not go to the disk beside the outputs.
            os.sync()
            print_repackings(slab5)


if __name__ == "__main__":
    main()
