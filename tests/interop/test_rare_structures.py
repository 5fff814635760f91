"""Files of kinds that are seldom met, made by libhdf5 or patched as older writers left them, against h5dump."""

import ctypes
import re
import shutil
import struct
from itertools import product

import h5py
import numpy as np
from h5py import h5a, h5d, h5f, h5g, h5o, h5p, h5s, h5t

from editor import Editor
from libhdf5 import call, share_messages, write_cache_image
from support import NEW, OLD, InteropTest, slab5

EARLIEST, V18, V110, LATEST = h5f.LIBVER_EARLIEST, h5f.LIBVER_V18, h5f.LIBVER_V110, h5f.LIBVER_LATEST
TEXT = h5py.string_dtype()
GRID = np.arange(35, dtype="i2").reshape(5, 7)
DATASPACE, DATATYPE, FILL_VALUE, LAYOUT, ATTRIBUTE, COMMENT, CONTINUATION = 0x01, 0x03, 0x05, 0x08, 0x0C, 0x0D, 0x10
UNKNOWN = 0x77


def words(dump):
    """Without line breaks, file names and the addresses of its own memory that h5dump prints in nested references."""
    dump = re.sub(r"(closed|copy)\.h5", "file.h5", dump)
    dump = re.sub(r'\b(DATASET|GROUP|DATATYPE) \d+ "', r'\1 "', re.sub(r"(?m)^ *\([0-9,]+\): ", " ", dump))
    return dump.split()[2:]


def populate(file):
    """A little of each structure."""
    grid = file.create_dataset("grid", data=GRID, chunks=(2, 3), compression="gzip", fillvalue=3)
    file.create_dataset("one chunk", data=GRID, chunks=GRID.shape, fletcher32=True)
    file.create_dataset("growing", data=GRID, chunks=(2, 3), maxshape=(None, None))
    file["type"] = np.dtype([("text", TEXT), ("numbers", "u1", (2,))])
    file.create_dataset("table", (2,), file["type"])[1] = ("one", (1, 2))
    file.create_dataset("ragged", (2,), h5py.vlen_dtype("i2"))[0] = GRID[1]
    file["references"] = np.array([grid.ref, file.ref], h5py.ref_dtype)
    file["regions"] = np.array([grid.regionref[1:3, ::2]], h5py.regionref_dtype)
    group = file.create_group("group")
    for number in range(12):
        group[f"link {number}"] = h5py.SoftLink("/grid") if number % 2 else grid
        grid.attrs[f"attribute {number}"] = "x" * number


class OldHeader:
    """The messages of a version 1 object header in an image, which has no checksums to mend."""

    def __init__(self, image, address):
        self.image, self.messages = image, []
        chunks = [(address + 16, struct.unpack_from("<I", image, address + 8)[0])]
        for at, size in chunks:
            end = at + size
            while at < end:
                kind, length = struct.unpack_from("<HH", image, at)
                self.messages.append((kind, at, length))
                if kind == CONTINUATION:
                    chunks.append(struct.unpack_from("<QQ", image, at + 8))
                at += 8 + length

    def find(self, kind):
        return next((at, length) for each, at, length in self.messages if each == kind)

    def body(self, kind):
        at, length = self.find(kind)
        return bytes(self.image[at + 8:at + 8 + length])

    def rewrite(self, kind, new_kind, body=b"", flags=0):
        at, length = self.find(kind)
        struct.pack_into(f"<HHB3x{length}s", self.image, at, new_kind, length, flags, body)

    def replace(self, kind, body):
        """The new message takes the place of the comment, since it may be longer."""
        self.rewrite(kind, 0)
        self.rewrite(COMMENT, kind, body)


class RareStructureTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "file.h5"
        self.editor = Editor()
        self.addCleanup(self.editor.stop)

    def create(self, low=EARLIEST, configure=lambda creation, access: None):
        creation, access = h5p.create(h5p.FILE_CREATE), h5p.create(h5p.FILE_ACCESS)
        access.set_libver_bounds(low, LATEST)
        configure(creation, access)
        return h5py.File(h5f.create(bytes(self.path), fcpl=creation, fapl=access))

    def patch(self, name, change):
        with h5py.File(self.path) as file:
            address = h5o.get_info(file[name].id).addr
        image = bytearray(self.path.read_bytes())
        change(OldHeader(image, address))
        self.path.write_bytes(image)

    def edit(self, *commands):
        return self.editor.edit(self.path, "edit", "earliest", commands, may_fail=True)

    def assert_same_words(self, expected, found):
        self.assert_same_items(words(expected), words(found))

    def assert_dumps_alike(self, reference=None):
        options = ["-p", "-m", "%.17g"]
        self.assert_same_words(NEW.tool("h5dump", *options, reference or self.path), slab5("dump", *options, self.path))

    def assert_understood(self):
        """slab5 reads the file, finds it sound, and edits it so that libhdf5 still reads the same."""
        self.assert_dumps_alike()
        slab5("check", self.path)
        before = NEW.tool("h5dump", self.path)
        commands = [("dataset", "/added", "text", "9", "-1", "2", "deflate", "0"), ("append", "/added", "1,2,3")]
        commands += [("set", "/", f"added {number}", "i4", "", "1") for number in range(12)] + [("flush",)]
        commands += [("unset", "/", f"added {number}") for number in range(12)] + [("remove", "/added")]
        self.assertEqual(self.edit(*commands), ["ok"] * len(commands))
        self.assert_same_words(before, NEW.tool("h5dump", self.path))
        slab5("check", self.path)


class Superblocks(RareStructureTest):
    def test_every_width_of_offsets_and_lengths(self):
        for offsets, lengths, low in product((2, 4, 8), (2, 4, 8), (EARLIEST, LATEST)):
            if lengths == 2 and low == LATEST:
                continue  # libhdf5 cannot read what it writes there.
            with self.subTest(offsets=offsets, lengths=lengths, low=low):
                with self.create(low, lambda creation, _: creation.set_sizes(offsets, lengths)) as file:
                    populate(file)
                self.assert_understood()

    def test_version_1_behind_a_user_block(self):
        def configure(creation, _):
            call("H5Pset_istore_k", creation, 1)
            call("H5Pset_sym_k", creation, 1, 1)
            creation.set_userblock(4096)

        with self.create(EARLIEST, configure) as file:
            populate(file)
        self.assertEqual(self.path.read_bytes()[4096 + 8], 1)
        self.assert_understood()

    def test_a_file_that_was_put_behind_other_bytes(self):
        for low in (EARLIEST, LATEST):
            with self.subTest(low=low):
                with self.create(low) as file:
                    populate(file)
                self.path.write_bytes(b"#" * 1024 + self.path.read_bytes() + b"and a trailer")
                self.assert_understood()

    def test_the_flags_of_a_dead_writer(self):
        for low, swmr in ((EARLIEST, False), (V18, False), (LATEST, False), (LATEST, True)):
            with self.subTest(low=low, swmr=swmr):
                with self.create(low) as file:
                    populate(file)
                    rows = file.create_dataset("rows", (0,), "i4", chunks=(4,), maxshape=(None,))
                    if swmr:
                        file.swmr_mode = True
                    rows.resize((5000,))
                    rows[:] = np.arange(5000)
                    (rows if swmr else file).flush()
                    image = self.path.read_bytes()
                closed = self.path.replace(self.directory / "closed.h5")
                self.path.write_bytes(image)
                self.assert_dumps_alike(closed)

    def test_a_cache_image_with_shared_messages_in_pages(self):
        def configure(creation, access):
            share_messages(creation, 4)
            creation.set_file_space_strategy(h5f.FSPACE_STRATEGY_PAGE, True, 1)
            write_cache_image(access)

        with self.create(LATEST, configure) as file:
            populate(file)
        self.assert_understood()


