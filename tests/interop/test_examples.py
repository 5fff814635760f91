"""Both libhdf5 versions read the files that the manual's programs write."""

import os
import unittest

from support import BOTH, EMULATOR, TESTDATA, InteropTest, example, run, slab5


class Examples(InteropTest):
    def check(self, name, files, script):
        run(example(name), cwd=self.directory)
        slab5("check", *(self.directory / file for file in files))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.directory)
        for library in BOTH:
            with self.subTest(library.version):
                library.python(script)

    def test_the_programs_that_no_other_test_reads(self):
        for name in ("readme", "swmr"):
            run(example(name), cwd=self.directory)
        slab5("check", *self.directory.glob("*.h5"))

    def test_table(self):
        self.check("table", ["table.h5"], """
            file = h5py.File("table.h5")
            assert list(file) == ["counts", "sightings"]
            table = file["sightings"][:]
            rows = [(b"wren", 1, True, 9.5), (b"whinchat", 2, True, 17), (b"bittern", 10, False, 1200)]
            assert table.tolist() == rows
            assert table.dtype["ringed"] == bool
            assert h5py.check_enum_dtype(table.dtype["habitat"]) == {"forest": 1, "meadow": 2, "marsh": 10}
            assert file["counts"][:].tolist() == [[1, 2, 3, -1], [4, 5, 6, -1], [-1] * 4]
            assert file["counts"].maxshape == (None, 10)
            """)

    def test_two_bits(self):
        self.check("two_bits", ["two_bits.h5"], """
            levels = h5py.File("two_bits.h5")["levels"]
            expected = np.ones((10, 10))
            expected[:2, :2] = [[0, 1], [2, 3]]
            assert (levels[:] == expected).all() and levels.fillvalue == 1
            assert levels.id.get_type().get_precision() == 2 and levels.id.get_storage_size() == 26
            """)

    def test_selections(self):
        self.check("selections", ["grid.h5", "left.h5", "right.h5"], """
            assert (h5py.File("grid.h5")["grid"][:] == np.arange(30).reshape(5, 6)).all()
            for name in ("left.h5", "right.h5"):
                assert h5py.File(name)["marks"][:].tolist() == [[0, 61, 0, 53], [0, 0, 0, 0], [59, 0, 0, 0]]
            """)

    def test_references(self):
        self.check("references", ["survey.h5", "calibration.h5"], """
            file = h5py.File("survey.h5")
            assert [file[reference].name for reference in file["index"]] == ["/raw/depths", "/calibration"]
            trench = file.attrs["trench"]
            assert file[trench][trench].tolist() == [13, 21, 34]
            assert len(file["calibration"]) == 0 and h5py.File("calibration.h5")["offset"][()] == 0.5
            """)

    def test_drivers(self):
        self.check("drivers", ["sec2.h5", "stdio.h5", "core.h5", "own.h5", "family%02d.h5", "split", "multi"], """
            files = [h5py.File(name) for name in ("sec2.h5", "stdio.h5", "core.h5", "own.h5")]
            files.append(h5py.File("family%02d.h5", driver="family", memb_size=4096))
            files.append(h5py.File("split", driver="split"))
            for file in files:
                assert (file["ramp"][:] == np.arange(2000)).all()
            """)
        self.assertIn("1998, 1999", BOTH[0].tool("h5dump", "--filedriver=multi", "-w0", "multi"))

    def test_nexus(self):
        self.check("nexus", ["master.h5", "part_0.h5", "part_1.h5"], """
            entry = h5py.File("master.h5")["entry"]
            groups = [entry, entry["data"], entry["instrument"], entry["instrument/detector"]]
            assert [group.attrs["NX_class"] for group in groups] == ["NXentry", "NXdata", "NXinstrument", "NXdetector"]
            stack = entry["data/data"]
            assert stack.is_virtual and stack.dtype.name == "int32" and stack == entry["instrument/detector/data"]
            frames = np.array([60000, 60001, 60002, 60100, 60101, 60102])[:, None, None]
            assert stack.shape == (6, 16, 16) and (stack[:] == frames).all()
            assert (entry["data/data_1"][:] == frames[3:]).all()
            """)

    def test_tour(self):
        self.check("tour", ["tour.h5"], """
            file = h5py.File("tour.h5")
            assert file["run/impedance"][:].tolist() == [50 + 1j, 49 - 2j]
            assert file["run/grid"].dims[1]["x"][:].tolist() == [0, 0.5, 1]
            assert file["run/matrix"][:].tolist() == [[0.5, 1.5]]
            assert file["types/weights"].dtype.name == "float16"
            assert file["types/weights"][:].tolist() == np.float16([0.5, 0.1]).tolist()
            assert file["types/stations"]["code"].tolist() == [b"BFO", b"KONO"]
            """)
        # h5py misreads sequences that are not in its own byte order.
        for library in BOTH:
            self.assertIn("(0): (1), (2, 3)\n", library.tool("h5dump", "-d", "run/tracks", "tour.h5"))

    def test_state(self):
        self.check("state", ["state.h5"], """
            file = h5py.File("state.h5")
            state = file["state"]
            assert list(state) == ["elapsed", "residuals", "species", "started"] and list(state["species"]) == ["argon"]
            assert state["started"][()] == np.datetime64("2024-03-01T12:00:00")
            assert state["elapsed"][()] == np.timedelta64(1500, "ms")
            assert state["residuals"].dtype.names == ("first", "second")
            assert state["residuals"][:].tolist() == [(1, 0.5), (2, 0.25)]
            assert state["species/argon/temperatures"][:].tolist() == [90, 95]
            assert file["points"][:].tolist() == [[1, 2, 3]] + [[0, 0, 0]] * 8 + [[4, 5, 6]]
            """)

    @unittest.skipIf(EMULATOR, "a cross build leaves this example out")
    def test_eigen(self):
        self.check("eigen", ["eigen.h5"], """
            file = h5py.File("eigen.h5")
            matrix = 100 * np.arange(30)[:, None] + np.arange(40)
            assert np.array_equal(file["matrix"], matrix) and np.array_equal(file["block"], matrix[1:4, 2:6])
            assert np.array_equal(file["gram"], matrix.T @ matrix)
            assert file["map"][:].tolist() == [[0, 200, 400], [100, 300, 500]]
            particles = file["particles"]
            assert particles.dtype == np.dtype([("position", "f8", 3), ("stress", "f4", (2, 2))])
            assert particles["position"].tolist() == [[1, 2, 3]] and particles["stress"].tolist() == [[[4, 5], [6, 7]]]
            """)

    @unittest.skipIf(EMULATOR, "a cross build leaves this example out")
    def test_xtensor(self):
        self.check("xtensor", ["xtensor.h5"], """
            file = h5py.File("xtensor.h5")
            counts = np.arange(24).reshape(2, 3, 4)
            assert np.array_equal(file["counts"], counts) and np.array_equal(file["plane"], counts[:, 1])
            assert np.array_equal(file["doubled"], 2 * counts)
            """)

    def test_matlab(self):
        printed = run(example("matlab"), TESTDATA / "matlab/session.mat")
        self.assertEqual(printed, "Température 20 €\nAda, 36\n3\n[left]\n[]\n[right]\n")
