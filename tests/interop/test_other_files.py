"""Virtual datasets, external storage, dimension scales and stored selections, both ways with libhdf5."""

import h5py
import numpy as np
from h5py import h5s
from support import BOTH, NEW, InteropTest, example, run, slab5

FORMATS = ("earliest", "v18", "v110", "latest")
ENDLESS = h5s.UNLIMITED


def space(shape, *slabs):
    """A dataspace with the union of hyperslabs, each a start, count, stride and block."""
    result = h5s.create_simple(shape, (ENDLESS,) * len(shape))
    for index, slab in enumerate(slabs):
        result.select_hyperslab(*slab, op=h5s.SELECT_OR if index else h5s.SELECT_SET)
    return result


def add_virtual(file, name, shape, mappings):
    options = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    options.set_fill_value(np.array(-1, "i4"))
    for shown, source_file, source_dataset, taken in mappings:
        options.set_virtual(space(shape, *shown), source_file.encode(), source_dataset.encode(), taken)
    h5py.h5d.create(file.id, name.encode(), h5py.h5t.STD_I32LE, space(shape), dcpl=options)


def dump(library, path, *options):
    return library.tool("h5dump", *options, path).replace(str(path), "FILE")


class OtherFiles(InteropTest):
    def test_libhdf5_reads_the_example(self):
        run(example("other_files"), cwd=self.directory)
        slab5("check", *self.directory.rglob("*.h5"))
        for library in BOTH:
            library.python("""
                import os
                os.chdir(sys.argv[1])
                with h5py.File("master.h5", "r+") as file:
                    assert file["first"][0, 0] == 1
                    assert file["half"][:, 0].tolist() == [-1, -1, 2, 2]
                    assert file["all"][:, 2].tolist() == [1, 1, 2, 2]
                    assert file["mask"][:].tolist() == [1, 0, 1]
                    axes = file["half"].dims
                    assert [axis.label for axis in axes] == ["", "pixel"]
                    assert axes[0].keys() == ["time"] and axes[0][0] == file["time"] and len(axes[1]) == 0
                    assert h5py.h5ds.is_attached(file["half"].id, file["time"].id, 0)
                    axes[1].attach_scale(file["time"])
                    axes[0].detach_scale(file["time"])
                    axes[1].detach_scale(file["time"])
                    axes[0].attach_scale(file["time"])
                """, self.directory)

    def make_mappings(self, path, libver):
        for number, rows in enumerate((5, 3, 3)):
            with h5py.File(self.directory / f"a_long_source_name_{number}.h5", "w") as file:
                file.create_dataset("a_long_dataset_name", data=np.arange(rows * 6).reshape(rows, 6) + 100 * number,
                                    maxshape=(None, 6))
        first, second, series = (f"a_long_source_name_{number}.h5" for number in (0, 1, "%b"))
        data = "a_long_dataset_name"
        rows = space((5, 6), ((0, 0), (1, 1), (1, 1), (ENDLESS, 6)))
        with h5py.File(path, "w", libver=libver) as file:
            file["own"] = np.arange(12, dtype="i2")
            add_virtual(file, "irregular", (6, 6), [
                ([((0, 0), (2, 3)), ((1, 2), (2, 2))], first, data, space((5, 6), ((0, 0), (3, 3), (2, 2)))),
                ([((3, 0), (1, 5))], first, data, space((5, 6), ((4, 0), (1, 2)), ((1, 3), (1, 3)))),
                ([((4, 0), (2, 6))], ".", "own", space((12,)))])
            add_virtual(file, "interleaved", (0, 6), [
                ([((0, 0), (ENDLESS, 1), (4, 1), (2, 6))], first, data, rows),
                ([((2, 0), (ENDLESS, 1), (4, 1), (2, 6))], second, data, rows)])
            add_virtual(file, "turned", (6, 1), [([((0, 1), (1, ENDLESS), (1, 2), (6, 1))], second, data, rows)])
            add_virtual(file, "series", (2, 1), [
                ([((0, 1), (1, ENDLESS), (1, 4), (2, 3))], series, data, space((3, 6), ((1, 0), (1, 6))))])
            file.create_dataset("unfinished", data=[1, 2], chunks=(2,), maxshape=(None,), fillvalue=-7)
            add_virtual(file, "too_long", (5,), [([((0,), (4,))], ".", "unfinished", space((4,), ((0,), (4,))))])
            regions = [file["own"].regionref[where] for where in (np.s_[:], np.s_[1:11:2], [1, 2, 7], np.s_[0:0])]
            file["regions"] = np.array(regions + [file["own"].regionref[file["own"][:] % 5 == 0]], h5py.regionref_dtype)

    def test_mappings_and_regions_of_every_version_read_and_repack_alike(self):
        for libver in ("earliest", "v110", "latest"):
            path = self.directory / f"{libver}.h5"
            self.make_mappings(path, libver)
            expected = NEW.tool("h5dump", "-p", path)
            self.assertEqual(slab5("dump", "-p", path), expected)
            for file_format in FORMATS:
                packed = self.directory / "packed.h5"
                slab5("repack", "--overwrite", f"--format={file_format}", path, packed)
                slab5("check", packed)
                for library in BOTH if file_format != "latest" else (NEW,):
                    for options in (("-d", "regions"), ("-p", "-d", "irregular", "-d", "interleaved", "-d", "series")):
                        self.assertEqual(dump(library, packed, *options),
                                         dump(library, self.directory / "earliest.h5", *options))
