"""Writes one small file for each family of structures, with h5py and hdf5plugin on libhdf5 2.0 or later.

The check's tests read them, and the fuzzers start from them, so each is kept to a few kilobytes.
"""
import ctypes
import os
import pathlib
from typing import Any, Callable

import h5py
import hdf5plugin
import numpy as np

HERE = pathlib.Path(__file__).resolve().parent
# h5py lacks some property calls. Its extension modules lead to the libhdf5 that they use.
C = ctypes.CDLL(h5py.h5p.__file__)
C.H5Tcopy.restype = ctypes.c_int64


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


def predefined(name: str) -> Any:
    return h5py.h5t.typewrap(C.H5Tcopy(ctypes.c_int64.in_dll(C, f"H5T_{name}_g")))


def put_stored(file: h5py.File, name: str, datatype: Any, properties: Any = None) -> None:
    """Three elements of arbitrary bytes."""
    dataset = h5py.h5d.create(file.id, name.encode(), datatype, h5py.h5s.create_simple((3,)), properties)
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.arange(3 * datatype.get_size(), dtype="u1"), datatype)


def rare_types() -> None:
    with create("rare_numbers.h5", h5py.h5f.LIBVER_LATEST) as file:
        wide = h5py.h5t.STD_I64BE.copy()
        wide.set_size(16)
        wide.set_precision(100)
        for name in "COMPLEX_IEEE_F32LE", "UNIX_D32BE", "STD_B16LE", "VAX_F32", "NATIVE_LDOUBLE", "FLOAT_BFLOAT16LE":
            put_stored(file, name, predefined(name))
        put_stored(file, "wide", wide)
    with create("nested_types.h5", h5py.h5f.LIBVER_V18) as file:
        tagged = h5py.h5t.create(h5py.h5t.OPAQUE, 2)
        tagged.set_tag(b"tag")
        put_stored(file, "tagged", tagged)
        put_stored(file, "spaces", predefined("FORTRAN_S1"))
        put_stored(file, "colours", h5py.h5t.py_create(h5py.enum_dtype({"r": 0, "g": 1}, "u1"), logical=True))
        rows = np.empty(2, object)
        rows[:] = [np.arange(2, dtype="i2"), np.arange(3, dtype="i2")]
        file.create_dataset("rows of rows", (2,), h5py.vlen_dtype(h5py.vlen_dtype("i2")))[0] = rows
        file.create_dataset("pairs", (1,), np.dtype((h5py.string_dtype(), (2,))))[0] = ["a", "b"]
        filled = file.create_dataset("filled", (5,), h5py.string_dtype(), chunks=(2,), maxshape=(None,), fillvalue="f")
        filled[1] = "x"


def revised_references() -> None:
    for name, low in ("references.h5", h5py.h5f.LIBVER_LATEST), ("old_references.h5", h5py.h5f.LIBVER_V110):
        with create(name, low) as file, h5py.File("chunks.h5") as other:
            grid = file.create_dataset("grid", data=np.arange(24, dtype="u1").reshape(4, 6))
            grid.attrs["a"] = 1
            spaces = [grid.id.get_space() for _ in range(4)]
            spaces[0].select_elements([(0, 1), (3, 2)])
            spaces[1].select_hyperslab((0, 0), (2, 3), (2, 2))
            spaces[2].select_hyperslab((0, 0), (2, 2))
            spaces[2].select_hyperslab((1, 1), (3, 4), op=h5py.h5s.SELECT_OR)
            spaces[3].select_none()
            here, default = ctypes.c_int64(file.id.id), ctypes.c_int64(0)
            calls: list[tuple[Any, ...]] = []
            calls += [(C.H5Rcreate_region, here, b"grid", ctypes.c_int64(space.id)) for space in spaces]
            calls += [(C.H5Rcreate_object, here, b"grid"), (C.H5Rcreate_attr, here, b"grid", b"a"),
                      (C.H5Rcreate_object, ctypes.c_int64(other.id.id), b"single")]
            references = (ctypes.c_char * 64 * len(calls))()
            datatype = predefined("STD_REF")
            dataset = h5py.h5d.create(file.id, b"references", datatype, h5py.h5s.create_simple((len(calls),)))
            for reference, (make, *arguments) in zip(references, calls):
                make(*arguments, default, reference)
            call("H5Dwrite", dataset, ctypes.c_int64(datatype.id), default, default, default, references)
            for reference in references:
                C.H5Rdestroy(reference)


