#!/usr/bin/env python3
"""Clients of libhdf5 1.14 write a file and read it under `slab5 run`, and exchange files with libhdf5 both ways.

usage: check.py SLAB5 PREFIX [UNITTEST_ARGUMENT...]

PREFIX comes from: micromamba create -p PREFIX -c conda-forge hdf5=1.14 r-hdf5r libmatio octave
"""
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(sys.argv.pop(1)).resolve()
PREFIX = Path(sys.argv.pop(1)).resolve()
HERE = Path(__file__).resolve().parent
# With every symbol bound at the start, one that is missing fails even if these programs do not call it.
ENVIRONMENT = os.environ | {"PATH": f"{PREFIX}/bin:{os.defpath}", "OCTAVE_HOME": str(PREFIX), "LC_ALL": "C.UTF-8",
                            "LD_BIND_NOW": "1", "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "loaded"}


class Clients(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compiled(self, compiler: object, source: str, *libraries: str) -> Path:
        program = self.directory / "program"
        subprocess.run([str(compiler), HERE / source, "-o", program, f"-I{PREFIX}/include", f"-L{PREFIX}/lib",
                        f"-Wl,-rpath,{PREFIX}/lib", *libraries], check=True)
        return program

    def step(self, on_slab5: bool, *command: object) -> None:
        words = [TOOL, "run", "--", *command] if on_slab5 else command
        done = subprocess.run(list(map(str, words)), cwd=self.directory, env=ENVIRONMENT, capture_output=True,
                              text=True)
        loaded = set()
        for log in self.directory.glob("loaded.*"):
            loaded |= set(re.findall(r"calling init: (.*)/libhdf5\.so\.310", log.read_text()))
            log.unlink()
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual({Path(place).resolve() != PREFIX / "lib" for place in loaded}, {on_slab5})

    def exchange(self, *command: object, extends: bool = False) -> None:
        """`command` takes a step and a file, and fails if it does not read what the other steps write."""
        for writer, extender in [(True, True), (False, extends)] + [(True, False)] * extends:
            with self.subTest(slab5_writes=writer, slab5_extends=extender):
                self.step(writer, *command, "write", "file.h5")
                if extends:
                    self.step(extender, *command, "extend", "file.h5")
                for reader in (True, False):
                    self.step(reader, *command, "read", "file.h5")
                subprocess.run([TOOL, "check", self.directory / "file.h5"], check=True, stdout=subprocess.DEVNULL)

    def test_hdf5r(self) -> None:
        self.exchange("Rscript", HERE / "hdf5r.R", extends=True)

    def test_matio(self) -> None:
        self.exchange(self.compiled("cc", "matio.c", "-lmatio"), extends=True)

    def test_octave(self) -> None:
        self.exchange("octave-cli", "--norc", "--no-history", HERE / "octave.m")

    def test_cpp_wrapper(self) -> None:
        self.exchange(self.compiled("c++", "wrapper.cpp", "-lhdf5_cpp", "-lhdf5"))

    def test_fortran_wrapper(self) -> None:
        # R's package brings it.
        compiler = next(PREFIX.glob("bin/*-gfortran"))
        self.exchange(self.compiled(compiler, "wrapper.f90", "-lhdf5hl_fortran", "-lhdf5_fortran"))


if __name__ == "__main__":
    unittest.main()
