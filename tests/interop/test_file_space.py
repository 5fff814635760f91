"""slab5 and libhdf5 take turns at editing files with each driver and each way of managing space."""

import h5py
from content import content_text
from libhdf5 import call, write_cache_image
from support import BOTH, NEW, InteropTest, helper, run, slab5


def access_list(driver="", lowest=h5py.h5f.LIBVER_EARLIEST):
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(lowest, h5py.h5f.LIBVER_V110)
    if driver == "family":
        access.set_fapl_family(4096)
    elif driver == "split":
        access.set_fapl_split(meta_ext=b"-m.h5", raw_ext=b"-r.h5")
    elif driver == "multi":
        call("H5Pset_fapl_multi", access, None, None, None, None, False)
    elif driver == "cache image":
        write_cache_image(access)
    return access


def churn(file, turn):
    """Leaves free space behind, and takes some."""
    for size in (3, 50, 900, 2000):
        file[f"own/{turn}-{size}"] = range(size)
        file[f"own/{turn}-gone"] = range(size)
        file[f"own/{turn}-{size}"].attrs["text"] = "text"
        del file[f"own/{turn}-gone"]


class FileSpaceTest(InteropTest):
    def take_turns(self, path, access, first_edit=(), check=lambda file: None):
        for turn in range(3):
            content = run(helper("random_edits"), path, turn, *(first_edit if turn == 0 else ()))
            slab5("check", path)
            with h5py.File(h5py.h5f.open(bytes(path), h5py.h5f.ACC_RDWR, access)) as file:
                self.assertEqual(content_text(file["edited"]), content)
                churn(file, turn)
            with h5py.File(h5py.h5f.open(bytes(path), h5py.h5f.ACC_RDONLY, access)) as file:
                self.assertEqual(content_text(file["edited"]), content)
                for name, dataset in file["own"].items():
                    self.assertEqual(dataset[:].tolist(), list(range(int(name.split("-")[1]))))
                    self.assertEqual(dataset.attrs["text"], "text")
                check(file)

    def create(self, name, access, creation=None):
        path = self.directory / name
        with h5py.File(h5py.h5f.create(bytes(path), fcpl=creation, fapl=access)) as file:
            churn(file, "first")
        return path

    def test_sets_of_files(self):
        for driver in ("family", "split", "multi"):
            for lowest in (h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_V18, h5py.h5f.LIBVER_V110):
                name, access = f"{driver}{lowest}{'-%03d' * (driver == 'family')}", access_list(driver, lowest)
                with self.subTest(name, made_by="libhdf5"):
                    self.take_turns(self.create(name, access), access)
                with self.subTest(name, made_by="slab5"):
                    self.take_turns(self.directory / f"new-{name}", access, (driver, lowest))

    def test_space_strategies(self):
        for strategy in range(4):
            for persist in (False, True):
                with self.subTest(strategy=strategy, persist=persist):
                    creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
                    creation.set_file_space_strategy(strategy, persist, 1)
                    path = self.create(f"{strategy}{persist}", access_list(), creation)
                    self.take_turns(path, access_list(), check=lambda file: self.assertEqual(
                        file.id.get_create_plist().get_file_space_strategy()[0], strategy))
                    run(helper("random_edits"), path, 9)
                    for library in BOTH:
                        library.python("h5py.File(sys.argv[1], 'r+').create_group(h5py.version.hdf5_version)", path)
                    slab5("check", path)

    def test_pages_stay_whole_for_the_page_buffer(self):
        creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
        creation.set_file_space_strategy(h5py.h5f.FSPACE_STRATEGY_PAGE, True, 1)
        creation.set_file_space_page_size(512)
        access = access_list()
        access.set_page_buffer_size(4096, 0, 0)
        path = self.create("paged", access, creation)
        self.take_turns(path, access)
        run(helper("random_edits"), path, 9)
        self.assertEqual(path.stat().st_size % 512, 0)
        slab5("check", path)

    def test_cache_image(self):
        access = access_list("cache image", h5py.h5f.LIBVER_V110)
        path = self.create("image", access)
        self.assertIn(b"MDCI", path.read_bytes())
        self.take_turns(path, access)

    def test_narrow_offsets_and_a_user_block(self):
        for offset, length in ((4, 4), (4, 8), (8, 4)):
            with self.subTest(offset=offset, length=length):
                creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
                creation.set_sizes(offset, length)
                creation.set_userblock(1024)
                path = self.create(f"{offset}{length}", access_list(), creation)
                self.take_turns(path, access_list())
                NEW.tool("h5dump", path)

    def test_a_file_cannot_outgrow_its_offsets(self):
        creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
        creation.set_sizes(2, 2)
        path, source = self.create("narrow", access_list(), creation), self.directory / "source"
        with h5py.File(source, "w") as file:
            file["large"] = range(6000)
        before = path.read_bytes()
        refusal = slab5("copy", "-i", source, "-o", path, "-s", "large", "-d", "large", status=1)
        self.assertIn("addresses end at 65534", refusal)
        self.assertEqual(path.read_bytes(), before)
