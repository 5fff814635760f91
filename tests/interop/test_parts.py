"""slab5 export, stats and show against NumPy, on seeded random parts of the datasets in many files.

SLAB5_CORPUS names a folder of more files than those of testdata/, and SLAB5_PARTS how many of its datasets are tried.
"""

import csv
import io
import json
import math
import os
import random
import subprocess
import warnings
from pathlib import Path

import h5py
import hdf5plugin  # noqa: F401
import numpy as np

from support import TESTDATA, TOOL, InteropTest, command_line, slab5

COMPLEX_CLASS = 11


def random_item(rng, length):
    if length and rng.random() < 0.25:
        index = rng.randrange(-length, length)
        return str(index), index
    ends = [rng.randint(-length - 2, length + 2) if rng.random() < 0.35 else None for _ in range(2)]
    step = rng.choice([None, None, None, 1, 2, 3, 7, -1, -1, -2, -5, 1000])
    if None not in ends and rng.random() < 0.8:
        ends = sorted((end % (length + 1) for end in ends), reverse=(step or 1) < 0)
    words = ["" if number is None else str(number) for number in (*ends, step)]
    return ":".join(words if step else words[:2]), slice(*ends, step)


def random_part(rng, values):
    """Returns subscripts as text, and what NumPy makes of them."""
    text = ""
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        if values.dtype.names and rng.random() < 0.5:
            name = rng.choice(values.dtype.names)
            text, values = f'{text}["{name}"]', values[name]
            continue
        before = rng.randint(0, values.ndim)
        after = rng.randint(0, values.ndim - before) if rng.random() < 0.3 else 0
        items = [random_item(rng, length) for length in values.shape[:before]]
        items += [("...", ...)] + [random_item(rng, length) for length in values.shape[values.ndim - after:]]
        shown = items if after or not before else items[:-1]
        text += "[" + ", ".join(word for word, _ in shown) + "]"
        values = values[tuple(index for _, index in items)]
    return text, values


def is_exportable(dtype):
    if dtype.names:
        return all(is_exportable(dtype[name]) for name in dtype.names)
    return dtype.base.kind != "O" or bool(h5py.check_string_dtype(dtype.base)) if dtype.subdtype is None \
        else is_exportable(dtype.subdtype[0])


def datasets_of(path):
    """The names of those that h5py may read within reason and without other files."""
    names = []

    def note(name, item):
        if isinstance(item, h5py.Dataset) and isinstance(name, str) and item.shape is not None:
            stored = item.id.get_type()
            # h5py 3.16 reads garbage from native complex numbers of long doubles, where h5dump agrees with slab5.
            is_misread = stored.get_class() == COMPLEX_CLASS and stored.get_size() > 16
            if not item.external and not is_misread and item.size * stored.get_size() < 1 << 24:
                names.append("/" + name)

    try:
        with h5py.File(path, "r", locking=False) as file:
            file.visititems(note)
    except (OSError, KeyError, RuntimeError, ValueError):
        pass
    return names


