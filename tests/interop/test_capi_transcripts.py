"""The programs in tests/capi/transcripts print the same on slab5 as on libhdf5, with either's headers."""

import unittest

from support import BUILD, EMULATOR, NEW, ROOT, InteropTest, run

LIBRARIES = BUILD / "capi"


def results(lines: list[str]) -> list[str]:
    """Without the text of each call, in which a header's macros may have been expanded."""
    return [line.rpartition(" = ")[2] for line in lines]


@unittest.skipIf(EMULATOR or not (LIBRARIES / "libhdf5.so.320").exists(), "needs the C API, built for this machine")
class Transcripts(InteropTest):
    maxDiff = 4000

    def test_each_is_that_of_libhdf5(self) -> None:
        reference = NEW.prefix / "lib"
        for source in sorted((ROOT / "tests/capi/transcripts").glob("*.c")):
            with self.subTest(source.stem):
                program = self.directory / source.stem
                run("cc", "-std=c99", "-Wall", "-Werror", f"-I{NEW.prefix}/include", source, "-o", program,
                    f"-L{reference}", f"-Wl,-rpath-link,{reference}", "-lhdf5_hl", "-lhdf5")
                expected = run("env", f"LD_LIBRARY_PATH={reference}", program, cwd=self.directory).splitlines()
                self.assertGreater(len(expected), 10)
                found = run("env", f"LD_LIBRARY_PATH={LIBRARIES}", program, cwd=self.directory).splitlines()
                self.assertEqual(found, expected)
                run("cc", "-std=c99", "-Wall", "-Werror", f"-I{ROOT}/capi/include", source, "-o", program,
                    f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lhdf5_hl", "-lhdf5")
                self.assertEqual(results(run(program, cwd=self.directory).splitlines()), results(expected))
