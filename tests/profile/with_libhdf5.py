"""usage: with_libhdf5.py PEER [UNITTEST_ARGUMENT...]

The logger profile and libhdf5 take turns at one file, and the profile refuses what it lacks by the option's name.
"""

import pathlib
import subprocess
import sys
import tempfile
import unittest

import h5py
import numpy as np

PEER = sys.argv.pop(1)
NUMBERS = np.arange(5, dtype="i4")
ENDLESS = {"data": NUMBERS, "maxshape": (None,)}


def committed(logs):
    logs["type"] = NUMBERS.dtype
    logs.create_dataset("0", dtype=logs["type"], **ENDLESS)


def dense(logs):
    for name in range(9):
        logs.create_dataset(str(name), **ENDLESS)


# Each makes /logs/0 in a way that needs the option.
OBJECTS = [
    ("dense_storage", dense),
    ("shared_messages", committed),
    ("contiguous_layout", lambda logs: logs.create_dataset("0", data=NUMBERS)),
    ("filters", lambda logs: logs.create_dataset("0", shuffle=True, **ENDLESS)),
    ("variable_length", lambda logs: logs.create_dataset("0", (1,), h5py.string_dtype(), maxshape=(None,))),
    ("references", lambda logs: logs.create_dataset("0", (1,), h5py.ref_dtype, maxshape=(None,))),
    ("conversions", lambda logs: logs.create_dataset("0", dtype=">i4", **ENDLESS)),
    ("soft_links", lambda logs: logs.update({"0": h5py.SoftLink("/elsewhere")})),
    ("other_files", lambda logs: logs.update({"0": h5py.ExternalLink("other.h5", "/")})),
]
V18 = {"libver": ("v108", "v108")}
FILES: list[tuple[str, dict]] = [
    ("earliest_format", {"libver": "earliest"}),
    ("v110_format", {"libver": "latest"}),
    ("superblock_options", {"userblock_size": 512, **V18}),
    ("superblock_options", {"fs_strategy": "page", "libver": ("v108", "v110")}),
]


class ProfileTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.path = pathlib.Path(directory.name, "log.h5")

    def log(self, count):
        return subprocess.run([PEER, self.path, str(count)], stdout=subprocess.PIPE, text=True).stdout.strip()

    def assert_logs(self, file, length):
        self.assertEqual(len(file["logs"]), 10)
        for log in file["logs"].values():
            np.testing.assert_array_equal(log, np.arange(length))

    def assert_refused(self, option):
        before = self.path.read_bytes()
        self.assertEqual(self.log(1), f"needs -D{option}=true")
        self.assertEqual(self.path.read_bytes(), before)

    def test_turns(self):
        length = 0
        for turn, count in enumerate([3, 700, 41]):
            self.assertEqual(self.log(count), "")
            length += count
            with h5py.File(self.path, "r+") as file:
                self.assert_logs(file, length)
                self.assertEqual(file.attrs["note 9"], b"x" * (count % 50 + 9))
                for log in file["logs"].values():
                    log.resize((length + 13,))
                    log[length:] = np.arange(length, length + 13)
                    log.attrs[f"seen {turn}"] = "by h5py"
                length += 13
                file.attrs[f"turn {turn}"] = turn
                file.create_dataset(f"analysis/{turn}", data=np.arange(1000.0), compression="gzip")
        self.assertEqual(self.log(2), "")
        with h5py.File(self.path, "r+") as file:
            self.assert_logs(file, length + 2)
            self.assertEqual(file["logs/3"].attrs["seen 1"], "by h5py")
            self.assertEqual(file.attrs["turn 2"], 2)
            np.testing.assert_array_equal(file["analysis/0"], np.arange(1000.0))
            # The group has more links in its header than libhdf5 would have put there.
            file.move("logs/9", "logs/last")
            file["logs/new"] = NUMBERS
            del file["logs/new"], file.attrs["note 0"]
            self.assert_logs(file, length + 2)

    def test_objects_that_need_an_option(self):
        for option, make in OBJECTS:
            with self.subTest(option):
                with h5py.File(self.path, "w", **V18) as file:
                    make(file.create_group("logs"))
                self.assert_refused(option)

    def test_files_that_need_an_option(self):
        for option, keywords in FILES:
            with self.subTest(option):
                h5py.File(self.path, "w", **keywords).close()
                self.assert_refused(option)


if __name__ == "__main__":
    unittest.main()
