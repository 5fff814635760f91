"""Writes one small file for each family of structures, with h5py on libhdf5 2.0 or later.

The check's tests read them, and the fuzzers start from them, so each is kept to a few kilobytes.
"""
import ctypes
import pathlib
from typing import Any, Callable

import h5py
import numpy as np

HERE = pathlib.Path(__file__).parent
# h5py lacks some property calls. Its extension modules lead to the libhdf5 that they use.
C = ctypes.CDLL(h5py.h5p.__file__)


def call(name: str, plist: Any, *arguments: Any) -> None:
    if getattr(C, name)(ctypes.c_int64(plist.id), *arguments) < 0:
        raise RuntimeError(name)


def create(name: str, low: int, configure: Callable[[Any, Any], None] = lambda creation, access: None) -> h5py.File:
    creation, access = h5py.h5p.create(h5py.h5p.FILE_CREATE), h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(low, h5py.h5f.LIBVER_LATEST)
    access.set_meta_block_size(0)
    call("H5Pset_small_data_block_size", access, ctypes.c_uint64(0))
    creation.set_obj_track_times(False)
    configure(creation, access)
    return h5py.File(h5py.h5f.create(bytes(HERE / name), fcpl=creation, fapl=access))


def small_nodes(creation: Any, access: Any) -> None:
    call("H5Pset_sym_k", creation, 2, 2)
    call("H5Pset_istore_k", creation, 2)
    creation.set_userblock(512)


def earliest() -> None:
    with create("earliest.h5", h5py.h5f.LIBVER_EARLIEST, small_nodes) as file:
        chunked = file.create_dataset("chunked", data=np.arange(60, dtype=">i2").reshape(10, 6), chunks=(2, 3),
                                      maxshape=(None, 6), fillvalue=7, fletcher32=True, shuffle=True)
        chunked.attrs["units"] = np.bytes_("m")
        h5py.h5o.set_comment(chunked.id, b"a comment")
        file.create_dataset("contiguous", data=np.arange(5.0), track_times=True)
        group = file.create_group("group")
        for number in range(14):
            group[f"link{number}"] = h5py.SoftLink("/chunked") if number % 2 else chunked
        group["cycle"] = group


def dense() -> None:
    with create("dense.h5", h5py.h5f.LIBVER_V18) as file:
        group = file.create_group("group", track_order=True)
        for number in range(60):
            group[f"link{number}"] = h5py.SoftLink("/group") if number % 2 else group
        for number in range(12):
            group.attrs[f"attribute{number}"] = np.arange(number, dtype="u1")
        group.attrs["huge"] = np.zeros(4100, "u1")
        del group["link7"], group.attrs["attribute3"]
        file["far"] = h5py.ExternalLink("earliest.h5", "/group")


def filtered_heap() -> None:
    with create("filtered_heap.h5", h5py.h5f.LIBVER_V18, lambda creation, _: creation.set_sizes(4, 4)) as file:
        properties = h5py.h5p.create(h5py.h5p.GROUP_CREATE)
        call("H5Pset_deflate", properties, 6)
        group = h5py.Group(h5py.h5g.create(file.id, b"group", gcpl=properties))
        for number in range(12):
            group[f"link{number}" + "x" * number ** 2 * 40] = group


def shared() -> None:
    def share(creation: Any, access: Any) -> None:
        call("H5Pset_shared_mesg_nindexes", creation, 2)
        call("H5Pset_shared_mesg_index", creation, 0, 1 << 1 | 1 << 12, 0)
        call("H5Pset_shared_mesg_index", creation, 1, 1 << 3 | 1 << 5 | 1 << 11, 0)
        call("H5Pset_shared_mesg_phase_change", creation, 6, 4)

    with create("shared.h5", h5py.h5f.LIBVER_V18, share) as file:
        file["type"] = np.dtype("u2")
        for name, attributes in (("a", 2), ("b", 10), ("c", 1)):
            dataset = file.create_dataset(name, data=np.arange(4 if name < "c" else 5), fillvalue=3)
            dataset.attrs.create("committed", 5, dtype=file["type"])
            for number in range(attributes):
                dataset.attrs[f"attribute{number}"] = np.arange(number, dtype="u1")


