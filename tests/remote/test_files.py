"""A file reads the same through a server as from a disk, and leads only to its own tree."""
import h5py
import numpy as np

from support import ROOT, RemoteCase, slab5


class SameAsOnDiskTest(RemoteCase):
    def test_every_sample_dumps_the_same(self):
        samples = ROOT / "testdata"
        server = self.serve(directory=samples)
        names = [str(path.relative_to(samples)) for path in sorted(samples.rglob("*.h5"))]
        for name in [*names, "structures/sets/new_family%d.h5", "structures/sets/new_split"]:
            with self.subTest(name):
                local, remote = slab5("dump", samples / name), slab5("dump", f"{server.url}/{name}")
                self.assertEqual(remote.returncode, local.returncode, remote.stderr)
                # Where a line with the file's name breaks depends on its length.
                self.assertEqual("".join(remote.stdout.replace(server.url, str(samples)).split()),
                                 "".join(local.stdout.split()))

    def test_every_reading_command_takes_a_url(self):
        path = ROOT / "testdata/tool/values.h5"
        url = self.serve(directory=path.parent).url + "/values.h5"
        for command in ["ls"], ["check"], ["inspect"]:
            self.assertEqual(self.succeeds(*command, url).replace(url, str(path)), self.succeeds(*command, path))
        self.succeeds("repack", url, self.directory / "packed.h5")
        self.succeeds("copy", "-i", url, "-o", self.directory / "copied.h5", "-s", "/", "-d", "/all")
        self.assertEqual(self.succeeds("dump", self.directory / "packed.h5").count("DATASET"),
                         self.succeeds("dump", path).count("DATASET"))


class ConfinementTest(RemoteCase):
    def setUp(self):
        super().setUp()
        self.tree = self.directory / "tree"
        (self.tree / "sub dir").mkdir(parents=True)
        for path, value in (self.tree / "sub dir/in#side.h5", 1234), (self.directory / "outside.h5", 4321):
            with h5py.File(path, "w") as file:
                file["x"] = [value]
                file["up"] = h5py.ExternalLink("../../outside.h5", "/x")
        (self.directory / "outside.raw").write_bytes(np.int64(4321).tobytes())
        self.server = self.serve()

    def write_ways_to(self, name):
        with h5py.File(self.tree / "top.h5", "w") as file:
            file["link"] = h5py.ExternalLink(name, "/x")
            layout = h5py.VirtualLayout((1,), "i8")
            layout[:] = h5py.VirtualSource(name.replace("%", "%%"), "x", (1,))
            file.create_virtual_dataset("virtual", layout)
            file.create_dataset("raw", (1,), "i8", external=[(name.replace(".h5", ".raw"), 0, 8)])

    def dump(self, name):
        return slab5("dump", "--allow-dir", self.directory, "--raw-dir", self.directory, name,
                     HDF5_EXT_PREFIX=str(self.directory), HDF5_VDS_PREFIX=str(self.directory)).stdout

    def test_it_leads_into_its_own_tree(self):
        (self.tree / "sub dir/in#side.raw").write_bytes(np.int64(1234).tobytes())
        for name in ("sub dir/in#side.h5", "sub dir/../sub dir/./in#side.h5",
                     self.server.url + "/tree/sub%20dir/in%23side.h5"):
            self.write_ways_to(name)
            self.assertEqual(self.dump(self.server.url + "/tree/top.h5").count("(0): 1234"), 3, name)
        self.fails("lies outside", "dump", "-d", "/up", self.server.url + "/tree/sub%20dir/in%23side.h5")

    def test_it_leads_nowhere_else(self):
        other = self.serve()
        outside = self.directory / "outside.h5"
        for name in ("../outside.h5", "outside.h5", "%2e%2e/outside.h5", "..\\outside.h5", str(outside),
                     outside.as_uri(),
                     other.url + "/outside.h5", other.url[5:] + "/outside.h5", self.server.url + "/outside.h5",
                     self.server.url + "/tree/../outside.h5", self.server.url + "/tree/%2E%2e%2foutside.h5"):
            self.write_ways_to(name)
            self.assertNotIn("(0): 4321", self.dump(self.server.url + "/tree/top.h5"), name)
        self.assertEqual(other.requests, [])
        self.assertEqual([request.path for request in self.server.requests
                          if not request.path.startswith("/tree/") or ".." in request.path], [])

    def test_a_local_file_leads_to_no_url(self):
        self.write_ways_to(self.server.url + "/tree/sub%20dir/in%23side.h5")
        self.assertNotIn("(0): 1234", self.dump(self.tree / "top.h5"))
        self.assertEqual(self.server.requests, [])
