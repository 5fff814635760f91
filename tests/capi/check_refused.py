#!/usr/bin/env python3
"""Holds the table of refused calls, docs/c-api.md, the headers and a library's symbols to each other.

usage: check_refused.py SOURCE_ROOT LIBRARY
"""
import ctypes
import fnmatch
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator


def error_of(library: ctypes.CDLL) -> str:
    libc = ctypes.CDLL(None)
    libc.fmemopen.restype = ctypes.c_void_p
    text = ctypes.create_string_buffer(4096)
    stream = ctypes.c_void_p(libc.fmemopen(text, ctypes.c_size_t(len(text)), b"w"))
    library.H5Eprint1(stream)
    libc.fclose(stream)
    return text.value.decode()


def documented(manual: str, heading: str, exported: list[str]) -> set[str]:
    """The calls that a section names. A name with * stands for all the exported ones that it matches."""
    names = re.findall(r"`(H5[\w*]+)`", manual.split(f"## {heading}\n")[1].split("\n## ")[0])
    return {call for name in names for call in fnmatch.filter(exported, name) or [name]}


def problems(root: Path, path: str) -> Iterator[str]:
    table = "".join(file.read_text() for file in (root / "capi/refused").rglob("*.inc"))
    rows = re.findall(r"(?m)^SLAB5_(\w+)\((H5\w+)(?:, (-?\d))?", table)
    listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    kinds = {line.split()[-1]: line.split()[-2] for line in listing.splitlines()}
    headers = "".join(file.read_text() for file in (root / "capi/include").glob("*.h")
                      if file.name not in ("H5PLextern.h", "H5FDmpio.h"))
    # The names that only 1.14 has are declared as well.
    only_310 = set(re.findall(r"(H5\w+)\(", (root / "capi/abi/abi_310.cpp").read_text())) if "320" in path else set()

    yield from (f"{name} is exported" for name in kinds if not name.startswith("H5"))
    wanted = set(re.findall(r"(?m)^H5_DLL [\w *]+ (H5\w+)\(", headers)) - only_310 | {name for _, name, _ in rows}
    yield from (f"{name} is not defined" for name in sorted(wanted - set(kinds)))

    library = ctypes.CDLL(path)
    library.H5Eset_auto1(None, None)
    for name, failure in ((name, failure) for kind, name, failure in rows if kind != "IGNORED" and name in kinds):
        if kinds[name] != "W":
            yield f"{name} is written, and still in the table"
        elif getattr(library, name)() != int(failure) or f"slab5 does not support {name}:" not in error_of(library):
            yield f"{name} does not fail with an error that names it"

    manual = (root / "docs/c-api.md").read_text()
    for kind, heading in (("REFUSED", "Calls that are refused"), ("IGNORED", "Hints that are ignored")):
        listed = {name for row_kind, name, _ in rows if row_kind == kind}
        for name in listed ^ documented(manual, heading, list(kinds)):
            yield f"the table and '{heading}' disagree on {name}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]), str(Path(sys.argv[2]).absolute()))) or 0)
