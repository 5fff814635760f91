"""Files that many ranks write, judged by libhdf5. It needs a build with -Dmpi=enabled, and runs as tests/interop does:

    PYTHONPATH=tests/interop $HDF5_REFERENCE/bin/python -m unittest discover -s tests/mpi

SLAB5_MPI_SEEDS sets the number of random files for each number of ranks, and SLAB5_MPI_KILLS that of the kills.
"""

import os
import random
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from jobs import ENVIRONMENT, build_on_both, job, program, run_job
from support import NEW, OLD, InteropTest, example, slab5

SEEDS = int(os.environ.get("SLAB5_MPI_SEEDS", 8))
KILLS = int(os.environ.get("SLAB5_MPI_KILLS", 8))
NUMBER, TEXT, SEQUENCE, RECORD = range(4)
# libhdf5 1.10 writes to the heap when it reads a fill value that is a string.
READ_EVERYTHING = """
    for path in sys.argv[1:]:
        with h5py.File(path, "r+") as file:
            file.visititems(lambda name, each: None if isinstance(each, h5py.Group) else print(each[...].size))
"""


def text_of(key):
    return (str(key) + "x" * (40000 if key % 499 == 0 else key % 23)).encode() if key else b""


def value_of(kind, key):
    return key if kind == NUMBER else text_of(key) if kind == TEXT else [key] * (key % 5) if kind == SEQUENCE else (
        key, text_of(key % 1000))


@dataclass
class Modelled:
    """One line of what model.cpp saves."""

    name: str
    kind: int
    fill: int
    keys: np.ndarray

    @staticmethod
    def parse(line):
        name, *words = line.split()
        kind, fill, rank, *numbers = map(int, words)
        return Modelled(name, kind, fill, np.array(numbers[rank:]).reshape(numbers[:rank]))

    def line(self):
        return " ".join(map(str, [self.name, self.kind, self.fill, self.keys.ndim, *self.keys.shape, *self.keys.flat]))


def load_model(path):
    return [Modelled.parse(line) for line in path.with_suffix(".txt").read_text().splitlines()]


class ModelTest(InteropTest):
    def assert_matches_model(self, path):
        slab5("check", path)
        with h5py.File(path) as file:
            for each in load_model(path):
                with self.subTest(file=path.name, dataset=each.name):
                    self.assertEqual(each.keys.shape, file[each.name].shape)
                    found = file[each.name][...].ravel().tolist()
                    self.assert_same_items([value_of(each.kind, int(key)) for key in each.keys.flat],
                                           [value.tolist() for value in found] if each.kind == SEQUENCE else found)

    def edit_with_libhdf5(self, path, generator):
        model = load_model(path)
        with h5py.File(path, "r+") as file:
            for each in model:
                dataset = file[each.name]
                if dataset.maxshape[0] is None:
                    dataset.resize(dataset.shape[0] + 2, axis=0)
                    each.keys = np.concatenate([each.keys, np.full((2, *each.keys.shape[1:]), each.fill)])
                for _ in range(20):
                    point = tuple(generator.randrange(length) for length in dataset.shape)
                    each.keys[point] = key = generator.randrange(10000) * 5 + 2
                    dataset[point] = value_of(each.kind, key)
            file["from_libhdf5"] = np.arange(1, 50, dtype="i4")
            model.append(Modelled("from_libhdf5", NUMBER, 0, np.arange(1, 50)))
        path.with_suffix(".txt").write_text("".join(each.line() + "\n" for each in model))

    def test_random_decompositions(self):
        for ranks in range(1, 6):
            first = 1000 * ranks
            paths = [self.directory / f"{seed}.h5" for seed in range(first, first + SEEDS)]
            run_job(ranks, program("model"), first, SEEDS, cwd=self.directory)
            for path in paths:
                self.assert_matches_model(path)
                self.edit_with_libhdf5(path, random.Random(path.name))
            # Another number of ranks checks those edits, and makes more.
            run_job(ranks % 5 + 1, program("model"), first, SEEDS, cwd=self.directory)
            for path in paths:
                self.assert_matches_model(path)
            OLD.python(READ_EVERYTHING, *paths)


