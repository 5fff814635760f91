"""slab5 dump and diff beside h5dump and h5diff, on seeded random types, shapes and options."""

import os
import random
import shlex
import shutil
import subprocess

import h5py
import numpy as np

from support import NEW, TESTDATA, TOOL, InteropTest, slab5

SEEDS = range(int(os.environ.get("SLAB5_SEEDS", 5)))
NUMBERS = ["i1", "u1", "<i2", ">u2", "<i4", ">i4", "<u8", ">i8", "<f2", "<f4", ">f4", "<f8", ">f8", "g", "c8", "?"]
OPTIONS = ["", "-y", "-w 61", "-y -w 47", "-w 0", "-y -w 1", "-w 14", "-e", "-r",
           "-p -m %.17g", "-m %.3e -w 100", "-m %.9g", "-H -p"]


def random_type(rng, depth=0):
    kind = rng.randrange(9 if depth < 2 else 6)
    if kind < 3:
        return np.dtype(rng.choice(NUMBERS))
    if kind == 3:
        return np.dtype(rng.choice(["S1", "S7", "S40", "V1", "V3"]))
    if kind == 4:
        return h5py.enum_dtype({"off": 0, "très 'on'": 1, "a\\b": 3}, basetype=rng.choice(["u1", ">i2", "<i4"]))
    if kind == 5:
        return rng.choice([h5py.string_dtype("ascii"), h5py.vlen_dtype("<i2")]) if depth < 2 else np.dtype("i1")
    members = [(f"m{i}", random_type(rng, depth + 1)) for i in range(rng.randint(1, 3))]
    shapes = [(), (), (1,), (3,), (2, 2)]
    return np.dtype([(name, part, () if part.hasobject else rng.choice(shapes)) for name, part in members])


def random_number(rng, dtype):
    if h5py.check_enum_dtype(dtype) or dtype.kind == "b":
        value = rng.randrange(4)
        # h5dump prints a big-endian value that has no name as all ones.
        return 3 if value == 2 and dtype.byteorder == ">" else value
    if dtype.kind in "iu":
        return rng.randint(np.iinfo(dtype).min, np.iinfo(dtype).max) >> rng.randrange(8 * dtype.itemsize)
    tie = (rng.randrange(10**6) + 0.5) * 10.0 ** rng.randint(-12, 3)
    return rng.choice([rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30), rng.randrange(100) / 8, tie, np.nan, -np.inf])


def random_value(rng, dtype):
    text = bytes(rng.choice(b'abcdefgh \n\t"\\\x07\xc3') for _ in range(rng.choice([0, 2, 9, 30])))
    if dtype.kind == "V":
        return rng.randbytes(dtype.itemsize)
    if dtype.kind == "S" or h5py.check_string_dtype(dtype):
        return text
    return np.arange(len(text), dtype="<i2") if dtype.hasobject else random_number(rng, dtype)


def fill(rng, array):
    for name in array.dtype.names or []:
        fill(rng, array[name])
    with np.errstate(over="ignore"):
        for index in [] if array.dtype.names else np.ndindex(array.shape):
            array[index] = random_value(rng, array.dtype)


def make_file(path, seed):
    rng = random.Random(seed)
    with h5py.File(path, "w") as file:
        for number in range(30):
            array = np.zeros(rng.choice([(), (1,), (37,), (3, 14), (5, 1), (2, 3, 4)]), random_type(rng))
            fill(rng, array)
            path = "g/" * rng.randrange(5) + f"d{number}" + "x" * rng.randrange(70)
            dataset = file.create_dataset(path, array.shape, array.dtype)
            dataset.id.write(h5py.h5s.ALL, h5py.h5s.ALL, array)
            if number % 5 == 0 and not array.dtype.hasobject:
                dataset.attrs["copy"] = array
                file[path + "_type"] = array.dtype
                file[path + "_again"] = file[path + rng.choice(["", "_type"])]
            if number % 5 == 1 and array.ndim == 1:
                regions = [dataset.regionref[::3], dataset.regionref[np.arange(array.size) % 2 == 0]]
                file.create_dataset(path + "_references", data=[dataset.ref], dtype=h5py.ref_dtype)
                file.create_dataset(path + "_regions", data=regions, dtype=h5py.regionref_dtype)