class PartsTest(InteropTest):
    def export(self, path, part, form):
        target = self.directory / f"part.{form}"
        slab5("export", "--overwrite", path, part, target)
        return np.load(target, max_header_size=1 << 30) if form == "npy" else target.read_text()

    def assert_values(self, found, expected):
        self.assertEqual(found.shape, expected.shape)
        self.assertEqual(found.dtype.names, expected.dtype.names)
        for name in expected.dtype.names or ():
            self.assert_values(found[name], expected[name])
        if expected.dtype.kind in "OSV" and not expected.dtype.names:
            self.assertEqual(found.tolist(), expected.tolist())
        elif not expected.dtype.names:
            self.assertEqual(found.dtype.kind, expected.dtype.kind)
            np.testing.assert_array_equal(found, expected)

    def assert_statistics(self, path, part, expected):
        found = json.loads(slab5("stats", "--json", path, part))
        values = expected.astype("f8").ravel()
        numbers = values[~np.isnan(values)]
        self.assertEqual((found["count"], found["nans"]), (values.size, values.size - numbers.size))
        if numbers.size == 0:
            return self.assertEqual([found[key] for key in ("minimum", "maximum", "mean", "deviation")], [None] * 4)
        exact = expected.ravel() if expected.dtype.kind in "iu" else numbers
        read = int if expected.dtype.kind in "iu" else float
        self.assertEqual((read(found["minimum"]), read(found["maximum"])), (exact.min().item(), exact.max().item()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            wide = numbers.astype(np.longdouble)
            mean, deviation = float(wide.mean()), float((wide - wide[0]).std())
        for key, value in ("mean", mean), ("deviation", deviation):
            np.testing.assert_allclose(float(found[key] if found[key] is not None else "nan"), value, rtol=1e-11,
                                       atol=1e-14 * deviation if math.isfinite(deviation) else 0)
        finite = numbers[np.isfinite(numbers)]
        edges = [float(edge) for edge in found["histogram"]["edges"]]
        self.assertEqual(found["histogram"]["counts"], np.histogram(finite, edges)[0].tolist() if finite.size else [])
        self.assertEqual(sum(found["histogram"]["counts"]), finite.size)

    def assert_texts(self, path, part, expected):
        found = np.array(json.loads(self.export(path, part, "json")), expected.dtype)
        np.testing.assert_array_equal(found.ravel(), expected.ravel())
        if expected.size == 0:
            return
        self.assertEqual(found.shape, expected.shape)
        rows = list(csv.reader(io.StringIO(self.export(path, part, "csv"))))[1:]
        indices = expected.ndim - 1 if expected.ndim > 2 else 0
        np.testing.assert_array_equal(np.array([row[indices:] for row in rows]).astype(expected.dtype).ravel(),
                                      expected.ravel())
        if indices:
            self.assertEqual([tuple(map(int, row[:indices])) for row in rows], list(np.ndindex(expected.shape[:-1])))

    def assert_table(self, path, part, expected):
        shown = expected
        for axis, length in enumerate(expected.shape):
            if expected.size > 1000 and length > 6:
                shown = shown.take([0, 1, 2, -3, -2, -1], axis)
        cells = []
        for page in slab5("show", "--exact", path, part).split("\n", 1)[1].split("\n\n"):
            lines = [line.replace("...", "").split() for line in page.splitlines() if not line.startswith("[")]
            lines = [line for line in lines if line][1 if expected.ndim > 1 else 0:]
            cells += [cell for line in lines for cell in line[1 if expected.ndim else 0:]]
        np.testing.assert_array_equal(np.array(cells).astype(expected.dtype), shown.ravel())

    def compare(self, rng, path, name, values):
        subscripts, expected = random_part(rng, values)
        part = name + subscripts
        with self.subTest(file=str(path), part=part):
            if is_exportable(expected.dtype):
                self.assert_values(self.export(path, part, "npy"), expected)
            else:
                json.loads(self.export(path, part, "json"))
            if expected.dtype.kind not in "iuf" or expected.dtype.itemsize > 8:
                return slab5("show", path, part)
            self.assert_statistics(path, part, expected)
            is_named = h5py.check_enum_dtype(expected.dtype) or "bitfield" in slab5("show", path, part).split("\n")[0]
            if expected.size <= 50000 and expected.ndim <= 6 and not is_named:
                self.assert_texts(path, part, expected)
                self.assert_table(path, part, expected)

    def test_datasets_that_others_wrote(self):
        rng = random.Random(int(os.environ.get("SLAB5_SEED", 1)))
        folder = Path(os.environ.get("SLAB5_CORPUS", TESTDATA / "tool"))
        files = sorted(path for path in folder.rglob("*") if path.is_file() and h5py.is_hdf5(path))
        # At most a few of each file, or the files with thousands of like datasets would be all that is tried.
        cases = [(path, name) for path in files for names in [datasets_of(path)]
                 for name in rng.sample(names, min(len(names), 20))]
        compared = 0
        for path, name in rng.sample(cases, min(len(cases), int(os.environ.get("SLAB5_PARTS", 100)))):
            try:
                with h5py.File(path, "r", locking=False) as file:
                    values = file[name][...]
            except (OSError, TypeError, KeyError, ValueError, RuntimeError):
                continue
            # libhdf5 fills in a missing source and passes over damage that slab5 reports.
            if subprocess.run(command_line(TOOL, "diff", "-q", path, path, name), capture_output=True).returncode == 0:
                self.compare(rng, path, name, values)
                compared += 1
        self.assertGreater(compared, 20)
        print(f"{compared} parts of {len(files)} files compared")

    def test_parts_of_many_tiles(self):
        rng, numbers = random.Random(2), np.random.default_rng(2)
        cube = numbers.normal(size=(37, 101, 203)).astype("f4")
        cube[numbers.random(cube.shape) < 0.001] = np.nan
        table = np.zeros(30011, [("id", ">u8"), ("at", [("x", "f8"), ("v", "i2", (2, 3))], 2), ("tag", "S3")])
        table["id"] = numbers.integers(1 << 63, 1 << 64, len(table), "u8")
        table["at"]["x"] = numbers.normal(1e9, 1, (len(table), 2))
        table["at"]["v"] = numbers.integers(-999, 999, (len(table), 2, 2, 3))
        table["tag"] = numbers.integers(0, 999, len(table)).astype("S3")
        words = np.array([str(number).encode() for number in numbers.integers(0, 10 ** 6, 9000)], h5py.string_dtype())
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            file["plain"], file["table"], file["words"] = cube, table, words.reshape(3, -1)
            file.create_dataset("bricks", data=cube, chunks=(5, 16, 33), compression="lzf")
            file.create_dataset("pencils", data=cube, chunks=(37, 2, 40))
            file.attrs["grid"] = cube[:5, :6, :7]
            arrays = {f"/{name}": file[name][...] for name in file} | {"/@grid": file.attrs["grid"]}
        for name, values in arrays.items():
            for _ in range(12):
                self.compare(rng, path, name, values)

    def test_statistics_of_a_huge_sparse_shape(self):
        path, side = self.directory / "file.h5", 10 ** 8
        written = {(0, 0): 1, (12345678, 87654321): -8, (side - 2, side - 1): 30, (side - 1, 6): 9}
        with h5py.File(path, "w") as file:
            for name, dtype, fill in ("marked", "f4", np.nan), ("counts", "i2", 2):
                dataset = file.create_dataset(name, (side, side), dtype, chunks=(50, 70), fillvalue=fill)
                for place, value in written.items():
                    dataset[place] = value
        for part, count, values in ("", side ** 2, [1, -8, 30, 9]), ("[::2, ::-3]", side // 2 * 33333334, [1, -8, 30]):
            marked, counts = (json.loads(slab5("stats", "-j", path, name + part)) for name in ("marked", "counts"))
            self.assertEqual([marked[key] for key in ("nans", "minimum", "maximum")], [count - len(values), -8, 30])
            np.testing.assert_allclose([marked["mean"], marked["deviation"]], [np.mean(values), np.std(values)])
            bins = counts["histogram"]
            expected = np.histogram([*values, 2], bins["edges"], weights=[1] * len(values) + [count - len(values)])
            self.assertEqual(bins["counts"], expected[0].tolist())
            np.testing.assert_allclose(counts["deviation"], math.sqrt(sum((x - 2) ** 2 for x in values) / count))

    def test_numbers_at_the_ends_of_their_range(self):
        numbers = np.random.default_rng(3)
        doubles = numbers.integers(0, 1 << 64, 5000, "u8").view("f8")
        cases = [doubles[np.isfinite(doubles)], numbers.integers(0, 1 << 32, 5000, "u4").view("f4"),
                 np.arange(1 << 16, dtype="u2").view("f2")[::3], np.array([5e-324, -5e-324, 0.0, -0.0]),
                 np.array([-1e-300, 1e300, -1e300]), np.array([1, np.inf]), np.array([-np.inf, np.inf, np.nan]),
                 np.full(3000, 0.1), np.full(3, np.nan), np.array([-1 << 63, (1 << 63) - 1]), np.zeros(5000),
                 np.concatenate([np.zeros(3000), np.geomspace(1e-200, 1e-150, 5000)]), 1e11 + np.arange(9000) % 3]
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            file.update({str(index): values for index, values in enumerate(cases)})
        for index, values in enumerate(cases):
            with self.subTest(index), np.errstate(invalid="ignore"):
                self.assert_statistics(path, index, values)
                self.assert_texts(path, index, values)
                self.assert_table(path, index, values)
