"""Removals and copies in libhdf5's files of many objects, where slab5 does not count the links at once."""

import h5py
import numpy as np
from editor import Editor, dataset
from libhdf5 import call
from support import BOTH, InteropTest, slab5

FORMATS = ("earliest", "v18", "v110")


class LargeFileTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.editor = Editor()
        self.addCleanup(self.editor.stop)

    def files(self, fill):
        """A file in each format, with what `fill` makes, and many objects after it."""
        for file_format in FORMATS:
            path = self.directory / f"{file_format}.h5"
            with h5py.File(path, "w", libver=(file_format.replace("v18", "v108"), "v110")) as file:
                fill(file)
                for number in range(400):
                    file[f"many/{number}"] = [number]
            yield path, file_format

    def assert_sound(self, path):
        self.assertNotIn("counts", slab5("check", path))
        for library in BOTH:
            library.tool("h5dump", "-H", path)

    def test_an_uncounted_name_stays_good_for_libhdf5(self):
        def fill(file):
            file.create_dataset("group/data", data=range(50000), chunks=(1000,)).attrs["unit"] = "m"
            file["other"] = file["group"]
            call("H5Odecr_refcount", file["group"])

        for path, file_format in self.files(fill):
            self.editor.edit(path, "edit", file_format, [("remove", "group"), ("remove", "many/7")])
            self.assert_sound(path)
            self.editor.edit(path, "edit", file_format, [("remove", "many/8"), dataset("new"), ("group", "more", 0)])
            self.assert_sound(path)
            for library in BOTH:
                copy = self.directory / "copy.h5"
                copy.write_bytes(path.read_bytes())
                library.python("""
                    with h5py.File(sys.argv[1], "r+") as file:
                        assert file["other/data"][:].tolist() == list(range(50000)) and len(file["many"]) == 398
                        del file["other"]
                    """, copy)
                self.assert_sound(copy)

    def test_replacing_objects_again_and_again_stops_growing_the_file(self):
        def fill(file):
            file["source"] = range(500)

        for path, file_format in self.files(fill):
            sizes = []
            for turn in range(60):
                name, flush = f"many/{turn % 5}", [("flush",)] * (turn % 2)
                self.editor.edit(path, "edit", file_format, [("remove", name), *flush, ("copy", name, "source")])
                self.editor.edit(path, "edit", file_format, [("copy", "many/last", "source")])
                self.editor.edit(path, "edit", file_format, [("remove", "many/last")])
                sizes.append(path.stat().st_size)
            self.assertLessEqual(max(sizes[30:]), max(sizes[:30]), file_format)
            self.assert_sound(path)

    def test_copies_of_small_datasets_are_like_them(self):
        def fill(file):
            compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            compact.set_layout(h5py.h5d.COMPACT)
            file.create_dataset("set/compact", data=[1, 2, 3], dcpl=compact)
            file.create_dataset("set/unwritten", (5,), "f4", fillvalue=7)
            file.create_dataset("set/timed", data=[1.5], track_times=True)
            file["set/empty"] = np.zeros((0, 3))
            file["set/table"] = np.array([(1, b"ab")], "i4, S2")
            file["set/again"] = file["set/table"]
            for number, member in enumerate(file["set"].values()):
                member.attrs.update({f"note{note}": [note] * 9 for note in range(2 * number)})

        def facts(member):
            info = h5py.h5g.get_objinfo(member.id)
            return (member.id.get_create_plist().get_layout(), member.id.get_storage_size(), info.nlink, info.mtime,
                    member.dtype, member[()].tolist(), {name: value.tolist() for name, value in member.attrs.items()})

        for path, file_format in self.files(fill):
            with h5py.File(path) as file:
                expected = [facts(member) for member in file["set"].values()]
            calls = [("copy", "copy", "set"), ("remove", "set"), ("copy", "more", "many")]
            self.editor.edit(path, "edit", file_format, calls)
            self.assert_sound(path)
            with h5py.File(path) as file:
                self.assertEqual([facts(member) for member in file["copy"].values()], expected)
