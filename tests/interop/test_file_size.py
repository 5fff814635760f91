"""The same calls make a file that is at most 3% larger than libhdf5's, whatever the numbers of its parts."""

import random

from editor import Editor, dataset
from support import NEW, InteropTest, slab5

COUNTS = (1, 3, 4, 5, 8, 9, 12, 30, 100, 600)
ITEMS = 600
# A file does not end within this many bytes of small elements; see test_libhdf5_faults.py.
LAST_ZONE = 511


def filled(path):
    return [dataset(path), ("write", path, [0], [4], [1], [1, 2, 3, 4])]


def group(path):
    return [("group", path, False)]


def attributes(path, count, element="f8"):
    return [("set", path, f"item{number}", element, (), [7]) for number in range(count)]


def parents(count):
    return [f"/parent{number}" for number in range(ITEMS // count)]


def shuffled(count):
    return random.Random(count).sample(range(count), count)


class FileSizeTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.editors = [Editor(), Editor(NEW)]
        for editor in self.editors:
            self.addCleanup(editor.stop)

    def size_after(self, editor, file_format, calls):
        path = self.directory / f"{editor.name}.h5"
        path.unlink(missing_ok=True)
        editor.edit(path, "create", file_format, calls)
        return path.stat().st_size

    def compare(self, calls, formats=("earliest", "v18"), **case):
        for file_format in formats:
            with self.subTest(format=file_format, **case):
                ours, theirs = (self.size_after(editor, file_format, calls) for editor in self.editors)
                slab5("check", self.directory / "slab5.h5")
                self.assertLessEqual((ours - LAST_ZONE) / theirs, 1.03)

    def test_attributes(self):
        for count in COUNTS:
            for make, element in ((group, "f8"), (filled, "f8"), (group, "text")):
                calls = [call for path in parents(count) for call in make(path) + attributes(path, count, element)]
                self.compare(calls, count=count, on=make.__name__, element=element)

    def test_attributes_that_come_after_all_objects(self):
        for count in COUNTS:
            calls = [call for path in parents(count) for call in group(path)]
            self.compare(calls + [call for path in parents(count) for call in attributes(path, count)], count=count)

    def test_attributes_that_come_in_turns(self):
        for run, rounds, length in ((8, 17, 100), (7, 50, 50), (17, 5, 20), (21, 24, 1)):
            paths = parents(60)
            calls = [call for path in paths for call in group(path)]
            calls += [("set", path, f"item{turn}.{at}", "f8", [length], list(range(length)))
                      for turn in range(rounds) for path in paths for at in range(run)]
            self.compare(calls, ["v18"], run=run, rounds=rounds, length=length)

    def test_links(self):
        def soft(path):
            return [("soft", path, "/x")]

        for count in COUNTS:
            for make in (soft, group, filled):
                members = {path: [call for at in range(count) for call in make(f"{path}/item{at}")]
                           for path in parents(count)}
                self.compare([call for path in members for call in group(path) + members[path]],
                             count=count, to=make.__name__)

    def test_chunks(self):
        for count in (10, 100, 3000):
            for maximum in ((), (-1, 4), (-1, -1)):
                for order in (range, shuffled):
                    calls = [dataset("/d", (count, 4), maximum, (1, 4))]
                    calls += [("write", "/d", [row, 0], [1, 4], [1, 1], [1, 2, 3, 4]) for row in order(count)]
                    self.compare(calls, ("v18", "v110"), count=count, maximum=maximum, order=order.__name__)