class HeapsAndIndexes(RareStructureTest):
    def test_a_shared_message_btree_with_huge_messages(self):
        for low in (EARLIEST, LATEST):
            with self.subTest(low=low):
                with self.create(low, lambda creation, _: share_messages(creation, 4)) as file:
                    populate(file)
                    for number in range(120):
                        dataset = file.create_dataset(f"d{number}", (number,), f"S{number + 1}")
                        dataset.attrs["same"] = np.arange(number % 3 * 300)
                self.assert_understood()

    def test_a_lost_object_that_the_shared_message_table_names_is_kept(self):
        """What the structure map leaves out is reused as a hole."""
        with self.create(V18, lambda creation, _: share_messages(creation, 20)) as file:
            file["lost/data"] = GRID
            file["lost/cycle"] = file["lost"]
            address = h5o.get_info(file["lost/data"].id).addr
            del file["lost"]
        self.assertRegex(slab5("inspect", self.path), rf"(?m)^ *{address} .* object header")
        slab5("check", self.path)

    def test_a_header_whose_only_room_is_its_gap(self):
        with self.create(V18, lambda creation, _: share_messages(creation, 4)) as file:
            file["type"] = np.dtype("i4")
        self.assertEqual(self.edit(("hard", "/again", "/type"), ("set", "/type", "a", "i4", "", "1")), ["ok", "ok"])
        self.assert_dumps_alike()

    def test_a_filtered_heap_with_indirect_blocks_and_huge_links(self):
        for sizes in ((8, 8), (4, 4)):
            with self.subTest(sizes=sizes):
                with self.create(V18, lambda creation, _: creation.set_sizes(*sizes)) as file:
                    creation = h5p.create(h5p.GROUP_CREATE)
                    call("H5Pset_deflate", creation, 1)
                    group = h5py.Group(h5g.create(file.id, b"group", gcpl=creation))
                    for number in range(400):
                        group[f"link {number}"] = h5py.SoftLink("/" + "x" * (number * 13))
                self.assert_understood()
                commands = [("remove", f"/group/link {number}") for number in range(0, 400, 3)]
                commands += [("soft", f"/group/new {number}", "/" + "y" * number) for number in range(0, 6000, 100)]
                self.assertEqual(self.edit(*commands), ["ok"] * len(commands))
                self.assert_dumps_alike()

    def test_dense_storage_from_the_first_message(self):
        with self.create(V18) as file:
            creation = h5p.create(h5p.GROUP_CREATE)
            call("H5Pset_link_phase_change", creation, 0, 0)
            call("H5Pset_attr_phase_change", creation, 0, 0)
            creation.set_link_creation_order(h5p.CRT_ORDER_TRACKED)
            creation.set_attr_creation_order(h5p.CRT_ORDER_TRACKED)
            for name in (b"one", b"emptied"):
                group = h5py.Group(h5g.create(file.id, name, gcpl=creation))
                group["a"] = group.attrs["a"] = 1
            del group["a"], group.attrs["a"]
        self.assert_understood()

    def test_odd_chunk_shapes(self):
        for low in (EARLIEST, V110):
            with self.subTest(low=low):
                with self.create(low) as file:
                    file.create_dataset("larger", data=GRID, chunks=(9, 300), maxshape=(None, 400), shuffle=True)
                    file.create_dataset("rank 31", data=GRID.reshape((1,) * 29 + (5, 7)), chunks=(1,) * 30 + (4,))
                    file.create_dataset("no rows", (0, 3), "f4", chunks=(2, 2), maxshape=(None, 3))
                    file.create_dataset("shrunk", data=GRID, chunks=GRID.shape, compression="gzip").resize((2, 2))
                    file.create_dataset("middle", data=GRID.reshape(5, 1, 7), chunks=(2, 1, 2), maxshape=(9, None, 30))
                self.assert_understood()

    def test_sparse_arrays_with_pages(self):
        """Each library writes next to the chunks of the other: in the same page, data block and super block."""
        starts = [0, 1 << 17, 1 << 20, 15_000_000]
        for low, maximum, filters in product((V110, LATEST), ("-1", "16000000"), ("", "fletcher32")):
            with self.subTest(low=low, maximum=maximum, filters=filters):
                self.create(low).close()
                self.edit(("dataset", "/data", "i1", "16000000", maximum, "1", filters, "0"))
                places = [start + step for start in starts for step in (0, 1, 2, 1100, 2200, 9000, 20000, 40000)]
                for turn in range(3):
                    if turn == 1:
                        with h5py.File(self.path, "r+") as file:
                            file["data"][places[turn::3]] = 7
                    else:
                        self.edit(*(("write", "/data", str(at), "1", "1", "7") for at in places[turn::3]))
                with h5py.File(self.path) as file:
                    self.assertEqual([file["data"][at] for at in places], [7] * len(places))
                answers = self.edit(*(("read", "/data", str(at), "1", "1") for at in places))
                self.assertEqual(answers, ["ok 7"] * len(places))
                slab5("check", self.path)

    def test_btrees_in_the_place_of_arrays(self):
        """slab5 chooses them for huge grids, and for unlimited axes in files with narrow lengths."""
        for lengths, maximum in ((8, "4000000000"), (4, "-1")):
            with self.subTest(lengths=lengths):
                self.create(V110, lambda creation, _: creation.set_sizes(8, lengths)).close()
                creation = ("dataset", "/data", "i4", "9", maximum, "2", "", "0")
                self.assertEqual(self.edit(creation, ("write", "/data", "7", "1", "1", "5")), ["ok", "ok"])
                for number, library in enumerate((NEW, OLD)):
                    library.python("h5py.File(sys.argv[1], 'r+')['data'][int(sys.argv[2])] = 4", self.path, number * 2)
                self.assertEqual(self.edit(("read", "/data", "0", "9", "1")), ["ok 4,0,4,0,0,0,0,5,0"])


