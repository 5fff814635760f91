"""`tools/bootstrap demo` needs no GoogleTest, and both libhdf5 versions read its file."""

from support import BOTH, ROOT, InteropTest, example, run, slab5

CHECK = """
    with h5py.File(sys.argv[1], "r") as file:
        assert file["entry/hits"][:].tolist() == [(1000, 1.5, b"alpha"), (2000, 2.5, b"beta")]
        frames = file["entry/frames"]
        assert (frames.shape, frames.maxshape, frames.chunks) == ((1, 512, 512), (None, 512, 512), (1, 512, 512))
        assert frames.dtype.name == "uint16"
        assert (frames.shuffle, frames.compression, frames.compression_opts) == (True, "gzip", 4)
        assert np.array_equal(frames[0].ravel(), np.arange(512 * 512) % 65536)
        assert frames.attrs["units"] == "counts"
"""


class DemoTest(InteropTest):
    def test_a_build_without_the_tests_has_it(self):
        run("meson", "setup", self.directory, ROOT, "-Dtests=disabled")
        run("ninja", "-C", self.directory, "-n", "docs/examples/demo")

    def test_h5py_reads_it(self):
        self.assertEqual(run(example("demo"), cwd=self.directory), "entry\nframes[0][7][7] = 3591\n")
        slab5("check", self.directory / "run.h5")
        for library in BOTH:
            with self.subTest(library.version):
                library.python(CHECK, self.directory / "run.h5")
