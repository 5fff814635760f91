"""slab5 attr, mv and concat, with h5py as the judge of what they write."""

import json
import random

import h5py
import hdf5plugin
import numpy as np

from support import BOTH, InteropTest, slab5


class EditTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "file.h5"

    def refuses(self, cause, *words, status=1):
        """The file must be as it was."""
        before = self.directory / "before.h5"
        before.write_bytes(self.path.read_bytes())
        self.assertRegex(slab5(*words, status=status), cause)
        slab5("diff", before, self.path)

    def tearDown(self):
        if self.path.exists():
            slab5("check", self.path)
            for library in BOTH:
                library.tool("h5dump", "-H", self.path)


class AttrTest(EditTest):
    def stored(self, name):
        with h5py.File(self.path) as file:
            return file.attrs.get_id(name).get_type(), np.asarray(file.attrs[name]).tolist()

    def test_an_attribute_keeps_its_type(self):
        colour = h5py.enum_dtype({"RED": 1, "BLUE": 7}, ">i2")
        cases = {"small": (np.array(1, ">i2"), "-300", -300),
                 "huge": (np.uint64(1), "18446744073709551615", 2 ** 64 - 1),
                 "single": (np.float32(1), "-inf", -np.inf),
                 "one": (np.array([1.5]), "2", [2.0]),
                 "grown": (np.zeros(2, "u1"), "[[1, 2], [3, 4]]", [[1, 2], [3, 4]]),
                 "text": ("m", '["µm"]', '["µm"]'),
                 "digits": ("m", "12", "12"),
                 "fixed": (np.bytes_("metre"), "mm", b"mm"),
                 "names": (["a", "b"], '["x", "", "z"]', ["x", "", "z"]),
                 "flag": (False, "true", True),
                 "colour": (np.array(1, colour), "BLUE", 7),
                 "pair": (np.zeros((), [("a", "i1"), ("b", "f4")]), '{"b": 0.5, "a": 3}', (3, 0.5)),
                 "wave": (1j, '{"r": 1, "i": 2}', 1 + 2j)}
        with h5py.File(self.path, "w") as file:
            file.attrs.update({name: old for name, (old, _, _) in cases.items()})
        for name, (_, text, expected) in cases.items():
            with self.subTest(name):
                kept = self.stored(name)[0].copy()
                slab5("attr", "set", self.path, "/", name, text)
                self.assertEqual(self.stored(name), (kept, expected))
                slab5("attr", "set", self.path, "/", name, slab5("attr", "get", self.path, "/", name)[:-1])
                self.assertEqual(self.stored(name), (kept, expected))
        for name, text in (("small", "40000"), ("small", "1.5"), ("small", "x"), ("huge", "18446744073709551616"),
                           ("single", "1e99"), ("fixed", "millimetre"), ("colour", "GREEN"), ("colour", "3"),
                           ("grown", "[[1], [2, 3]]"), ("pair", '{"a": 1}'), ("names", '["a", 1]')):
            self.refuses("--type changes it", "attr", "set", self.path, "/", name, text)
        slab5("attr", "set", "--type=string:10", self.path, "/", "fixed", "millimetre")
        self.assertEqual(self.stored("fixed")[1], b"millimetre")

    def test_a_new_attribute_is_what_it_looks_like(self):
        h5py.File(self.path, "w").close()
        cases = {"3": 3, "-0.5": -0.5, "[1, 2.5]": [1.0, 2.5], "false": False, "mm": "mm", "007": "007", "": "",
                 '["a", "b"]': ["a", "b"], "1" * 30: "1" * 30, "[broken": "[broken"}
        for index, (text, expected) in enumerate(cases.items()):
            slab5("attr", "set", self.path, "/", index, text)
            self.assertEqual(repr(self.stored(str(index))[1]), repr(expected))
        self.assertEqual(list(json.loads(slab5("attr", "get", "-j", self.path, "/")).values()), list(cases.values()))
        self.refuses("absent", "attr", "rm", self.path, "/", "0", "absent")
        slab5("attr", "rm", self.path, "/", *range(1, len(cases)))
        self.assertEqual(slab5("attr", "get", self.path, "/"), "0 = 3\n")

    def test_text_as_netcdf_stores_it_and_a_list_in_python_s_quotes(self):
        with h5py.File(self.path, "w") as file:
            text = h5py.h5t.C_S1.copy()
            text.set_size(4)
            h5py.h5a.create(file.id, b"units", text, h5py.h5s.create(h5py.h5s.SCALAR)).write(np.array(b"degC"), text)
            file.attrs["axes"] = ["a", "b"]
        slab5("attr", "set", self.path, "/", "units", "degF")
        self.assertEqual(self.stored("units")[1], b"degF")
        self.refuses("double quotes", "attr", "set", self.path, "/", "axes", "['x', 'y']")

    def test_references_and_committed_types(self):
        with h5py.File(self.path, "w") as file:
            file["type"], file["a"], file["b"] = np.dtype("i2"), 1, 2
            file.attrs["to"] = file["a"].ref
            file.attrs.create("typed", 1, dtype=file["type"])
        slab5("attr", "set", self.path, "/", "to", "/b")
        slab5("attr", "set", self.path, "/", "typed", "[1, 2]")
        with h5py.File(self.path) as file:
            self.assertEqual(file[file.attrs["to"]].name, "/b")
            self.assertTrue(file.attrs.get_id("typed").get_type().committed())