class ToolOutput(InteropTest):
    maxDiff = 3000

    def tearDown(self):
        for path in self.directory.glob("*.h5"):
            slab5("check", path)

    def both(self, command, *arguments):
        programs = [NEW.prefix / "bin" / f"h5{command}"], [TOOL, command]
        return [subprocess.run([*program, *arguments], cwd=self.directory, capture_output=True) for program in programs]

    def assert_same_dump(self, *arguments):
        theirs, ours = self.both("dump", *arguments)
        self.assertEqual((theirs.returncode, ours.returncode), (0, 0), ours.stderr)
        self.assert_same_items(theirs.stdout.split(b"\n"), ours.stdout.split(b"\n"))

    def assert_same_dumps(self, name, *lines):
        """Each line has options for one of the tool's test files."""
        for line in lines:
            with self.subTest(line):
                self.assert_same_dump(*shlex.split(line), TESTDATA / "tool" / name)

    def test_subsets_of_a_dataset_with_two_names(self):
        self.assert_same_dumps("links.h5", "-d again[0] -d group/data", "-d again -d group/data -c 2",
                               "-d again[0] -d again[1]")

    def test_optional_values(self):
        self.assert_same_dumps("links.h5", "-o", "-H -o -p", "-o -d again", "-d again --output", "-A -o",
                               "--onlyattr=0", "--contents=1")
        self.assert_same_dumps("references.h5", "-R -o")
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_numbers_and_formats_in_options(self):
        self.assert_same_dumps("values.h5", "-d cube -s '1, 2, 3'", "-d 'cube[1,1,0; ;1,2,3]'", "-d cube[;;;1,1,2]",
                               "-d cube -c 1,1,2 -w 1", "-w 061", "-n 0",
                               "-m %.1f%%", "-m %%%g", '-m "%\'g"')

    def test_a_width_above_that_of_0(self):
        with h5py.File(self.directory / "long.h5", "w") as file:
            file["row"] = np.arange(30000)
        # assertEqual would take minutes to explain such lines.
        theirs, ours = (list(map(len, done.stdout.split(b"\n"))) for done in self.both("dump", "-w100000", "long.h5"))
        self.assertEqual(theirs, ours)

    def test_dump_stops_at_a_file_that_does_not_open(self):
        present = TESTDATA / "tool" / "links.h5"
        theirs, ours = self.both("dump", present, "absent.h5", present)
        self.assertEqual((ours.returncode, ours.stdout), (theirs.returncode, theirs.stdout))

    def test_comments_of_objects_with_two_names(self):
        with h5py.File(self.directory / "comments.h5", "w") as file:
            file["dataset"], file["type"] = 1, np.dtype("i2")
            file.create_group("group")
            for name in list(file):
                file.id.set_comment(name.encode(), b"a note")
                file[name + "_again"] = file[name]
        self.assert_same_dump("comments.h5")

    def test_the_brace_after_a_long_reference_to_an_attribute(self):
        shutil.copyfile(TESTDATA / "structures" / "references.h5", self.directory / "references.h5")
        for width in range(40, 60):
            self.assert_same_dump("-w", str(width), "references.h5")

    def test_dump_of_random_files(self):
        for seed in SEEDS:
            make_file(self.directory / "random.h5", seed)
            slab5("check", self.directory / "random.h5")
            for options in OPTIONS:
                with self.subTest(seed=seed, options=options):
                    self.assert_same_dump(*options.split(), "random.h5")

    def test_dump_of_many_floats(self):
        rng = random.Random(1)
        with h5py.File(self.directory / "floats.h5", "w") as file:
            for name in "f4", "f8":
                file[name] = np.array([random_number(rng, np.dtype(name)) for _ in range(20000)], name)
            file["edges"] = [x * 10.0**e for e in range(-25, 25) for x in (1, 1 - 2**-53, 0.9999995, 0.99999949)]
        for digits in "", ".0", ".1", ".7", ".9", ".12":
            self.assert_same_dump("-m", f"%{digits}g", "floats.h5")

    def test_dump_of_more_than_h5dump_reads_at_once(self):
        text = h5py.h5t.C_S1.copy()
        text.set_size(40000)
        with h5py.File(self.directory / "large.h5", "w") as file:
            for shape in (2, 900), (3, 400), (2, 3, 300):
                h5py.h5d.create(file.id, str(shape).encode(), text, h5py.h5s.create_simple(shape))
        self.assert_same_dump("large.h5")

    def test_values_into_a_file(self):
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            for name in "<i2", ">u4", "<f2", ">f2", ">f8":
                file.create_dataset(name, data=np.arange(40), dtype=name).attrs["note"] = [1, 2]
            bfloat16 = h5py.h5t.IEEE_F16BE.copy()
            bfloat16.set_fields(15, 7, 8, 0, 7)
            bfloat16.set_ebias(127)
            brain = h5py.h5d.create(file.id, b"bfloat16", bfloat16, h5py.h5s.create_simple((3,)))
            brain.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([1, -2.5, 1e30]))
        for options in "", "-y -w 30", "-A", "-A 0", "-A 1", "-b LE", "-b BE", "-b FILE":
            with self.subTest(options):
                theirs = NEW.tool("h5dump", *options.split(), "-o", self.directory / "theirs", path)
                self.assertEqual(slab5("dump", *options.split(), "-o", self.directory / "ours", path), theirs)
                self.assertEqual((self.directory / "ours").read_bytes(), (self.directory / "theirs").read_bytes())

    def test_dump_does_not_clip_a_wide_integer(self):
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            wide = h5py.h5t.STD_U64LE.copy()
            wide.set_size(16)
            wide.set_precision(128)
            dataset = h5py.h5d.create(file.id, b"wide", wide, h5py.h5s.create_simple((2,)))
            dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([5, 0, 0, 1], "<u8").view("V16"), wide)
        self.assertIn("(0): 5", slab5("dump", "-d", "wide[0]", path))
        self.assertNotIn(str(2**64 - 1), slab5("dump", "-d", "wide[1]", path, status=1))

    def test_diff_exits_as_h5diff_does(self):
        """Each case has two values, the options, and the status."""
        def rows(shape, value):
            return np.array([(np.full(shape, value),)], [("row", "i4", shape)])

        epsilon = "--use-system-epsilon"
        cases = [
            (100.0, 150.0, "-p 0.4", 1), (100.0, 150.0, "-p 0.6", 0), (0, 1, "-p 3", 1), (1.0, np.nan, "-d 9", 1),
            (1e-20, 2e-20, "", 1), (1e-20, 1e-10, "-p 0.1", 1), (1, 2, "-v2", 1),
            (1, 2, "-q -r", 2), (rows((2, 3), 1), rows((6,), 2), "", 1),
            (h5py.SoftLink("/x"), h5py.SoftLink("/y"), "", 1),
            (1, 1, "-c", 0), (1, 2, "-v -c", 1), (1e-17, 2e-17, epsilon, 0), (1.0, 1 + 2**-52, epsilon, 1),
            (np.float32(0.01), np.float32(0.0100001), epsilon, 0), (0.01, 0.0100001, epsilon, 1), (1, 2, epsilon, 1),
        ]
        for first, second, options, status in cases:
            with self.subTest(first=first, second=second, options=options):
                with h5py.File(self.directory / "pair.h5", "w") as file:
                    file["a"], file["b"] = first, second
                theirs, ours = self.both("diff", *options.split(), "pair.h5", "pair.h5", "a", "b")
                self.assertEqual((theirs.returncode, ours.returncode), (status, status))

    def test_diff_leaves_out_excluded_paths(self):
        for name, value in ("1.h5", 1), ("2.h5", 2):
            with h5py.File(self.directory / name, "w") as file:
                file["g/same"], file["g/inner/value"], file[f"only{value}"] = 0, value, 0
        cases = [("/g /only1 /only2", "", 0), ("/g/inner/value /only1 /only2", "", 0), ("/g /only1", "", 1),
                 ("/g /only", "", 1), ("/inner", "g", 0), ("/g/inner", "g", 1)]
        for paths, group, status in cases:
            with self.subTest(paths=paths, group=group):
                options = [word for path in paths.split() for word in ("--exclude-path", path)]
                theirs, ours = self.both("diff", *options, "1.h5", "2.h5", *group.split())
                self.assertEqual((theirs.returncode, ours.returncode), (status, status))

    def test_diff_finds_each_change_in_large_datasets(self):
        values = np.arange(3000 * 900, dtype="f4").reshape(3000, 900) % 1000
        changed = values.copy()
        places = [(0, 0), (255, 899), (256, 0), (2999, 899)]
        for place in places:
            changed[place] += 0.25
        packed = {"chunks": (64, 100), "compression": 1}
        pairs = ({}, {"dtype": ">f8"}), (packed, {}), (packed, packed), (packed, {"chunks": (700, 7)})
        for storage, other_storage in pairs:
            with h5py.File(self.directory / "pair.h5", "w") as file:
                file.create_dataset("a", data=values, **storage)
                file.create_dataset("b", data=changed, **other_storage)
            for options, status in ("-r", 1), ("-d 0.25", 0), ("-p 0.5", 1):
                theirs, ours = self.both("diff", *options.split(), "pair.h5", "pair.h5", "a", "b")
                self.assertEqual((theirs.returncode, ours.returncode), (status, status))
            lines = self.both("diff", "-r", "pair.h5", "pair.h5", "a", "b")[1].stdout.decode().splitlines()
            self.assertCountEqual([line.split()[3] for line in lines[:-1]], [f"({y},{x}):" for y, x in places])