def chunk_indexes() -> None:
    grid = np.arange(48, dtype="u1").reshape(6, 8)
    for name, low, filters in (("chunks.h5", h5py.h5f.LIBVER_V110, {}),
                               ("filtered_chunks.h5", h5py.h5f.LIBVER_LATEST, {"fletcher32": True})):
        with create(name, low) as file:
            file.create_dataset("single", data=grid, chunks=grid.shape, **filters)
            file.create_dataset("fixed_array", data=grid, chunks=(4, 3), **filters)
            file.create_dataset("btree", data=grid, chunks=(2, 3), maxshape=(None, None), **filters)
            array = file.create_dataset("extensible_array", (300,), "u1", chunks=(1,), maxshape=(None,), **filters)
            array[:6] = array[-1] = 9
            early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
            file.create_dataset("early", data=grid, chunks=(4, 4), dcpl=early, **filters)
    with create("paged_arrays.h5", h5py.h5f.LIBVER_V110, lambda creation, _: creation.set_sizes(4, 4)) as file:
        file.create_dataset("fixed_array", (1030,), "u1", chunks=(1,))[-1] = 1
        file.create_dataset("extensible_array", (140000,), "u1", chunks=(1,), maxshape=(None,))[-1] = 1


def types() -> None:
    text = h5py.string_dtype()
    row = np.dtype([("name", text), ("pair", ">f4", (2,)), ("kind", h5py.enum_dtype({"a": 1, "b": 5}, "i2")),
                    ("to", h5py.ref_dtype), ("tag", "S3"), ("raw", "V2"), ("z", "c8"), ("half", "f2")])
    for name, low in (("old_types.h5", h5py.h5f.LIBVER_EARLIEST), ("types.h5", h5py.h5f.LIBVER_LATEST)):
        with create(name, low) as file:
            file["row"] = row
            table = file.create_dataset("table", (3,), file["row"])
            table[1] = ("one", (1, 2), 5, table.ref, b"abc", b"xy", 1j, 0.5)
            file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"), chunks=(1,))[0] = np.arange(3)
            file.attrs["regions"] = np.array([table.regionref[1:], table.regionref[np.array([True, False, True])]],
                                             h5py.regionref_dtype)
            file.attrs["empty"] = h5py.Empty("f8")
            file.attrs["bits"] = True
            compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            compact.set_layout(h5py.h5d.COMPACT)
            file.create_dataset("compact", data=np.array(["a", "bc"], text), dcpl=compact)


def filters() -> None:
    with create("filters.h5", h5py.h5f.LIBVER_V110) as file:
        values = np.arange(64, dtype="i4") % 9
        file.create_dataset("deflate", data=values, chunks=(40,), shuffle=True, compression="gzip")
        file.create_dataset("integers", data=values, chunks=(64,), scaleoffset=0)
        file.create_dataset("decimals", data=values / 4, chunks=(64,), scaleoffset=2)
        narrow = h5py.h5t.STD_I32BE.copy()
        narrow.set_precision(20)
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((64,))
        call("H5Pset_nbit", properties)
        h5py.Dataset(h5py.h5d.create(file.id, b"nbit", narrow, h5py.h5s.create_simple((64,)), properties))[:] = values


def elsewhere() -> None:
    with create("elsewhere.h5", h5py.h5f.LIBVER_LATEST) as file:
        source = file.create_dataset("source0", data=np.arange(6, dtype="i2"), maxshape=(None,), chunks=(6,))
        layout = h5py.VirtualLayout((3, 6), "i4")
        layout[0], layout[2, ::2] = h5py.VirtualSource(source), h5py.VirtualSource(source)[:3]
        layout[1] = h5py.VirtualSource("absent.h5", "data", shape=(6,))
        file.create_virtual_dataset("virtual", layout, fillvalue=-1)
        space = h5py.h5s.create_simple((0,), (h5py.h5s.UNLIMITED,))
        space.select_hyperslab((0,), (h5py.h5s.UNLIMITED,), (8,), (6,))
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_virtual(space, b".", b"source%b", h5py.h5s.create_simple((6,)))
        h5py.h5d.create(file.id, b"numbered", h5py.h5t.STD_I16LE, space, properties)
        file.create_dataset("external", (4,), "u1", external=[("absent.raw", 0, 4)])


def file_wide() -> None:
    def persist(creation: Any, access: Any) -> None:
        creation.set_file_space_strategy(h5py.h5f.FSPACE_STRATEGY_PAGE, True, 1)
        creation.set_file_space_page_size(512)

    def cache_image(creation: Any, access: Any) -> None:
        # Version 1, generate the image, no resize status, no age limit.
        call("H5Pset_mdc_image_config", access, (ctypes.c_int * 3)(1, 1, -1))

    for name, configure in (("free_space.h5", persist), ("cache_image.h5", cache_image)):
        with create(name, h5py.h5f.LIBVER_V110, configure) as file:
            file["gone"], file["group/kept"] = np.arange(9), np.arange(4)
            del file["gone"]


if __name__ == "__main__":
    for make in (earliest, dense, filtered_heap, shared, chunk_indexes, types, filters, elsewhere, file_wide):
        make()