class MvTest(EditTest):
    def test_a_link_cannot_replace_what_it_leads_to(self):
        with h5py.File(self.path, "w") as file:
            file["g/x"] = [1, 2]
            file["link"] = h5py.SoftLink("/g/x")
        self.refuses("would remove", "mv", "--replace", self.path, "/link", "/g/x")

    def test_all_move_or_none(self):
        with h5py.File(self.path, "w") as file:
            file.update({"a": 1, "b": 2, "g/a": 3, "soft": h5py.SoftLink("/b"), "old": h5py.SoftLink("/gone")})
            file.attrs["to"] = file["a"].ref
        self.refuses("taken", "mv", self.path, "b", "a", "g")
        self.refuses("absent", "mv", self.path, "b", "absent", "g")
        self.refuses("two links", "mv", "--replace", self.path, "a", "g/a", "new/")
        self.refuses("already", "mv", "--replace", self.path, "a", "/a")
        self.refuses("/g", "mv", self.path, "g", "g/below", status=2)
        self.refuses("only move into a group", "mv", self.path, "a", "b", "c", status=2)
        warnings = slab5("mv", "--replace", self.path, "a", "b", "g", status=None)
        self.assertEqual(warnings, "slab5: warning: /soft names /b, which now leads nowhere\n")
        slab5("mv", self.path, "g", "x/y")
        with h5py.File(self.path) as file:
            self.assertEqual({name: item[()] for name, item in file["x/y"].items()}, {"a": 1, "b": 2})
            self.assertEqual(file[file.attrs["to"]].name, "/x/y/a")