class FoundByTheModel(RareStructureTest):
    def setUp(self):
        super().setUp()
        self.create(V110).close()

    def test_a_shrink_that_halves_a_filtered_chunk_keeps_the_other_half(self):
        answers = self.edit(("dataset", "/data", "i4", "4", "4", "2", "shuffle", "9"),
                            ("write", "/data", "0", "4", "1", "1,2,3,4"), ("resize", "/data", "3"),
                            ("resize", "/data", "4"), ("read", "/data", "0", "4", "1"))
        self.assertEqual(answers[-1], "ok 1,2,3,9")

    def test_a_shrink_by_libhdf5_keeps_the_maximum_shape(self):
        self.edit(("dataset", "/data", "i4", "2,4", "2,4", "1,1", "", "0"), ("scatter", "/data", "1,0", "7"))
        with h5py.File(self.path, "r+") as file:
            file["data"].resize((2, 2))
        with h5py.File(self.path) as file:
            self.assertEqual((file["data"].maxshape, file["data"][1, 0]), ((2, 4), 7))

    def test_an_implicit_index_of_libhdf5_grows(self):
        early = h5p.create(h5p.DATASET_CREATE)
        early.set_alloc_time(h5d.ALLOC_TIME_EARLY)
        with self.create(V110) as file:
            file.create_dataset("empty", (0,), "i4", maxshape=(9,), chunks=(2,), fillvalue=3, dcpl=early.copy())
            file.create_dataset("text", data=["7"], dtype=TEXT, maxshape=(9,), chunks=(2,), dcpl=early.copy())
        for name in ("/empty", "/text"):
            self.assertEqual(self.edit(("resize", name, "5"), ("write", name, "4", "1", "1", "14")), ["ok", "ok"])
        with h5py.File(self.path) as file:
            self.assertEqual(list(file["empty"]), [3, 3, 3, 3, 14])
            self.assertEqual(list(file["text"]), [b"7", b"", b"", b"", b"14"])

    def test_a_small_chunk_is_deflated_even_if_it_grows(self):
        """libhdf5 would keep the mask of a skipped filter if its own version of the chunk had the same size."""
        self.edit(("dataset", "/data", "i1", "4", "4", "2", "deflate", "0"), ("write", "/data", "0", "2", "1", "1,2"))
        with h5py.File(self.path) as file:
            self.assertEqual(file["data"].id.get_chunk_info(0).filter_mask, 0)


