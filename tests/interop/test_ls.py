"""slab5 ls on groups that h5py has linked in several ways."""

import json

import h5py

from support import InteropTest, slab5


class LsTest(InteropTest):
    def test_a_depth_hides_nothing_that_a_shorter_path_reaches(self):
        path = self.directory / "file.h5"
        with h5py.File(path, "w") as file:
            file["a/b/c/d"] = 1
            file["z"] = file["a/b"]
            file["z/e"] = file["z/c"]

        def listed(depth):
            entries = json.loads(slab5("ls", "--json", "--depth", depth, path))
            return {entry["path"]: entry.get("same_as") for entry in entries if entry["path"].startswith("/z")}

        self.assertEqual(listed(2), {"/z": "/a/b", "/z/c": None, "/z/e": "/z/c"})
        self.assertEqual(listed(3), {"/z": "/a/b", "/z/c": "/a/b/c", "/z/c/d": None, "/z/e": "/a/b/c"})
        self.assertEqual(listed(4), {"/z": "/a/b"})
