#!/usr/bin/env python3
"""Makes the files of the tool's tests with h5py, and records in h5dump.txt what h5dump 2.2.0 prints for them.

usage: $HDF5_REFERENCE/bin/python make_files.py
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

DUMP_CASES = [
    "values.h5",
    "-H -p -B storage.h5",
    "-p -m %.17g -d virtual storage.h5",
    "-e -d strings -d padded values.h5",
    "-r -d bytes values.h5",
    "-y -w 50 -d cube -d table values.h5",
    "-m %8.2f -w 60 -d floats values.h5",
    "-m %.9g -d floats values.h5",
    "-d cube -s 0,1,1 -S 1,2,3 -c 2,2,2 -k 1,1,2 -d 'floats[3;2;4]' values.h5",
    "links.h5",
    "-A -q creation_order -z descending links.h5",
    "-A 0 -g group -d again -t type -l soft -a 'group/a\\/b' links.h5",
    "-N units -N /group/data links.h5",
    "-n 1 links.h5",
    "references.h5",
    "-R -d regions references.h5",
]


def values(file: h5py.File) -> None:
    file["cube"] = (np.arange(2 * 4 * 24).reshape(2, 4, 24) * 11 - 99).astype(">i2")
    file["floats"] = [0, -0.0, np.nan, -np.inf, 1e-310, 1 / 3, 0.5, 100000.5, 100001.5, 999999.5, 1e6, 1e-4,
                      9.9999996e-5, 123456789, -2.5e-7, 1e22]
    file["half"] = np.array([0.1, 65504], "f2")
    file["extremes"] = np.array([(-2**63, 2**64 - 1)], "i8,>u8")
    file["strings"] = np.array(["", 'a "b"\\', "two\nlines", "é\x1b[31m"], h5py.string_dtype())
    file["padded"] = np.array([b"ab", b"a\0c\t"], "S5")
    file["bytes"] = np.frombuffer(b"a line of text, \x01 with a control character and enough words to wrap\n" * 2, "i1")
    file["colours"] = np.array([0, 1, 7], h5py.enum_dtype({"red": 0, "grün 'x'": 1}, basetype="u1"))
    file["opaque"] = np.array([b"\x01\xfe"], "V2")
    file["table"] = np.zeros(2, [("grid", "i1", (2, 2)), ("pairs", [("row", "u1", (2,)), ("x", "f4")], (2,))])
    file["ragged"] = np.array([np.arange(n, dtype="i4") for n in (0, 1, 3)], h5py.vlen_dtype("i4"))
    file["null"] = h5py.Empty("f4")
    file["empty"] = np.zeros((0, 3))
    file.attrs["title"] = "Température"
    file.attrs["calibration"] = np.array([(0.1, True)], [("gain", "f8"), ("valid", "?")])


def storage(file: h5py.File) -> None:
    file.create_dataset("packed", (100,), "i4", maxshape=(None,), chunks=(10,), shuffle=True, compression=6,
                        fillvalue=-1)
    file.create_dataset("checked", data=np.arange(4), fletcher32=True)
    file.create_dataset("raw", (4,), "u1", external=[("raw.bin", 1, 4)])
    for name, source in ("virtual", "."), ("incomplete", "absent.h5"):
        layout = h5py.VirtualLayout((2, 4), "i8")
        layout[1] = h5py.VirtualSource(source, "checked", (4,))
        file.create_virtual_dataset(name, layout, fillvalue=9)


def links(file: h5py.File) -> None:
    group = file.create_group("group", track_order=True)
    group["z"] = 1
    group["data"] = [1, 2]
    group["data"].attrs["units"] = "m"
    group["top"] = file
    group.attrs["a/b"] = 1
    file["again"] = group["data"]
    file["soft"] = h5py.SoftLink("/group/data")
    file["external"] = h5py.ExternalLink("values.h5", "/half")
    file["dangling"] = h5py.ExternalLink("absent.h5", "/")
    for name in "type", "unnamed":
        file[name] = np.dtype("i2")
        file.create_dataset(f"of_{name}", (), file[name])
    del file["unnamed"]
    file["red\x1b[31m\nname"] = 0


def references(file: h5py.File) -> None:
    grid = file.create_dataset("grid", data=np.arange(40).reshape(4, 10))
    file.create_dataset("objects", data=[grid.ref, file.ref, h5py.Reference()], dtype=h5py.ref_dtype)
    regions = [grid.regionref[1:3, 2:5], grid.regionref[grid[()] % 3 == 0], grid.regionref[::2, ::3],
               grid.regionref[...]]
    file.create_dataset("regions", data=regions, dtype=h5py.regionref_dtype)


def troubled(file: h5py.File) -> None:
    """The tests damage the chunk of /b."""
    file["a"] = 1
    file.create_dataset("b", data=np.frombuffer(b"to be damaged", "u1"), fletcher32=True)
    file["c"] = 3
    loop = file.create_dataset("loop", (1,), h5py.ref_dtype)
    loop[0] = loop.ref
    target = file["a"]
    for step in range(16):
        target = file.create_dataset(f"doubling/{step}", data=[target.ref, target.ref], dtype=h5py.ref_dtype)


def compared(file: h5py.File, changed: bool) -> None:
    file["same/wider"] = np.array([1, -2], ">i8" if changed else "i1")
    file["same/text"] = np.array([b"ab"], "S9" if changed else "S2")
    file["same/nan"] = [np.nan, -0.0 if changed else 0.0]
    file["same/loop"] = file["same"]
    file["numbers"] = [[100.0, 101.0], [0.5, 110.0]] if changed else [[100.0, 100.0], [0.0, 100.0]]
    file["huge"] = np.uint64(2**64 - 1 - changed)
    file["rows"] = np.array([("x", 1), ("y" if changed else "z", 2)], [("name", h5py.string_dtype()), ("n", "i4")])
    file["reshaped"] = np.zeros(3 if changed else 2)
    file.create_group("noted").attrs["version"] = int(changed)
    file["link"] = h5py.SoftLink("/rows" if changed else "/huge")
    file.create_group("grown/new" if changed else "grown")
    file["pointer"] = file["same/text" if changed else "same/nan"].ref
    file["same/pointer"] = file["same/wider"].ref
    file["to_numbers"] = file["numbers"].ref


def main() -> None:
    os.chdir(Path(__file__).parent)
    for make in values, storage, links, references, troubled:
        with h5py.File(f"{make.__name__}.h5", "w", libver="v108") as file:
            make(file)
    for name in "before", "after":
        with h5py.File(f"{name}.h5", "w", libver="v108") as file:
            compared(file, name == "after")
    h5dump = str(Path(sys.executable).with_name("h5dump"))
    with open("h5dump.txt", "wb") as record:
        for case in DUMP_CASES:
            record.write(f"$ {case}\n".encode() + subprocess.check_output([h5dump, *shlex.split(case)]))


if __name__ == "__main__":
    main()