class OldAndUnknownMessages(RareStructureTest):
    def setUp(self):
        super().setUp()
        with self.create() as file:
            compact = h5p.create(h5p.DATASET_CREATE)
            compact.set_layout(h5d.COMPACT)
            file["type"] = np.dtype("i2")
            file.create_dataset("contiguous", data=GRID, fillvalue=5).attrs["a"] = np.int8(1)
            file.create_dataset("chunked", (9, 9), "i2", chunks=(2, 3), fillvalue=5)[:5, :7] = GRID
            file.create_dataset("compact", data=GRID, dcpl=compact)
            file.create_dataset("committed", data=GRID, dtype=file["type"])
            for node in file.values():
                h5o.set_comment(node.id, b"room" * 40)

    def test_layout_versions_1_and_2(self):
        original = self.path.read_bytes()
        for version in (1, 2):
            with self.subTest(version=version):
                self.path.write_bytes(original)
                start, sizes = struct.Struct("<BBB5x").pack, struct.Struct("<III").pack
                self.patch("contiguous", lambda header: header.replace(
                    LAYOUT, start(version, 3, 1) + header.body(LAYOUT)[2:10] + sizes(5, 7, 2)))
                self.patch("chunked", lambda header: header.replace(
                    LAYOUT, start(version, 3, 2) + header.body(LAYOUT)[3:11] + sizes(2, 3, 2)))
                self.patch("compact", lambda header: header.replace(
                    LAYOUT, start(version, 3, 0) + sizes(5, 7, 2) + struct.pack("<I", 70) + GRID.tobytes()))
                self.assert_understood()
                names = ("/contiguous", "/chunked", "/compact")
                self.assertEqual(self.edit(*(("write", name, "4,6", "1,1", "1,1", "99") for name in names)), ["ok"] * 3)
                with h5py.File(self.path) as file:
                    self.assertEqual([list(file[name][4, 5:7]) for name in names], [[33, 99]] * 3)

    def test_old_fill_values(self):
        self.patch("chunked", lambda header: header.rewrite(FILL_VALUE, 0))
        self.patch("contiguous", lambda header: header.replace(FILL_VALUE, b"\1" + header.body(FILL_VALUE)[1:]))
        self.patch("compact", lambda header: header.rewrite(FILL_VALUE, 0))
        self.assert_understood()

    def test_a_version_1_shared_message(self):
        def change(header):
            body = b"\1" + bytes(15) + header.body(DATATYPE)[2:10]
            header.rewrite(DATATYPE, 0)
            header.rewrite(COMMENT, DATATYPE, body, flags=0x03)

        self.patch("committed", change)
        self.assert_understood()

    def test_a_dataspace_with_permutation_indices(self):
        self.patch("compact", lambda header: header.replace(DATASPACE, struct.pack("<BBB5x2Q2I", 1, 2, 2, 5, 7, 0, 1)))
        self.assert_understood()

    def test_an_unknown_message_survives_edits(self):
        self.patch("contiguous", lambda header: header.rewrite(COMMENT, UNKNOWN, b"keep this", flags=0x10))
        self.assert_dumps_alike()
        commands = [("set", "/contiguous", f"a{number}", "text", "", "9") for number in range(30)]
        commands += [("unset", "/contiguous", f"a{number}") for number in range(30)]
        self.assertEqual(self.edit(*commands), ["ok"] * 60)
        self.assert_dumps_alike()

        def verify(header):
            self.assertTrue(header.body(UNKNOWN).startswith(b"keep this"))
            self.assertEqual(header.image[header.find(UNKNOWN)[0] + 4], 0x30, "it must be marked as met")

        self.patch("contiguous", verify)

    def test_an_unknown_message_that_forbids_writing(self):
        self.patch("contiguous", lambda header: header.rewrite(COMMENT, UNKNOWN, flags=0x08))
        self.assert_dumps_alike()
        answers = self.edit(("set", "/contiguous", "b", "i4", "", "1"),
                            ("write", "/contiguous", "0,0", "1,1", "1,1", "9"))
        self.assertEqual([answer.split()[0] for answer in answers], ["error", "error"])

    def test_one_bad_object_leaves_the_others_readable(self):
        original = self.path.read_bytes()
        expected = NEW.tool("h5dump", "-d", "/chunked", self.path).split("DATA {")[1].split("}")[0].split()
        for kind, new_kind, body, flags in ((COMMENT, UNKNOWN, b"", 0x80), (DATATYPE, DATATYPE, b"\x1f", 0),
                                            (LAYOUT, LAYOUT, b"\x09", 0), (DATASPACE, CONTINUATION, b"\xee" * 16, 0),
                                            (ATTRIBUTE, ATTRIBUTE, b"\x01\x00\xff\xff", 0)):
            with self.subTest(kind=kind):
                self.path.write_bytes(original)
                self.patch("contiguous", lambda header: header.rewrite(kind, new_kind, body, flags))
                dump = slab5("dump", self.path, status=1)
                self.assertIn(" ".join(expected), " ".join(dump.split()))
                self.assertIn('DATATYPE "type"', dump)
                self.assertIn("compact", slab5("ls", self.path, status=None))


def c_string(size, padding=h5t.STR_NULLTERM):
    string = h5t.C_S1.copy()
    string.set_size(size)
    string.set_strpad(padding)
    return string


def put_attribute(node, name, datatype, space, data=None):
    """Stores `data` as it is."""
    attribute = h5a.create(node.id, name, datatype, space)
    if data is not None:
        call("H5Awrite", attribute, datatype, data)


