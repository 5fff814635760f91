"""libhdf5 and the tool on what a power cut leaves of the firmware chapter's logs."""

import shutil

from support import BOTH, InteropTest, helper, run, slab5

READ_AND_EXTEND = """
    import os
    os.chdir(sys.argv[1])
    with h5py.File(sys.argv[2], "r+") as file:
        readings = file["readings"]
        assert bool(readings.external) == (sys.argv[3] == "external")
        assert readings.attrs["site"] == "north pier"
        assert np.array_equal(readings["time"], np.arange(5000) + 1)
        assert np.array_equal(readings["level"], np.arange(5000) % 2000 - 1000)
        values = readings[:]
        # h5py resizes only chunked datasets.
        readings.id.set_extent((10000,))
        readings[5000:] = values
"""


class Devices(InteropTest):
    def setUp(self):
        super().setUp()
        for name in ("card", "flash"):
            (self.directory / name).mkdir()
        run(helper("device_logs"), cwd=self.directory)

    def read_and_extend(self, medium, name, storage):
        for library in BOTH:
            copy = self.directory / f"{name}-{library.version}"
            shutil.copytree(self.directory / medium, copy)
            library.python(READ_AND_EXTEND, copy, name, storage)
            slab5("check", f"--raw-dir={copy}", copy / name)
            self.assertIn("10000", slab5("ls", copy / name))

    def test_a_card_with_a_buried_journal(self):
        log = self.directory / "card" / "log.h5"
        self.assertIn(b"SLAB5JNL", log.read_bytes()[:-4096])
        shutil.copy(log, log.with_name("recovered.h5"))
        slab5("recover", log.with_name("recovered.h5"))
        for name in ("log.h5", "recovered.h5"):
            self.read_and_extend("card", name, "inside")

    def test_littlefs_files_and_their_repacked_copy(self):
        flash = self.directory / "flash"
        self.read_and_extend("flash", "log.h5", "external")
        slab5("repack", f"--raw-dir={flash}", flash / "log.h5", flash / "one.h5", "--filter=deflate")
        (flash / "readings.raw").unlink()
        self.read_and_extend("flash", "one.h5", "inside")
