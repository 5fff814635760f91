#!/usr/bin/env python3
"""Tests `slab5 run` on a Python that loads libhdf5 by name, as its extension modules do.

usage: check_run.py SLAB5
"""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = sys.argv.pop(1)
PRINT_VERSIONS = """
import ctypes, sys
for name in sys.argv[1:]:
    major = ctypes.c_uint()
    ctypes.CDLL(name).H5get_libversion(ctypes.byref(major), None, None)
    print(major.value, flush=True)
"""
PRINT_MAPPINGS = """
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  if (dlopen("libhdf5.so.320", RTLD_NOW) == NULL) return 1;
  FILE* const maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) putchar(c);
  return 0;
}
"""


def run(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([TOOL, "run", "--", *words], capture_output=True, text=True)


def load(*names: str) -> subprocess.CompletedProcess[str]:
    return run(sys.executable, "-c", PRINT_VERSIONS, *names)


class RunTest(unittest.TestCase):
    def test_gives_the_abi_that_is_asked_for(self) -> None:
        self.assertEqual(load("libhdf5_hl.so.320", "/elsewhere/libhdf5.so.320.2.0").stdout, "2\n2\n")
        self.assertEqual(load("libhdf5_serial_hl.so.310", "libhdf5-1a2b3c4d.so.310.5.1").stdout, "1\n1\n")

    def test_refuses_another_abi_and_a_mix(self) -> None:
        for names in (["libhdf5_serial.so.103"], ["libhdf5_mpich.so.310"], ["libhdf5.so.320", "libhdf5.so.310"]):
            done = load(*names)
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"slab5: cannot stand in for {names[-1]}", done.stderr)

    def test_takes_what_it_needs_from_the_rpath_of_the_program(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name).resolve()
            system_copy = subprocess.check_output(["cc", "-print-file-name=libm.so.6"], text=True).strip()
            own_copy, program = shutil.copy(system_copy, directory), str(directory / "program")
            subprocess.run(["cc", "-xc", "-", "-o", program, "-ldl", f"-Wl,--disable-new-dtags,-rpath,{directory}"],
                           input=PRINT_MAPPINGS, text=True, check=True)
            self.assertIn(own_copy, run(program).stdout)

    def test_exit_status(self) -> None:
        self.assertEqual(run("sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(run("/no/such/program").returncode, 127)


if __name__ == "__main__":
    unittest.main()
