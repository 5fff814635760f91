"""Zarr, xarray and Dask read h5py's values through `slab5 index`."""
import json

import distributed
import fsspec
import h5py
import numpy as np
import xarray
import zarr

from support import RemoteCase, slab5

GRID = np.arange(35.0).reshape(5, 7)


def open_with_xarray(references, **options):
    storage = {"fo": references, "remote_protocol": "http", "asynchronous": True,
               "remote_options": {"asynchronous": True}}
    return xarray.open_dataset("reference://", engine="zarr", consolidated=False, zarr_format=2,
                               storage_options=storage, **options)


def write_terminated(file, name, texts):
    """A column of null-terminated strings, with these very bytes."""
    text = h5py.h5t.C_S1.copy()
    text.set_size(4)
    row = h5py.h5t.create(h5py.h5t.COMPOUND, 4)
    row.insert(b"text", 0, text)
    dataset = h5py.h5d.create(file.id, name.encode(), row, h5py.h5s.create_simple((len(texts),)))
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array(texts, "S4"), row)


class IndexTest(RemoteCase):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "a.h5"

    def open_with_zarr(self, *options):
        files = fsspec.filesystem("reference", fo=json.loads(self.succeeds("index", *options, self.path)))
        store = {key: zarr.core.buffer.cpu.Buffer.from_bytes(files.cat_file(key)) for key in files.references}
        return zarr.open_group(store, mode="r", zarr_format=2)

    def test_types_layouts_and_filters(self):
        for libver in "earliest", "latest":
            with h5py.File(self.path, "w", libver=libver, userblock_size=512) as file:
                for dtype in "i1", ">u2", "<i8", "<f2", ">f4", "<f8", "<c8", "?", "S5":
                    file[f'types/"é" {dtype}'] = GRID.astype(dtype)
                    file.create_dataset(f"unwritten/{dtype}", (3,), dtype)
                file["rows"] = np.array([(1, 2.5, b"ab"), (3, 4.5, b"c")], [("n", "<i2"), ("x", "<f8"), ("s", "S3")])
                file.create_dataset("arrays", (5,), ("<f8", (7,)), chunks=(2,))[...] = GRID
                file["scalar"] = 7
                for dtype in "<M8[s]", "<m8[ns]":
                    file[f"times/{dtype}"] = np.arange(-2, 3).view(dtype).astype(h5py.opaque_dtype(np.dtype(dtype)))
                write_terminated(file, "terminated", [b"ab", b"abcd", b""])
                file["strings"] = np.array([["a", "é"], ["", "dd"]], h5py.string_dtype())
                file["many_strings"] = np.array([str(n) for n in range(70_000)], h5py.string_dtype())
                file["empty"] = np.zeros((0, 3))
                file["alias"] = h5py.SoftLink("/scalar")
                file.create_dataset("filtered", data=GRID, chunks=(2, 3), shuffle=True, compression=4, fletcher32=True)
                for name, fill in ("zero", None), ("nan", np.nan), ("nine", 9):
                    file.create_dataset(f"sparse/{name}", (5, 7), "f4", chunks=(2, 3), fillvalue=fill,
                                        compression=1)[2, 3] = 1
                compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
                compact.set_layout(h5py.h5d.COMPACT)
                file.create_dataset("compact", data=GRID, dcpl=compact)
                file.attrs.update({"text": 'a\n"b"', "grid": np.eye(2, dtype="i2"), "flag": True, "top": np.inf})
            group = self.open_with_zarr()
            self.assertEqual(dict(group.attrs),
                             {"text": 'a\n"b"', "grid": [[1, 0], [0, 1]], "flag": True, "top": np.inf})
            with h5py.File(self.path) as file:
                names = ["alias"]
                file.visit(names.append)
                for name in (name for name in names if isinstance(file[name], h5py.Dataset)):
                    expected = file[name].asstr() if "strings" in name else file[name]
                    np.testing.assert_array_equal(group[name][...], expected[...], name)

    def test_what_zarr_cannot_express_is_named(self):
        makers = {
            "lzf": lambda file: file.create_dataset("g/bad", data=np.zeros(999), compression="lzf"),
            "the type": lambda file: file.create_dataset("g/bad", (2,), h5py.vlen_dtype("i4")),
            "behind their terminator": lambda file: write_terminated(file, "g/bad", [b"ab", b"a\0cd"]),
            "virtual": lambda file: file.create_virtual_dataset("g/bad", h5py.VirtualLayout((1,), "i8")),
            "many unwritten": lambda file: file.create_dataset("g/bad", (10**9,), "u1", chunks=(100,)),
            "skips a filter": lambda file:
                file.create_dataset("g/bad", (4,), "u1", compression=1).id.write_direct_chunk((0,), b"abcd", 1),
        }
        for cause, make in makers.items():
            with h5py.File(self.path, "w") as file:
                file["good"] = GRID
                file.create_group("g")
                make(file)
            self.assertRaises(ValueError, json.loads, self.fails(cause, "index", self.path))
            self.assertIn("/g/bad: Zarr cannot express", slab5("index", self.path).stderr)
            for excluded in "/g/bad", "g":
                np.testing.assert_array_equal(self.open_with_zarr("--exclude", excluded)["good"], GRID)

    def test_a_dask_cluster_reads_a_cube(self):
        values = np.random.default_rng(2).integers(-3, 3, (12, 30, 40)).astype("f4")
        with h5py.File(self.path, "w", track_order=True) as file:
            cube = file.create_dataset("T2M", data=values, chunks=(1, 16, 16), shuffle=True, compression=2)
            for dimension, name, length in zip(cube.dims, ("time", "lat", "lon"), values.shape):
                file.create_dataset(name, data=np.arange(length)).make_scale(name)
                dimension.attach_scale(file[name])
            file.create_dataset("sparse", (12,), "f4", chunks=(2,))[5] = 1
            file.create_dataset("marked", (12,), "f4", chunks=(2,), fillvalue=-9).attrs["_FillValue"] = np.float32(-9)
            file["marked"][5] = 0
        references = json.loads(self.succeeds("index", self.serve().url + "/a.h5"))
        cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                                           scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"})
        with cluster, distributed.Client(cluster):
            dataset = open_with_xarray(references, chunks={"time": 3})
            self.assertEqual(dataset["T2M"].dims, ("time", "lat", "lon"))
            np.testing.assert_array_equal(dataset["T2M"].compute(), values)
            np.testing.assert_array_equal(dataset["sparse"], np.arange(12) == 5)
            np.testing.assert_array_equal(dataset["marked"], np.where(np.arange(12) == 5, 0, np.nan))