class ConcatTest(EditTest):
    def runs(self, arrays, options):
        paths = [self.directory / f"run%{index}.h5" for index in range(len(arrays))]
        for path, array, own in zip(paths, arrays, options):
            with h5py.File(path, "w") as file:
                file.create_dataset("d", data=array, **own).attrs.update(units="m", name=path.name)
        return paths

    def test_random_runs_join_as_in_numpy(self):
        rng, numbers = random.Random(1), np.random.default_rng(1)
        for case in range(40):
            shape = [rng.randint(1, 6) for _ in range(rng.randint(1, 3))]
            stacks = rng.random() < 0.3
            axis = rng.randrange(len(shape) + stacks)
            dtype = np.dtype(rng.choice(["<i2", ">f8", "S3", "i1,f4"]))
            shapes = [[rng.choice([0, 2, 4, 5]) if at == axis and not stacks else length
                       for at, length in enumerate(shape)] for _ in range(rng.randint(1, 4))]
            arrays = [numbers.integers(0, 99, each).astype(dtype) for each in shapes]
            chunked = {"chunks": (2,) * len(shape), "maxshape": (None,) * len(shape)}
            layouts = [{}, chunked, {**chunked, "compression": 4, "shuffle": True}]
            usual = rng.choice(layouts)
            paths = self.runs(arrays, [usual if rng.random() < 0.8 else rng.choice(layouts) for _ in arrays])
            options = ["--stack"] * stacks + ["--virtual"] * (rng.random() < 0.3)
            with self.subTest(case=case, shapes=shapes, options=options):
                slab5("concat", *options, "-a", axis, "-s", "d", "-d", case, "-o", self.path, *paths)
                with h5py.File(self.path) as file:
                    joined = file[str(case)]
                    np.testing.assert_array_equal(joined[...], (np.stack if stacks else np.concatenate)(arrays, axis))
                    self.assertEqual((joined.dtype, joined.attrs["units"]), (dtype, "m"))
                    self.assertEqual("name" in joined.attrs, len(paths) == 1)

    def test_chunks_pass_undecoded(self):
        """h5py's deflate and the lossy ZFP give other bytes than a second encoding would."""
        frames = np.random.default_rng(2).normal(size=(2, 8, 16, 16)).round(1)
        for name, filters in ("deflate", {"compression": 1}), ("zfp", hdf5plugin.Zfp(rate=4)), \
                ("lz4", hdf5plugin.Bitshuffle()), ("sz", hdf5plugin.SZ(absolute=0.1)):
            paths = self.runs(frames, [{"chunks": (4, 16, 16), **filters}] * 2)
            slab5("concat", "-s", "d", "-d", name, "-o", self.path, *paths)
            with h5py.File(self.path) as file, h5py.File(paths[1]) as last:
                self.assertEqual(file[name].id.read_direct_chunk((12, 0, 0)), last["d"].id.read_direct_chunk((4, 0, 0)))
                np.testing.assert_array_equal(file[name][8:], last["d"])
        slab5("rm", self.path, "sz")

    def test_values_are_not_encoded_lossily_twice(self):
        frames = np.random.default_rng(3).normal(size=(2, 6, 8))
        paths = self.runs(frames, [{"chunks": (4, 8), **hdf5plugin.Zfp(rate=4)}] * 2)
        self.assertIn("left out", slab5("concat", "-s", "d", "-o", self.path, *paths, status=None))
        with h5py.File(self.path) as file, h5py.File(paths[0]) as first, h5py.File(paths[1]) as last:
            np.testing.assert_array_equal(file["d"], np.concatenate([first["d"], last["d"]]))

    def test_unwritten_elements_keep_their_run_s_fill_value(self):
        paths = self.runs([None] * 3, [{"shape": (length,), "dtype": "i4", "chunks": (4,), "fillvalue": fill}
                                       for length, fill in ((10 ** 12 + 1, 7), (40, 7), (8, -1))])
        with h5py.File(paths[1], "a") as file:
            file["d"][39] = 5
        slab5("concat", "-s", "d", "-o", self.path, *paths)
        with h5py.File(self.path) as file:
            self.assertEqual(file["d"][-10:].tolist(), [7, 5] + [-1] * 8)

    def test_scalars_and_strings(self):
        slab5("concat", "--stack", "-s", "d", "-o", self.path, *self.runs(["a", "", "ccc"], [{}] * 3))
        slab5("concat", "-s", "d", "-d", "twice", "-o", self.path, self.path, self.path)
        with h5py.File(self.path) as file:
            self.assertEqual(file["twice"][...].tolist(), [b"a", b"", b"ccc"] * 2)

    def test_a_url_is_never_mapped(self):
        url = "http://user:secret@127.0.0.1:1/run.h5"
        self.assertIn("cannot map a URL", slab5("concat", "--virtual", "-s", "d", "-o", self.path, url, url, status=2))
        self.assertFalse(self.path.exists())

    def test_a_failure_changes_nothing(self):
        for second, cause in (np.zeros((2, 4)), "does not fit"), (np.zeros((2, 3), "f4"), "type"), (1.0, "no axis"):
            paths = self.runs([np.zeros((2, 3)), second], [{}] * 2)
            self.assertRegex(slab5("concat", "-s", "d", "-o", self.path, *paths, status=1), cause)
            self.assertFalse(self.path.exists())
        paths = self.runs([np.zeros(4), np.array([0, 0, 0, 1.5])], [{}, {"fletcher32": True}])
        paths[1].write_bytes(paths[1].read_bytes().replace(np.float64(1.5).tobytes(), bytes(8)))
        h5py.File(self.path, "w").close()
        self.refuses("checksum", "concat", "-s", "d", "-o", self.path, *paths)
