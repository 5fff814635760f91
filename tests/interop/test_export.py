"""What pandas and Pillow make of slab5 export's files."""

import csv
import json
import resource
import signal
import subprocess
import textwrap

import h5py
import numpy as np

from support import TOOL, InteropTest, command_line, nexus_python, run, slab5


class ExportTest(InteropTest):
    def export(self, values, name, *options):
        with h5py.File(self.directory / "file.h5", "w") as file:
            file["d"] = values
        slab5("export", "--overwrite", *options, self.directory / "file.h5", "d", self.directory / name)
        return self.directory / name

    def read_with(self, script, path):
        prelude = "import sys, json, numpy as np, pandas as pd\nfrom PIL import Image\npath = sys.argv[1]\n"
        return json.loads(run(nexus_python(), "-", path, stdin=prelude + textwrap.dedent(script)))

    def test_pandas_reads_a_table(self):
        state = h5py.enum_dtype({"on": 1, "=off": 2}, ">i2")
        dtype = [("n", "u8"), ("x", "f8"), ("ok", "?"), ("state", state), ("at", [("v", "i1", 2)]), ("z", "c8"),
                 ("text", h5py.string_dtype())]
        table = np.array([(2 ** 64 - 1, 1, True, 1, ([1, 2],), 1 - 2j, 'a,"b"\nµ'),
                          (0, 0.1 + 0.2, False, 7, ([3, 4],), 0, b"\xff\x00"[:1])], dtype)
        columns = self.read_with("""
            print(json.dumps(pd.read_csv(path, float_precision="round_trip").to_dict("list")))
            """, self.export(table, "table.csv"))
        self.assertEqual(repr(columns), repr({
            "n": [2 ** 64 - 1, 0], "x": [1.0, 0.1 + 0.2], "ok": [True, False], "state": ["on", "7"], "at.v[0]": [1, 3],
            "at.v[1]": [2, 4], "z.r": [1.0, 0.0], "z.i": [-2.0, 0.0], "text": ['a,"b"\nµ', "\\377"]}))

    def test_times_are_written_and_read_as_numpy_prints_them(self):
        counts = [0, 1, -1, 11016, -719529, -2 ** 63, *np.random.default_rng(4).integers(-2 ** 40, 2 ** 40, 20)]
        path = self.directory / "file.h5"
        for name in [*(f"<M8[{unit}]" for unit in "Y M W D h m s ms us ns ps fs as 10s".split()), "<m8[ns]", "<m8[3W]"]:
            with self.subTest(name):
                times = np.array(counts, "<i8").view(name)
                texts = [str(time) for time in times]
                stored = times.astype(h5py.opaque_dtype(times.dtype))
                loaded = np.load(self.export(stored, "times.npy"))
                self.assertEqual((loaded.dtype, loaded.tobytes()), (times.dtype, times.tobytes()))
                self.assertEqual(json.loads(self.export(stored, "times.json").read_text()), texts)
                rows = self.export(stored, "times.csv", "--no-header").read_text().splitlines()
                self.assertEqual([row.strip("\"'") for row in rows], texts)
                self.assertEqual([line.split(None, 1)[1] for line in slab5("show", path, "d").splitlines()[1:]], texts)
                with h5py.File(path, "a") as file:
                    file.attrs["times"] = stored[:1]
                slab5("attr", "set", path, "/", "times", json.dumps(texts))
                with h5py.File(path) as file:
                    self.assertEqual(file.attrs["times"].tobytes(), times.tobytes())
        for wrong in "4 weeks", "3 days", "soon":
            done = subprocess.run(command_line(TOOL, "attr", "set", path, "/", "times", wrong), capture_output=True)
            self.assertIn(b"is not a time of <m8[3W], such as 0 weeks", done.stderr)

    def test_a_killed_export_leaves_nothing(self):
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            file.create_dataset("d", (10 ** 12,), "f8", chunks=(1000,))
        for suffix in "csv", "json":
            # The system ends it, with no chance to clean up, once it has written this much.
            done = subprocess.run(command_line(TOOL, "export", path, "d", self.directory / f"d.{suffix}"),
                                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
                                  capture_output=True)
            self.assertEqual(done.returncode, -signal.SIGXFSZ)
            self.assertEqual(list(self.directory.iterdir()), [path])

    def test_a_matrix_without_rows(self):
        self.assertEqual(self.export(np.zeros((0, 3)), "empty.csv").read_text(), "0,1,2\n")

    def test_text_cannot_become_a_formula(self):
        texts = ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", " \n=1", "＝1"]
        table = np.array([(text, -1) for text in [*texts, "a=1"]], [("=name", h5py.string_dtype()), ("n", "i1")])
        with open(self.export(table, "table.csv"), newline="") as file:
            self.assertEqual(list(csv.reader(file)),
                             [["'=name", "n"], *(["'" + text, "-1"] for text in texts), ["a=1", "-1"]])

    def test_a_value_without_a_name_is_shown_as_it_is(self):
        self.export(np.array([1, 258], h5py.enum_dtype({"one": 1}, ">i2")), "values.json")
        path = self.directory / "file.h5"
        self.assertEqual((self.directory / "values.json").read_text(), '["one",258]\n')
        self.assertTrue(slab5("show", path, "d").endswith("0  one\n1  258\n"))
        self.assertIn("[one, 258]", slab5("ls", path))
        self.assertIn("(0): one, 02:01\n", slab5("dump", path))
        with h5py.File(path, "w") as file:
            narrow = h5py.h5t.STD_U8LE.copy()
            narrow.set_precision(2)
            factor = h5py.h5t.enum_create(narrow)
            factor.enum_insert(b"one", 1)
            space = h5py.h5s.create_simple((2,))
            h5py.h5d.create(file.id, b"d", factor, space).write(space, space, np.array([1, 3], "u1"), factor)
        self.assertTrue(slab5("show", path, "d").endswith("0  one\n1  3\n"))
        self.assertRegex(slab5("dump", path, status=None), r"(?s)one, 0xff.*warning: /d: the value 3 has no name")

    def test_a_picture(self):
        def pixels(*options):
            values = np.array([[1, 10, 100], [np.nan, 50.5, -np.inf]])
            return self.read_with('print(np.asarray(Image.open(path).convert("RGBA")).tolist())',
                                  self.export(values[np.newaxis], "picture.png", *options))

        low, middle, high = [68, 1, 84, 255], [33, 144, 141, 255], [253, 231, 37, 255]
        top, bottom = pixels()
        self.assertEqual([top[0], top[2], bottom[1], bottom[2], bottom[0][3]], [low, high, middle, low, 0])
        self.assertEqual(pixels("--log")[0], [low, middle, high])
        self.assertEqual(pixels("--range=5:15")[0], [low, middle, high])
