#!/usr/bin/env python3
"""Checks that every #include points down the order of layers, and that no two directories include each other."""
import functools
import pathlib
import re
import sys
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[2]
# From the bottom up. A layer is a directory with those below it.
LAYERS = [
    "format/include", "format/base", "format/value", "format/btree", "format/heap", "format/header", "format/index",
    "format/superblock", "lib/thread", "lib/driver", "lib/io", "lib/filter", "lib/storage", "lib/convert", "lib/select",
    "lib/dataset", "lib/file", "lib/object", "lib/copy", "lib/inspect", "mpi",
]
PUBLIC_DIRECTORIES = ["format/include", "lib/include", "mpi/include"]
# The layer that implements a public header of lib. One that only defines types belongs to the highest that it includes.
IMPLEMENTED_BY = {
    "driver.hpp": "lib/driver", "drivers.hpp": "lib/driver", "codec.hpp": "lib/filter", "elements.hpp": "lib/convert",
    "object.hpp": "lib/object", "copy.hpp": "lib/copy", "inspect.hpp": "lib/inspect",
}
# These include their own headers and the public ones, and nothing else of the tree.
CLIENTS = ["remote", "tools", "capi"]
# The directories within these may include each other. Those of capi follow libhdf5's interfaces, which do.
SINGLE_LAYERS = ["capi"]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def lies_in(path: pathlib.Path, directories: list[str]) -> str | None:
    return next((directory for directory in directories if path.is_relative_to(directory)), None)


@functools.cache
def includes_of(source: pathlib.Path) -> list[pathlib.Path]:
    """The files of the tree that `source` includes. All paths are relative to the root."""
    found = []
    for name in INCLUDE.findall((ROOT / source).read_text(encoding="utf-8")):
        candidates = [ROOT / directory / name for directory in [str(source.parent), ".", *PUBLIC_DIRECTORIES]]
        found += [path.resolve().relative_to(ROOT) for path in candidates if path.is_file()][:1]
    return found


@functools.cache
def height_of(path: pathlib.Path) -> int:
    """The index in LAYERS of a library file's layer."""
    if path.is_relative_to("lib/include"):
        if path.name in IMPLEMENTED_BY:
            return LAYERS.index(IMPLEMENTED_BY[path.name])
        return max([LAYERS.index("lib/thread"), *map(height_of, includes_of(path))])
    layer = lies_in(path, LAYERS)
    if layer is None:
        sys.exit(f"{path} is in no layer: add its directory to LAYERS")
    return LAYERS.index(layer)


def fault_of(source: pathlib.Path, header: pathlib.Path) -> str | None:
    is_public = lies_in(header, PUBLIC_DIRECTORIES) is not None
    if client := lies_in(source, CLIENTS):
        return None if is_public or header.is_relative_to(client) else "which is not public"
    if not is_public and (lies_in(source, PUBLIC_DIRECTORIES) or lies_in(header, CLIENTS)):
        return "which is not public"
    return f"which belongs to {LAYERS[height_of(header)]}" if height_of(header) > height_of(source) else None


def faults() -> Iterator[str]:
    sources = sorted(path.relative_to(ROOT) for top in ["format", "lib", "mpi", *CLIENTS]
                     for path in (ROOT / top).rglob("*") if path.suffix in {".cpp", ".hpp", ".c", ".h"})
    between_directories = {}
    for source in sources:
        for header in includes_of(source):
            if fault := fault_of(source, header):
                yield f"{source} includes {header}, {fault}"
            elif not lies_in(source, PUBLIC_DIRECTORIES + SINGLE_LAYERS):
                between_directories[source.parent, header.parent] = f"{source} includes {header}"
    for (one, other), example in between_directories.items():
        if one < other and (other, one) in between_directories:
            yield f"{one} and {other} include each other: {example}, and {between_directories[other, one]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
