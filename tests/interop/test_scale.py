"""A million objects are written in bounded memory, and one of them is found by reading little."""

import os

from support import BOTH, NEW, InteropTest, helper, run, slab5

OBJECTS = int(os.environ.get("SLAB5_OBJECTS", 1_000_000))
# A process of its own, since the peak that a child reports is at least its parent's size at the fork.
PEAK_KIB = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], {}), 0)[2].ru_maxrss)"


class ScaleTest(InteropTest):
    def test_many_objects(self):
        path = self.directory / "many.h5"
        for file_format in ("earliest", "v18"):
            with self.subTest(format=file_format):
                command = [NEW.interpreter, "-S", "-c", PEAK_KIB, helper("many_objects"), path, file_format]
                bytes_read, peak = map(int, run(*command, OBJECTS).split())
                self.assertLess(peak, 24 << 10, "the limit is 8 MiB, and the program takes some too")
                self.assertLess(bytes_read, 256 << 10)
                slab5("check", path)
                for library in BOTH:
                    library.python("""
                        group, count = h5py.File(sys.argv[1])["group"], int(sys.argv[2])
                        assert len(group) == count
                        assert all(group[f"data {number}"][()] == number for number in range(0, count, 997))
                        """, path, OBJECTS)
