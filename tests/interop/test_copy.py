"""The repack, copy and rm subcommands, with libhdf5 as the judge."""

import h5py
import numpy as np
from support import BOTH, NEW, InteropTest, slab5


class Copying(InteropTest):
    def setUp(self):
        super().setUp()
        self.source = self.directory / "in.h5"
        self.target = self.directory / "out.h5"
        with h5py.File(self.source, "w", userblock_size=512, track_order=True) as file:
            grid = file.create_dataset("run/grid", (20, 30), data=np.arange(600.0), compression="gzip", fillvalue=3)
            file["run/x"] = np.arange(30)
            file["run/x"].make_scale("x")
            grid.dims[1].attach_scale(file["run/x"])
            file["names"] = ["one", "two"]
            file["scalar"] = 5
            file["soft"] = h5py.SoftLink("/run/x")
            file["dangling"] = h5py.SoftLink("/nothing")
            file["run"].attrs["large"] = np.arange(5000)
        with open(self.source, "r+b") as stream:
            stream.write(b"user block")

    def tearDown(self):
        if self.target.exists():
            slab5("check", self.target)

    def test_repack_keeps_everything(self):
        slab5("repack", self.source, self.target)
        NEW.tool("h5diff", self.source, self.target)
        self.assertTrue(self.target.read_bytes().startswith(b"user block"))
        with h5py.File(self.target) as file:
            self.assertEqual(list(file), ["run", "names", "scalar", "soft", "dangling"])
            self.assertEqual(file["run/grid"].dims[1][0], file["run/x"])
            self.assertEqual((file["run/grid"].compression, file["run/grid"].fillvalue), ("gzip", 3))
        self.assertIn("exists", slab5("repack", self.source, self.target, status=1))

    def test_repack_changes_filters_and_chunks(self):
        slab5("repack", "--filter=shuffle", "--filter=deflate=6", "--filter=fletcher32", "--chunks=7x99", self.source,
              self.target)
        NEW.tool("h5diff", self.source, self.target)
        with h5py.File(self.target) as file:
            grid = file["run/grid"]
            self.assertEqual(grid.chunks, (7, 30))
            self.assertEqual((grid.shuffle, grid.compression_opts, grid.fletcher32), (True, 6, True))
            self.assertEqual(file["run/x"].compression, "gzip")
        slab5("repack", "--filter=none", "--no-sync", "--overwrite", self.target, self.target)
        NEW.tool("h5diff", self.source, self.target)
        with h5py.File(self.target) as file:
            self.assertEqual((file["run/grid"].chunks, file["run/grid"].compression), ((7, 30), None))

    def test_repack_refuses_bad_options_and_leaves_nothing(self):
        for option in ("--format=v2", "--filter=rot13", "--filter=deflate=x", "--filter=deflate=77", "--chunks=3x"):
            self.assertEqual(len(slab5("repack", option, self.source, self.target, status=2).splitlines()), 1)
        self.assertEqual(list(self.directory.iterdir()), [self.source])

    def test_an_attribute_too_large_for_the_earliest_format(self):
        with h5py.File(self.source, "w", libver="latest") as file:
            file["data"] = 1
            file["alias"] = file["data"]
            for node in (file, file["data"]):
                node.attrs.update({"a": "small", "b": np.arange(20000), "c": 3})
        slab5("repack", "--format=earliest", self.source, self.target)
        for library in BOTH:
            library.tool("h5diff", self.source, self.target)
            library.python("""
                with h5py.File(sys.argv[1], "r+") as file:
                    assert h5py.h5o.get_info(file["data"].id).rc == 2
                    file.attrs["more"] = np.arange(30000)
                    file.require_group("group")
                """, self.target)
            slab5("check", self.target)
            slab5("repack", "--format=earliest", "--overwrite", self.source, self.target)

    def test_copy_and_rm(self):
        def copy(source, destination, *options, status=0):
            return slab5("copy", *options, "-i", self.source, "-o", self.target, "-s", source, "-d", destination,
                         status=status)

        self.assertIn("-p", copy("/run", "/a/b", status=1))
        self.assertFalse(self.target.exists())
        copy("/run", "/a/b", "-p")
        self.assertIn("taken", copy("/run", "/a/b", status=1))
        for name in ("soft", "dangling", "names"):
            copy(name, name)
        slab5("copy", "-i", self.target, "-o", self.target, "-s", "/a", "-d", "/a/b/again")
        self.assertIn("missing", slab5("rm", self.target, "missing", "names", status=1))
        with h5py.File(self.target) as file:
            self.assertEqual(list(file), ["a", "dangling", "soft"])
            self.assertEqual(file["soft"][29], 29)
            self.assertEqual(file["a/b/again/b/grid"].dims[1][0], file["a/b/again/b/x"])
