"""The repack, copy and rm subcommands, with libhdf5 as the judge."""

import os
import signal
import struct
import subprocess
import sys
import time
import unittest
from pathlib import Path

import h5py
import numpy as np
from support import BOTH, NEW, TOOL, InteropTest, command_line, slab5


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


def address_of(path: Path, name: str) -> int:
    with h5py.File(path) as file:
        return int(h5py.h5o.get_info(file[name].id).addr)


def patch(path: Path, offset: int, data: bytes) -> None:
    with open(path, "r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def set_link_count(path: Path, name: str, count: int) -> None:
    """A version 1 header has no checksum."""
    patch(path, address_of(path, name) + 4, struct.pack("<I", count))


class OtherWriters(InteropTest):
    """Files as JLD2, PureHDF and libhdf5's own deletions leave them."""

    def setUp(self) -> None:
        super().setUp()
        self.source = self.directory / "in.h5"
        self.target = self.directory / "out.h5"

    def create(self) -> h5py.File:
        return h5py.File(self.source, "w", libver="earliest")

    def copy(self, name: str, *options: str, status: int = 0) -> str:
        return slab5("copy", *options, "-i", self.source, "-o", self.target, "-s", name, "-d", name, status=status)

    def test_objects_without_names_are_kept(self) -> None:
        with self.create() as file:
            file["leaf"], file["part"] = [1, 2, 3], [4, 5, 6]
            file["node"] = np.array([(7, file["leaf"].ref)], [("n", "i4"), ("next", h5py.ref_dtype)])
            file["node"].attrs.create("region", file["part"].regionref[1:], dtype=h5py.regionref_dtype)
            file.create_dataset("head", data=[file["node"].ref], dtype=h5py.ref_dtype)
        slab5("rm", self.source, "leaf", "node", "part")
        self.copy("head")
        slab5("repack", "--overwrite", self.source, self.source)
        for path in (self.source, self.target):
            self.assertNotIn("warning", slab5("check", path))
            for library in BOTH:
                library.python("""
                    with h5py.File(sys.argv[1], "r+") as file:
                        file.require_dataset("more", (1000,), "i4")[:] = -1
                        node = file[file["head"][0]]
                        assert list(file) == ["head", "more"] and list(file[node[0]["next"]]) == [1, 2, 3]
                        assert list(file[node.attrs["region"]][node.attrs["region"]]) == [5, 6]
                    """, path)

    def test_a_reference_that_cannot_be_kept(self) -> None:
        with self.create() as file:
            file["named"] = [1]
            file.create_dataset("gone", (10000,), "i8")
            for name in ("named", "gone"):
                file.create_dataset("to_" + name, data=[file[name].ref], dtype=h5py.ref_dtype)
            file["gone"][:] = 1  # Deleting it leaves its header, and cuts its elements off the file's end.
        with h5py.File(self.source, "r+") as file:
            del file["gone"]
        self.assertIn("--null-references", self.copy("to_named", status=1))
        self.assertIn("null", self.copy("to_gone", status=1))
        self.assertFalse(self.target.exists())
        self.assertIn("dangles", slab5("check", self.source))
        self.copy("to_named", "--null-references")
        self.copy("to_named", "--null-references", "--replace")
        slab5("repack", "--overwrite", self.source, self.source)
        with h5py.File(self.target) as copied, h5py.File(self.source) as packed:
            self.assertFalse(copied["to_named"][0] or packed["to_gone"][0])

    def test_counts_that_are_too_low(self) -> None:
        with self.create() as file:
            file["type"] = np.dtype("i8")
            file["b"] = file.create_dataset("a", data=[1, 2], dtype=file["type"])
        for name in ("type", "a"):
            set_link_count(self.source, name, 1)
        self.assertEqual(slab5("check", self.source).count("warning"), 2)
        slab5("rm", self.source, "a", "type")
        self.assertNotIn("warning", slab5("check", self.source))
        with h5py.File(self.source) as file:
            self.assertEqual(list(file["b"]), [1, 2])

    def test_scales_are_detached(self) -> None:
        with self.create() as file:
            for name in "tuxy":
                file[name] = [1, 2]
            for scale in "xy":
                file[scale].make_scale(scale)
                for user in "tu":
                    file[user].dims[0].attach_scale(file[scale])
        self.copy("t")
        self.copy("x")
        slab5("rm", self.source, "x", "u")
        with h5py.File(self.target) as file:
            self.assertEqual((list(file["t"].attrs), list(file["x"].attrs)), ([], ["CLASS", "NAME"]))
        with h5py.File(self.source, "r+") as file:
            self.assertEqual((file["t"].dims[0].keys(), len(file["y"].attrs["REFERENCE_LIST"])), (["y"], 1))
            file["t"].dims[0].detach_scale(file["y"])

    def test_a_mapping_of_its_own_file_follows_its_source(self) -> None:
        with self.create() as file:
            file["g/source"] = [1, 2]
            layout = h5py.VirtualLayout((2,), "i8")
            layout[:] = h5py.VirtualSource(".", "g/source", (2,))
            file["g"].create_virtual_dataset("view", layout)
        with h5py.File(self.target, "w") as file:
            file["g/source"] = [8, 9]
        options = ("copy", "-i", self.source, "-o", self.target)
        self.assertIn("not copied", slab5(*options, "-s", "g/view", "-d", "alone", status=1))
        slab5(*options, "-s", "g", "-d", "100%b")
        with h5py.File(self.target) as file:
            self.assertEqual(list(file["100%b/view"]), [1, 2])

    def test_other_chunks_do_not_lose_digits_again(self) -> None:
        values = np.random.default_rng(1).random(100)
        with self.create() as file:
            file.create_dataset("decimal", data=values, chunks=(10,), scaleoffset=2, compression="gzip")
            file.create_dataset("integer", data=np.arange(100), chunks=(10,), scaleoffset=0)
        sources = [self.source]
        if "zfp" in slab5("--version"):
            sources.insert(0, self.directory / "zfp.h5")
            slab5("repack", "--filter=zfp-precision=9", "--chunks=16", self.source, sources[0])
        for source in sources:
            slab5("repack", "--overwrite", "--chunks=7", source, self.target)
            slab5("diff", source, self.target)
        with h5py.File(self.target) as file:
            self.assertEqual((file["decimal"].compression, file["integer"].scaleoffset), ("gzip", 0))

    def test_shared_storage_is_not_multiplied(self) -> None:
        def share(first: bytes, others: list[bytes]) -> None:
            image = self.source.read_bytes()
            for other in others:
                image = image.replace(other, first)
            self.source.write_bytes(image)
            self.assertIn("share their storage", slab5("repack", self.source, self.target, status=1))
            self.assertIn("share their storage", self.copy("g", status=1))
            self.assertEqual(list(self.directory.iterdir()), [self.source])

        size = 123456
        with self.create() as file:
            offset = file.create_dataset("g/0", data=np.ones(size, "u1")).id.get_offset()
            for number in range(1, 50):
                file.create_dataset(f"g/{number}", (size,), "u1")
        share(struct.pack("<QQ", offset, size), [b"\xff" * 8 + struct.pack("<Q", size)])
        for fill in (None, "fill"):
            with self.create() as file:
                texts = file.create_dataset("g/texts", data=["x" * size] + ["y"] * 50, fillvalue=fill)
                offset = texts.id.get_offset()
            elements = self.source.read_bytes()[offset:offset + 51 * 16]
            share(elements[:16], [elements[at:at + 16] for at in range(16, len(elements), 16)])

    def test_a_region_reference_may_be_repeated(self) -> None:
        with self.create() as file:
            region = file.create_dataset("d", data=np.arange(200)).regionref[np.arange(200) % 2 == 0]
            file.create_dataset("regions", data=[region] * 200, dtype=h5py.regionref_dtype)
        slab5("repack", self.source, self.target)
        with h5py.File(self.target) as file:
            self.assertEqual(list(file["d"][file["regions"][199]]), list(range(0, 200, 2)))

    def test_strings_that_are_never_filled(self) -> None:
        with self.create() as file:
            file.create_dataset("s", (4,), h5py.string_dtype(), chunks=(2,))[0] = "a"
        image, at = self.source.read_bytes(), address_of(self.source, "s") + 16
        while image[at] != 5:  # The fill value message.
            at += 8 + struct.unpack_from("<H", image, at + 2)[0]
        patch(self.source, at + 10, b"\1")
        slab5("repack", self.source, self.target)
        with h5py.File(self.target) as file:
            self.assertEqual((list(file["s"]), file["s"].id.get_num_chunks()), ([b"a", b"", b"", b""], 1))

    def test_times_and_pages_are_kept(self) -> None:
        def facts(path: Path) -> list[object]:
            with h5py.File(path) as file:
                creation = file.id.get_create_plist()
                return [creation.get_file_space_strategy()[0], creation.get_file_space_page_size(),
                        *(h5py.h5o.get_info(file[name].id).ctime for name in ("/", "d", "g", "t"))]

        paged: dict[str, object] = {"fs_strategy": "page", "fs_page_size": 8192}
        with_user_block: dict[str, object] = {"userblock_size": 8192, **paged}
        for options in ({"libver": "earliest"}, {"libver": "latest"}, paged, with_user_block):
            with h5py.File(self.source, "w", track_times=True, **options) as file:
                file.create_dataset("d", data=np.arange(5000), track_times=True).attrs["a"] = 1
                file.create_group("g", track_times=True)
                file["t"] = np.dtype("i4")
            slab5("repack", "--overwrite", self.source, self.target)
            self.assertEqual(facts(self.source), facts(self.target))
            self.assertTrue(facts(self.target)[3])
            for library in BOTH:
                library.tool("h5diff", self.source, self.target)
            with h5py.File(self.target, "r+") as file:
                file["more"] = np.arange(3000)
            slab5("check", self.target)

    def test_check_finds_an_enumerator_without_a_name(self) -> None:
        enum = h5py.enum_dtype({"A": 0, "QQQ": 1}, "i1")
        for make in (lambda file: file.create_dataset("d", (1,), [("member", enum, (2,))]),
                     lambda file: file.attrs.create("a", [0], dtype=enum),
                     lambda file: file.update(t=enum)):
            with self.create() as file:
                make(file)
            self.source.write_bytes(self.source.read_bytes().replace(b"QQQ", bytes(3)))
            self.assertIn("an enumerator has no name", slab5("check", self.source, status=1))

    def test_check_finds_used_space_that_is_listed_as_free(self) -> None:
        with h5py.File(self.source, "w", libver="earliest", fs_strategy="fsm", fs_persist=True) as file:
            offsets = [file.create_dataset(name, data=np.arange(5000)).id.get_offset() for name in "abc"]
        with h5py.File(self.source, "r+") as file:
            del file["b"]
        slab5("check", self.source)
        layouts = [struct.pack("<QQ", offset, 40000) for offset in offsets]
        self.source.write_bytes(self.source.read_bytes().replace(layouts[0], layouts[1]))
        self.assertIn("as free", slab5("check", self.source, status=1))


@unittest.skipUnless(sys.platform == "linux", "it looks at /proc")
class Replacing(InteropTest):
    def setUp(self) -> None:
        super().setUp()
        self.source = self.directory / "in.h5"
        self.target = self.directory / "out.h5"
        with h5py.File(self.source, "w") as file:
            for number in range(3000):
                file[f"g/{number}"] = [number]

    def start_writing(self, *arguments: object) -> "subprocess.Popen[bytes]":
        """Returns the tool stopped, once it has opened a second file in the directory."""
        process = subprocess.Popen(command_line(TOOL, *arguments), stderr=subprocess.PIPE)
        while process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            if os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code != os.CLD_STOPPED:
                break
            files = {os.readlink(entry) for entry in Path(f"/proc/{process.pid}/fd").iterdir()}
            if sum(name.startswith(f"{self.directory}/") for name in files) > 1:
                return process
            process.send_signal(signal.SIGCONT)
            time.sleep(0.0005)
        process.communicate()
        self.skipTest("the tool ended before it could be stopped")

    def finish(self, process: "subprocess.Popen[bytes]") -> str:
        process.send_signal(signal.SIGCONT)
        return process.communicate()[1].decode()

    def test_an_interrupted_command_leaves_no_partial_file(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            for arguments in (("repack", self.source, self.target),
                              ("copy", "-i", self.source, "-o", self.target, "-s", "g", "-d", "g")):
                process = self.start_writing(*arguments)
                process.send_signal(number)
                self.finish(process)
                if self.target.exists():  # The signal came after the last object.
                    NEW.tool("h5diff", self.source, self.target)
                    self.target.unlink()
                self.assertEqual(list(self.directory.iterdir()), [self.source])

    def test_a_file_that_appears_meanwhile_stays(self) -> None:
        process = self.start_writing("repack", self.source, self.target)
        self.target.write_text("precious")
        self.assertIn("taken its name", self.finish(process))
        self.assertEqual(self.target.read_text(), "precious")

    def test_no_writer_gets_in_before_the_replacement(self) -> None:
        process = self.start_writing("repack", "--overwrite", self.source, self.source)
        self.assertIn("lock", slab5("rm", self.source, "g", status=1))
        self.assertEqual(self.finish(process), "")

    @unittest.skipUnless(os.name == "posix" and os.geteuid() == 0, "it changes owners")
    def test_the_owner_is_kept(self) -> None:
        os.chown(self.source, 1234, 1235)
        self.source.chmod(0o640)
        slab5("repack", "--overwrite", self.source, self.source)
        status = self.source.stat()
        self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777), (1234, 1235, 0o640))
