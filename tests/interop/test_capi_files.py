"""h5py on slab5's C API: what a killed writer leaves, where a file may lead, and files that libhdf5 then edits."""

import signal
import subprocess
import textwrap
import time
import unittest

import h5py
import numpy as np

from support import BUILD, EMULATOR, NEW, TOOL, InteropTest, run, slab5


def on_slab5(script: str, *variables: str) -> list[object]:
    source = "import h5py, numpy as np\n" + textwrap.dedent(script)
    return ["env", *variables, TOOL, "run", "--", NEW.interpreter, "-u", "-c", source]


@unittest.skipIf(EMULATOR or not (BUILD / "capi/libhdf5.so.320").exists(), "needs the C API, built for this machine")
class H5pyOnSlab5(InteropTest):
    def output_of(self, script: str, *variables: str) -> str:
        return run(*on_slab5(script, *variables), cwd=self.directory)

    def test_a_killed_writer_loses_nothing_that_it_flushed(self) -> None:
        script = """
            f = h5py.File("log.h5", "w")
            rows = f.create_dataset("rows", (0, 50), "i4", maxshape=(None, 50), chunks=(7, 50), compression="gzip")
            for step in range(10**6):
                rows.resize(step + 1, axis=0)
                rows[step] = step
                f.create_group(f"step{step}").attrs["name"] = "x" * step
                f.flush()
                print(step)
        """
        for last_seen, durability in [(0, ""), (9, "kill"), (31, ""), (120, "kill")]:
            command = list(map(str, on_slab5(script, f"SLAB5_DURABILITY={durability}")))
            with subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE, text=True) as writer:
                assert writer.stdout is not None
                for _ in range(last_seen + 1):
                    flushed = int(writer.stdout.readline())
                writer.send_signal(signal.SIGKILL)
                flushed = max([flushed, *map(int, writer.stdout.read().split())])
            slab5("recover", self.directory / "log.h5")
            slab5("check", self.directory / "log.h5")
            with h5py.File(self.directory / "log.h5") as f:
                np.testing.assert_array_equal(f["rows"][:flushed + 1, 49], np.arange(flushed + 1))
                self.assertEqual(f[f"step{flushed}"].attrs["name"], "x" * flushed)

    def test_h5clear_frees_the_file_of_a_killed_swmr_writer(self) -> None:
        script = """import h5py, os
f = h5py.File("log.h5", "w", libver="latest")
f["d"] = [1, 2]
f.swmr_mode = True
os._exit(0)"""
        run(NEW.interpreter, "-c", script, cwd=self.directory)
        self.assertRaises(OSError, h5py.File, self.directory / "log.h5")
        run(TOOL, "run", "--", NEW.prefix / "bin/h5clear", "-s", self.directory / "log.h5")
        with h5py.File(self.directory / "log.h5") as f:
            self.assertEqual(list(f["d"]), [1, 2])

    def test_h5watch_prints_the_fields_of_new_rows(self) -> None:
        path, row = self.directory / "rows.h5", np.array((5, 0.5), [("a", "i4"), ("b", "f8")])
        watch = [TOOL, "run", "--", NEW.prefix / "bin/h5watch", "--fields=b,a", "--label", f"{path}/d"]
        with h5py.File(path, "w", libver="latest") as f, open(self.directory / "seen", "w+") as seen:
            rows = f.create_dataset("d", (1,), row.dtype, maxshape=(None,), fillvalue=row)
            f.swmr_mode = True
            with subprocess.Popen(list(map(str, watch)), stdout=seen) as watcher:
                # It may first see any of the shapes.
                while watcher.poll() is None and "}" not in (self.directory / "seen").read_text():
                    rows.resize(len(rows) + 1, axis=0)
                    rows.flush()
                    time.sleep(0.1)
                watcher.kill()
        self.assertIn("{b=0.5, a=5}", (self.directory / "seen").read_text())

    def test_the_environment_chooses_the_default_driver(self) -> None:
        for driver in ("core", "stdio", "split"):
            self.output_of(f'h5py.File("{driver}", "w")["d"] = 7', f"HDF5_DRIVER={driver}")
            check = f'import h5py; print(h5py.File("{driver}")["d"][()])'
            found = run("env", f"HDF5_DRIVER={driver}", NEW.interpreter, "-c", check, cwd=self.directory)
            self.assertEqual(found, "7\n")
        script = """
            try:
                h5py.File("other.h5", "w")
            except Exception as error:
                print(error)
        """
        self.assertIn("HDF5_DRIVER", self.output_of(script, "HDF5_DRIVER=unknown"))

    def test_a_file_object_is_called_only_on_the_callers_thread(self) -> None:
        script = """
            import io, threading
            threads = set()
            class Stream(io.BytesIO):
                def seek(self, *where):
                    threads.add(threading.get_ident())
                    return super().seek(*where)
            stream, values = Stream(), np.arange(4e6).reshape(2000, 2000)
            with h5py.File(stream, "w") as f:
                f.create_dataset("d", data=values, chunks=(100, 100), compression=1)
            with h5py.File(stream) as f:
                print((f["d"][:] == values).all(), threads == {threading.get_ident()})
        """
        self.assertEqual(self.output_of(script), "True True\n")

    def test_a_stride_with_a_list_has_no_limit_on_blocks(self) -> None:
        script = """
            f = h5py.File("list.h5", "w")
            tall = f.create_dataset("tall", data=(np.arange(60_000_000) % 251).astype("u1").reshape(-1, 10))
            print((tall[::2, [1, 5, 8]] == tall[:][::2, [1, 5, 8]]).all())
            values = np.arange(3 * 200 * 900).reshape(3, 200, 900)
            cube = f.create_dataset("cube", data=values, chunks=(2, 30, 70), compression=1)
            rows = sorted({i * i % 200 for i in range(200)})
            cube[:, rows, 1::3] = values[:, rows, 1::3] = -values[:, rows, 1::3]
            print((cube[:] == values).all())

            space, mask = cube.id.get_space(), np.zeros(values.shape, bool)
            space.select_none()
            for start, step, block in [(0, 5, 2), (1, 7, 3), (3, 4, 1)]:
                space.select_hyperslab((0, start, start), (3, 25, 120), (1, step, step), (1, block, block),
                                       h5py.h5s.SELECT_OR)
                picked = [start + at * step + within for at in range(120) for within in range(block)]
                mask[np.ix_(range(3), picked[:25 * block], picked)] = True
            found = np.empty(space.get_select_npoints(), "f8")
            cube.id.read(h5py.h5s.create_simple(found.shape), space, found)
            print(np.array_equal(found, values[mask]))
        """
        self.assertEqual(self.output_of(script).split(), ["True"] * 3)

    def test_a_fill_value_goes_through_the_programs_converters(self) -> None:
        self.output_of("""
            f = h5py.File("fill.h5", "w")
            f.create_dataset("kind", (2,), h5py.enum_dtype({"sea": 1, "missing": 255}), fillvalue=255)
            f.create_dataset("name", (2,), "S4", fillvalue=b"none")
        """)
        with h5py.File(self.directory / "fill.h5") as f:
            self.assertEqual((f["kind"][1], f["name"][1]), (255, b"none"))

    def test_common_errors_have_the_words_that_programs_look_for(self) -> None:
        script = """
            import fcntl
            with h5py.File("a.h5", "w") as f:
                f["d"] = np.arange(999)
            f, other = h5py.File("a.h5"), h5py.File("b.h5", "w")
            open("cut.h5", "wb").write(open("a.h5", "rb").read()[:-99])
            open("text", "w").write("text")
            fcntl.flock(held := open("held.h5", "w"), fcntl.LOCK_EX)
            for call in CALLS:
                try:
                    eval(call)
                except Exception as error:
                    print(error.args[-1])
        """
        words = {"f['no']": "doesn't exist", "f.attrs['no']": "can't locate attribute",
                 "f.create_group('g')": "no write intent on file",
                 "[other.create_group(name) for name in 'gg']": "name already exists",
                 "h5py.File('cut.h5')": "truncated file", "h5py.File('text')": "file signature not found",
                 "h5py.File('held.h5')": "unable to lock file"}
        lines = self.output_of(script.replace("CALLS", repr(list(words)))).splitlines()
        for wanted, line in zip(words.values(), lines, strict=True):
            self.assertIn(wanted, line)

    def test_a_file_leads_outside_its_tree_only_where_that_is_allowed(self) -> None:
        (self.directory / "in").mkdir()
        with h5py.File(self.directory / "outside.h5", "w") as f:
            f["d"] = [7]
        with h5py.File(self.directory / "in/second.h5", "w") as f:
            f["link"] = h5py.ExternalLink("../outside.h5", "d")
        raw = self.directory / "in/values.raw"
        with h5py.File(self.directory / "in/first.h5", "w") as f:
            f["link"] = h5py.ExternalLink("../outside.h5", "d")
            f["chain"] = h5py.ExternalLink("second.h5", "link")
            f.create_dataset("raw", data=[7], external=str(raw))
            layout = h5py.VirtualLayout((1,), "i8")
            layout[:] = h5py.VirtualSource("../outside.h5", "d", (1,))
            f.create_virtual_dataset("virtual", layout)
        script = """
            f = h5py.File("in/first.h5")
            for name in f:
                try:
                    print(f[name][0])
                except (KeyError, OSError) as error:
                    print("denied" if "SLAB5_ALLOW_DIRS" in str(error) else error)
        """
        self.assertEqual(self.output_of(script).split(), ["denied"] * 4)
        self.assertEqual(self.output_of(script, f"SLAB5_ALLOW_DIRS={self.directory}").split(), ["7"] * 4)

    def test_a_source_may_be_open_for_writing_and_be_replaced(self) -> None:
        script = """
            source = h5py.File("source.h5", "w")
            source["d"] = [1]
            layout = h5py.VirtualLayout((1,), "i8")
            layout[:] = h5py.VirtualSource(source["d"])
            with h5py.File("view.h5", "w") as f:
                f.create_virtual_dataset("v", layout)
            view = h5py.File("view.h5")["v"]
            source["d"][0] = 2
            print(view[0])
            source.close()
            print(view[0])
            with h5py.File("source.h5", "w") as source:
                source["d"] = [3]
            print(view[0])
        """
        self.assertEqual(self.output_of(script).split(), ["2", "2", "3"])

    def test_a_closed_virtual_dataset_lets_go_of_its_sources(self) -> None:
        script = """
            import os
            for name, value in [("s.h5", 1), ("next.h5", 2)]:
                with h5py.File(name, "w") as f:
                    f["d"] = [value]
            layout = h5py.VirtualLayout((1,), "i8")
            layout[:] = h5py.VirtualSource("s.h5", "d", (1,))
            with h5py.File("v.h5", "w") as f:
                f.create_virtual_dataset("v", layout)
            with h5py.File("v.h5") as f:
                first = f["v"][0]
                os.replace("next.h5", "s.h5")
                print(first, f["v"][0])
        """
        self.assertEqual(self.output_of(script), "1 2\n")

    def test_creating_truncates_at_once_and_in_place(self) -> None:
        (self.directory / "old.h5").write_bytes(bytes(10**6))
        script = """
            import os
            os.link("old.h5", "other.h5")
            with h5py.File("old.h5", "w"):
                print(os.path.getsize("old.h5") < 10**6)
            print(h5py.is_hdf5("other.h5"))
        """
        self.assertEqual(self.output_of(script).split(), ["True", "True"])

    def test_libhdf5_edits_files_with_unusual_superblocks(self) -> None:
        self.output_of("""
            for low in h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_V110:
                for strategy in None, 0, 1, 2, 3:
                    fcpl, fapl = h5py.h5p.create(h5py.h5p.FILE_CREATE), h5py.h5p.create(h5py.h5p.FILE_ACCESS)
                    if strategy is None:
                        fcpl.set_sizes(4, 4)  # With these, libhdf5 cannot read its own persistent free space.
                    else:
                        fcpl.set_file_space_strategy(strategy, True, 10)
                    fapl.set_libver_bounds(low, h5py.h5f.LIBVER_LATEST)
                    fapl.set_alignment(1, 64)
                    with h5py.File(h5py.h5f.create(f"{low}-{strategy}.h5".encode(), fcpl=fcpl, fapl=fapl)) as f:
                        for index in range(30):
                            f.create_dataset(str(index), data=np.arange(index + 5), chunks=index % 2 == 0 or None)
        """)
        paths = list(self.directory.glob("*.h5"))
        self.assertEqual(len(paths), 10)
        for path in paths:
            with h5py.File(path, "r+") as f:
                self.assertEqual(f.id.get_create_plist().get_sizes(), (4, 4) if "None" in path.name else (8, 8))
                del f["3"]
                f["new"] = np.arange(500)
            slab5("check", path)
            with h5py.File(path) as f:
                self.assertEqual((f["29"][-1], f["new"][-1]), (33, 499))
