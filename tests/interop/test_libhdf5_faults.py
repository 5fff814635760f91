"""Faults of libhdf5 that slab5 must not lead it into, or follow it into."""

import random

import h5py

from editor import Editor, dataset
from support import BOTH, InteropTest, slab5

SHORTEST = 512
# Opens neighbours first, which leaves their old elements in the metadata accumulator, and then changes them.
OVERWRITE = """
    with h5py.File(sys.argv[1], "r+") as file:
        names = sorted(file, key=int)
        for last in range(10, len(names), 10):
            file[names[last]].attrs.modify("a", 5)
            file.flush()
            for dataset in [file[name] for name in reversed(names[last - 9:last])]:
                dataset[...] = 2
                dataset.attrs.modify("a", 2)
    with h5py.File(sys.argv[1], "r") as file:
        print([name for name in file if (file[name][...] != 2).any() and file[name].attrs["a"] == 2])
"""


def small_dataset(name, length, chunks=()):
    path = f"/{name}"
    return [dataset(path, [length], chunks=chunks), ("write", path, [0], [length], [1], [1] * length),
            ("set", path, "a", "f8", (), [1])]


class ScriptedTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "file.h5"
        self.editor = Editor()
        self.addCleanup(self.editor.stop)

    def edit(self, mode, file_format, calls):
        self.editor.edit(self.path, mode, file_format, calls)


class RawZonesTest(ScriptedTest):
    """libhdf5 undoes its own writes to elements that lie closely between two pieces of metadata, so none may."""

    def short_stretches(self):
        """Those with elements in them, from the end of some metadata to the start of the next."""
        found, start, has_elements = [], 0, False
        for line in slab5("inspect", self.path).splitlines()[1:]:
            address, size = map(int, line.split()[:2])
            if "raw data" in line or "chunk of" in line:
                has_elements = True
                continue
            if has_elements and address - start < SHORTEST:
                found.append((start, address))
            start, has_elements = address + size, False
        return found

    def test_libhdf5_keeps_what_it_writes(self):
        for library in BOTH:
            for count in (11, 2500):
                with self.subTest(version=library.version, count=count):
                    self.path.unlink(missing_ok=True)
                    self.edit("create", "v18", [call for name in range(count) for call in small_dataset(name, 5)])
                    self.assertEqual(library.python(OVERWRITE, self.path), "[]\n")

    def test_no_edit_leaves_a_short_stretch(self):
        for seed in range(6):
            choice = random.Random(seed)
            file_format = ("earliest", "v18", "v110")[seed % 3]
            names = set()
            self.path.unlink(missing_ok=True)
            for session in range(25):
                calls = []
                for _ in range(choice.choice([1, 3, 60])):
                    name = choice.randrange(80)
                    length = choice.choice([1, 5, 30, 70, 300])
                    chunks = choice.choice([(), (), [length // 3 + 1]])
                    calls += [("remove", f"/{name}")] if name in names else small_dataset(name, length, chunks)
                    calls += [("flush",)] * (choice.random() < 0.1)
                    names ^= {name}
                self.edit("edit" if session else "create", file_format, calls)
                self.assertEqual(self.short_stretches(), [], f"seed {seed}, session {session}")
            slab5("check", self.path)


class FreedSingleChunkTest(ScriptedTest):
    """libhdf5 frees the one chunk of a dataset that shrinks to nothing, and keeps its address."""

    def test_the_address_is_forgotten(self):
        regrow = [("resize", "/d", [400])]
        refill = regrow + [("write", "/d", [0], [1], [1], [9])]
        for calls, first in ((regrow, 0), (refill, 9), ([("remove", "/d")] + small_dataset("d", 400), 1)):
            with self.subTest(first=first):
                with h5py.File(self.path, "w", libver="v110") as file:
                    file.create_dataset("d", data=[7.0] * 400, chunks=400)
                with h5py.File(self.path, "r+") as file:
                    file["d"].resize([0])
                    file["other"] = [3.0] * 400
                self.edit("edit", "v110", calls)
                slab5("check", self.path)
                with h5py.File(self.path) as file:
                    self.assertEqual(list(file["d"][:2]), [first, first % 9])
                    self.assertEqual(list(file["other"]), [3] * 400)