class KillTest(InteropTest):
    """endless_writer.cpp says what a step holds."""

    def kill_a_writer(self, path, generator):
        """Gives the steps that were reported as flushed."""
        ranks = generator.randint(2, 4)
        command = job(ranks, [program("endless_writer"), path], ["--mca", "odls_base_sigkill_timeout", "0"])
        with subprocess.Popen(command, env=ENVIRONMENT, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as writer:
            said = {"pid": [], "flushed": []}
            for line in writer.stdout:
                word, number = line.split()
                said[word].append(int(number))
                if len(said["pid"]) == ranks and said["flushed"]:
                    break
            self.assertEqual(ranks, len(said["pid"]))
            time.sleep(generator.uniform(0, 0.1))
            for victim in generator.sample(said["pid"], ranks if generator.random() < 0.2 else 1):
                try:
                    os.kill(victim, signal.SIGKILL)
                except ProcessLookupError:
                    pass  # mpirun has ended it already.
            later = [line.split() for line in writer.stdout if line.startswith("flushed ") and line.endswith("\n")]
        return max(said["flushed"] + [int(number) for _, number in later])

    def assert_whole_steps(self, path, flushed):
        with h5py.File(path) as file:
            steps = int(file.attrs["steps"])
            self.assertGreaterEqual(steps, flushed)
            for name in ("plain", "packed"):
                np.testing.assert_array_equal(np.arange(steps * 12 * 240).reshape(-1, 240), file[name])
            self.assert_same_items([b"text %d" % row for row in range(steps * 12)], file["log"][:].tolist())
            np.testing.assert_array_equal(np.arange(240) + steps - 1, file["state"])
            self.assertEqual([b"text %d" % (steps - 1 + at) for at in range(240)], file["labels"][:].tolist())
            self.assertEqual(list(range(max(0, steps - 3), steps)), sorted(map(int, file["snapshots"])))
            for step, snapshot in file["snapshots"].items():
                np.testing.assert_array_equal(np.arange(240) + int(step), snapshot)

    def test_a_kill_loses_nothing_that_was_flushed(self):
        generator = random.Random(1)
        copy = self.directory / "copy.h5"
        for kill in range(KILLS):
            # The next job takes the file as the kill has left it.
            path = self.directory / f"{kill // 4}.h5"
            flushed = self.kill_a_writer(path, generator)
            copy.write_bytes(path.read_bytes())
            slab5("recover", copy)
            slab5("check", copy)
            self.assert_whole_steps(copy, flushed)


class ProgramsTest(InteropTest):
    def test_ranks(self):
        self.assertIn("[  PASSED  ]", run_job(3, program("ranks_test"), "--gtest_brief=1", cwd=self.directory))

    def test_paths_on_romio(self):
        choice = ["--gtest_filter=*.APath*", "--gtest_color=no"]
        said = run_job(3, program("ranks_test"), *choice, cwd=self.directory, options=["--mca", "io", "^ompio"])
        self.assertIn("[  PASSED  ] 1 test", said)

    def test_example(self):
        self.assertIn("600 particles", run_job(4, example("simulation"), cwd=self.directory))
        with h5py.File(self.directory / "simulation.h5") as file:
            np.testing.assert_array_equal(np.repeat(np.arange(4) + 2.0, 64 * 256), file["latest/heat"][:].ravel())
            self.assertEqual(b"rank 3 has done step 2", file["log"][-1])

    def test_c_api(self):
        programs = build_on_both(Path(__file__).with_name("c_api.c"), self.directory)
        dumps = {}
        for name, built in programs.items():
            run_job(3, built, built.with_suffix(".h5"))
            dumps[name] = NEW.tool("h5dump", built.with_suffix(".h5")).splitlines()[1:]
        self.assert_same_items(dumps["libhdf5"], dumps["slab5"])
        slab5("check", programs["slab5"].with_suffix(".h5"))

        path = self.directory / "beyond.h5"
        run_job(3, programs["slab5"], path, "beyond", cwd=self.directory)
        with h5py.File(path) as file:
            self.assertEqual(dict.fromkeys(["copy", "names"], [b"rank 0", b"rank 1", b"rank 2"]),
                             {name: dataset[:].tolist() for name, dataset in file.items()})