def mappings() -> None:
    def space(shape: tuple[int, ...], *slabs: Any) -> Any:
        made = h5py.h5s.create_simple(shape, (h5py.h5s.UNLIMITED, *shape[1:]))
        for number, slab in enumerate(slabs):
            made.select_hyperslab(*slab, op=h5py.h5s.SELECT_OR if number else h5py.h5s.SELECT_SET)
        return made

    def endless(start: int, stride: int) -> Any:
        return space((4, 4), ((start, 0), (h5py.h5s.UNLIMITED, 1), (stride, 1), (1, 4)))

    corner, steps = space((4, 4), ((0, 0), (2, 3))), space((4, 4), ((0, 0), (1, 2)), ((1, 1), (2, 2)))
    views = {"growing": [(endless(0, 2), "a long source name", endless(0, 1)),
                         (endless(1, 2), "a long source name", endless(1, 2))],
             "irregular": [(steps, "a long source name", corner), (corner, "growing", steps)],
             "nested": [(space((4, 4)), "irregular", space((4, 4)))]}
    for name, low in ("mappings.h5", h5py.h5f.LIBVER_LATEST), ("old_mappings.h5", h5py.h5f.LIBVER_V110):
        with create(name, low) as file:
            file.create_dataset("a long source name", data=np.arange(16, dtype="u1").reshape(4, 4), maxshape=(None, 4))
            for view, parts in views.items():
                properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
                for shown, source, taken in parts:
                    properties.set_virtual(shown, b".", source.encode(), taken)
                h5py.h5d.create(file.id, view.encode(), h5py.h5t.STD_I16LE, space((4, 4)), properties)


def rare_storage() -> None:
    values = np.arange(40, dtype="i2")
    with create("more_filters.h5", h5py.h5f.LIBVER_V110) as file:
        file.create_dataset("lz4", data=values // 9, chunks=(32,), **hdf5plugin.LZ4())
        file.create_dataset("bitshuffle", data=values, chunks=(36,), **hdf5plugin.Bitshuffle())
        narrow = h5py.h5t.STD_U16LE.copy()
        narrow.set_precision(11)
        row = h5py.h5t.create(h5py.h5t.COMPOUND, 9)
        row.insert(b"pair", 0, h5py.h5t.array_create(narrow, (2,)))
        row.insert(b"text", 5, h5py.h5t.py_create(np.dtype("S4")))
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((2,))
        call("H5Pset_nbit", properties)
        put_stored(file, "nbit", row, properties)
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((16,))
        call("H5Pset_chunk_opts", properties, 2)
        file.create_dataset("plain edges", data=values, maxshape=(None,), chunks=(16,), shuffle=True, dcpl=properties)
    with create("narrow.h5", h5py.h5f.LIBVER_EARLIEST, lambda creation, _: creation.set_sizes(2, 2)) as file:
        late = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        late.set_alloc_time(h5py.h5d.ALLOC_TIME_LATE)
        file.create_dataset("late", (5,), "u1", chunks=(2,), maxshape=(9,), fillvalue=1, dcpl=late)
        file["values"] = values[:3]
    with create("scales.h5", h5py.h5f.LIBVER_V18) as file:
        file["x"], file["y"] = values[:3], values[3:6]
        file["x"].make_scale("x")
        file["y"].dims[0].attach_scale(file["x"])
        file["y"].dims[0].label = "label"


def sets() -> None:
    """The members that have a superblock, and with it the driver information. The others are empty."""
    def split(_: Any, access: Any) -> None:
        call("H5Pset_fapl_split", access, b"-m.h5", ctypes.c_int64(0), b"-r.h5", ctypes.c_int64(0))

    (HERE / "sets").mkdir(exist_ok=True)
    for age, low in ("old", h5py.h5f.LIBVER_EARLIEST), ("new", h5py.h5f.LIBVER_V18):
        with create(f"sets/{age}_family%d.h5", low, lambda _, access: access.set_fapl_family(4096)) as file:
            file.attrs["a"] = 1
        with create(f"sets/{age}_split", low, split) as file:
            file.attrs["a"] = 1
        (HERE / f"sets/{age}_split-r.h5").unlink()


if __name__ == "__main__":
    os.chdir(HERE)
    for make in (earliest, dense, filtered_heap, shared, chunk_indexes, types, filters, elsewhere, file_wide,
                 rare_types, revised_references, mappings, rare_storage, sets):
        make()
