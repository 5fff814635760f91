"""What the interop tests share: slab5's programs, both libhdf5 versions, and a directory for each test.

SLAB5_BUILD names the build directory (by default build/). HDF5_REFERENCE names a prefix with libhdf5 2.2.0, its
tools, h5py and hdf5plugin; the tests run on that prefix's Python, and so import h5py for that version:

    $HDF5_REFERENCE/bin/python -m unittest discover -s tests/interop [-p test_filters.py]

For a cross build, MESON_EXE_WRAPPER names the emulator.
"""

import os
import shlex
import subprocess
import tempfile
import textwrap
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SLAB5_BUILD", ROOT / "build")).resolve()
TESTDATA = ROOT / "testdata"
TOOL = BUILD / "tools" / "slab5"
EMULATOR = shlex.split(os.environ.get("MESON_EXE_WRAPPER", ""))


def command_line(program: object, *arguments: object) -> list[str]:
    is_ours = isinstance(program, Path) and program.is_relative_to(BUILD)
    return [*(EMULATOR if is_ours else []), *map(str, (program, *arguments))]


def run(*command: object, status: Optional[int] = 0, stdin: Optional[str] = None, cwd: Optional[Path] = None) -> str:
    """Returns a command's output. It must exit with `status`; unless that is 0 its errors are returned too."""
    words = command_line(*command)
    done = subprocess.run(words, input=stdin, cwd=cwd, capture_output=True, text=True, errors="replace", timeout=600)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout if status == 0 else done.stdout + done.stderr


def slab5(*arguments: object, status: Optional[int] = 0) -> str:
    return run(TOOL, *arguments, status=status)


def helper(name: str) -> Path:
    """A program that tests/interop/meson.build lists."""
    return BUILD / "tests" / "interop" / name


def example(name: str) -> Path:
    """A program of docs/examples."""
    return BUILD / "docs" / "examples" / name


def nexus_python() -> Path:
    """That of NEXUS_REFERENCE, a prefix with nexusformat, pandas and Pillow. By default micromamba makes one, once."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    prefix = Path(os.environ.get("NEXUS_REFERENCE", cache / "nexus-reference"))
    if not (prefix / "bin" / "nxcheck").exists() and "NEXUS_REFERENCE" not in os.environ:
        run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "python=3.11",
            "nexusformat=2.0.0", "pandas", "pillow")
    return prefix / "bin" / "python"


@dataclass(frozen=True)
class Libhdf5:
    version: str
    prefix: Path

    @property
    def interpreter(self) -> Path:
        return self.prefix / "bin" / "python3"

    def tool(self, name: str, *arguments: object, status: Optional[int] = 0) -> str:
        """Runs h5dump, h5diff, h5repack and so on."""
        return run(self.prefix / "bin" / name, *arguments, status=status)

    def python(self, script: str, *arguments: object) -> str:
        """Runs a script that finds h5py, np and sys imported, and its arguments in sys.argv[1:]."""
        return run(self.interpreter, "-", *arguments, stdin="import sys, h5py, numpy as np\n" + textwrap.dedent(script))


NEW = Libhdf5("2.2.0", Path(os.environ["HDF5_REFERENCE"]))
OLD = Libhdf5("1.10.8", Path("/usr"))
BOTH = (NEW, OLD)


class InteropTest(unittest.TestCase):
    """A test with an empty `directory` of its own."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="slab5-")
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def assert_same_items(self, expected: Sequence[Any], found: Sequence[Any]) -> None:
        """Shows only the first difference, since assertEqual takes minutes to explain long lists."""
        differences = (at for at, pair in enumerate(zip(expected, found)) if pair[0] != pair[1])
        first = next(differences, min(len(expected), len(found)))
        window = slice(max(0, first - 10), first + 10)
        self.assertEqual(expected[window], found[window])
