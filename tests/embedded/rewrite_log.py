"""Stores the logger's records in the ways of other writers, each as NAME/log.h5, and prints the names."""
import pathlib
from typing import Any

import h5py

FILTERED: dict[str, Any] = dict(chunks=(500,), shuffle=True, fletcher32=True)
WAYS: dict[str, tuple[str, dict[str, Any]]] = {
    "contiguous": ("earliest", {}),
    "btree": ("earliest", FILTERED),
    "fixed-array": ("latest", FILTERED),
    "extensible-array": ("latest", dict(chunks=(100,), maxshape=(None,))),
}

with h5py.File("log.h5") as source:
    records = source["log"][...]
for name, (libver, options) in WAYS.items():
    pathlib.Path(name).mkdir(exist_ok=True)
    with h5py.File(f"{name}/log.h5", "w", libver=libver) as file:
        # Enough links for a dense group, or for a symbol table of several nodes.
        for index in range(100):
            file.create_group(f"group{index}")
        file.create_dataset("log", data=records.astype(records.dtype.newbyteorder(">")), **options)
    print(name)