class Producers(RareStructureTest):
    """What programs do through the C interface, and h5py's own ways do not show."""

    def test_matlab(self):
        class Sequence(ctypes.Structure):
            _fields_ = [("size", ctypes.c_size_t), ("data", ctypes.c_char_p)]

        with self.create(EARLIEST, lambda creation, _: creation.set_userblock(512)) as file:
            empty = file.create_dataset("#refs#/a", data=np.zeros(2, "u8"))
            file["cell"] = np.array([[empty.ref], [empty.ref]], h5py.ref_dtype)
            structure = file.create_group("structure")
            # Its strings are null-terminated by their type, and fill it with no terminator.
            put_attribute(structure, b"MATLAB_class", c_string(6), h5s.create(h5s.SCALAR), b"struct")
            put_attribute(structure, b"MATLAB_fields", h5t.vlen_create(c_string(1)), h5s.create_simple((2,)),
                          (Sequence * 2)((1, b"x"), (4, b"name")))
            structure.create_dataset("x", data=np.ones((3, 2), [("real", "f4"), ("imag", "f4")]), compression=3)
        self.assert_understood()
        self.assert_repacks()

    def test_netcdf(self):
        with self.create(V18) as file:
            scale = file.create_dataset("time", (0,), ">f4", maxshape=(None,), chunks=(1024,), track_order=True)
            scale.make_scale("This is a netCDF dimension but not a netCDF variable.         0")
            creation = h5p.create(h5p.DATASET_CREATE)
            creation.set_chunk((1, 4))
            creation.set_fill_time(h5d.FILL_TIME_NEVER)
            space = h5s.create_simple((2, 4), (h5s.UNLIMITED, 4))
            letters = h5d.create(file.id, b"letters", c_string(1), space, creation)
            call("H5Dwrite", letters, c_string(1), 0, 0, 0, b"ab\0\0wxyz")
            file["letters"].dims[0].attach_scale(scale)
            put_attribute(scale, b"empty text", c_string(1), h5s.create(h5s.NULL))
            put_attribute(scale, b"no numbers", h5t.STD_I32LE, h5s.create(h5s.NULL))
            put_attribute(scale, b"strings", c_string(h5t.VARIABLE), h5s.create_simple((3,)),
                          (ctypes.c_char_p * 3)(None, b"", b"caf\xe9"))
        self.assert_understood()
        self.assert_repacks()

    def test_pytables_and_fortran(self):
        with self.create() as file:
            put_attribute(file, b"pickle", c_string(8), h5s.create(h5s.SCALAR), b"\x80\x02K\x00.\n\0\0")
            put_attribute(file, b"blanks", c_string(4, h5t.STR_SPACEPAD), h5s.create_simple((2,)), b"ab      ")
            wide = np.dtype([(f"column {number}", "u1") for number in range(300)])
            file.create_dataset("wide", data=np.arange(600).astype("u1").view(wide), chunks=(1,), maxshape=(None,))
            padded = np.dtype({"names": ["b", "a"], "formats": ["g", ("S2", (2, 2))], "offsets": [16, 1]})
            file["padded"] = np.ones(2, padded)
            nested = h5t.array_create(h5t.array_create(h5t.STD_B8LE, (2,)), (3,))
            put_attribute(file, b"nested", nested, h5s.create(h5s.SCALAR), b"\0\1\1\0\1\1")
        self.assert_understood()
        self.assert_repacks()

    def test_nexus(self):
        with h5py.File(self.directory / "frames.h5", "w", libver="latest") as frames:
            frames.create_dataset("data", data=GRID.reshape(5, 1, 7), chunks=(1, 1, 7), maxshape=(None, 1, 7))
        with self.create() as file:
            file["entry/data_000001"] = h5py.ExternalLink("frames.h5", "//data")
            file["entry/data_000002"] = h5py.ExternalLink("not written yet.h5", "/data")
            file["entry/relative"] = h5py.SoftLink("./data_000001")
            layout = h5py.VirtualLayout((8, 7), "f4")
            layout[:5] = h5py.VirtualSource(".", "/entry/relative", (5, 1, 7))[:, 0]
            layout[3:8] = h5py.VirtualSource("frames.h5", "data", (5, 1, 7))[:, 0]
            file.create_virtual_dataset("entry/overlapping", layout, fillvalue=np.nan)
        self.assert_understood()

    def test_the_tools_of_libhdf5(self):
        with self.create(V110) as file:
            populate(file)
        shutil.copy(self.path, self.directory / "original.h5")
        NEW.tool("h5format_convert", self.path)
        self.assert_understood()
        OLD.tool("h5repack", "-L", "-s", "8", "-c", "2", "-d", "1", self.directory / "original.h5", self.path)
        self.assert_understood()

    def assert_repacks(self):
        copy = self.directory / "copy.h5"
        slab5("repack", self.path, copy)
        slab5("check", copy)
        self.assert_same_words(NEW.tool("h5dump", self.path), NEW.tool("h5dump", copy))
