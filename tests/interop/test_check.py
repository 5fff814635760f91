"""slab5 check, inspect and mutate, with libhdf5 as the judge of what a file uses and of its checksums."""

import json
import re

import h5py
from support import NEW, TESTDATA, InteropTest, slab5

STRUCTURES = TESTDATA / "structures"


class CheckTest(InteropTest):
    def test_the_status_tells_valid_from_damaged_from_unchecked(self):
        good, bad = STRUCTURES / "dense.h5", self.directory / "bad.h5"
        image = bytearray(good.read_bytes())
        image[60] ^= 1
        bad.write_bytes(image)
        self.assertEqual(slab5("check", "--quiet", good), "")
        self.assertIn("object header at address 48: wrong checksum", slab5("check", good, bad, status=1))
        self.assertIn("not an HDF5 file", slab5("check", __file__, status=1))
        reports = json.loads(slab5("check", "--json", good, self.directory / "absent.h5", status=2))
        self.assertEqual([report["verdict"] for report in reports], ["valid", "incomplete"])

    def test_libhdf5_needs_no_byte_outside_the_map(self):
        """An edit reuses all that the map leaves out."""
        for path in sorted(STRUCTURES.glob("*.h5")):
            # The image stands in for structures that are not at their own addresses, and libhdf5 cannot open the
            # extensible arrays that it makes with narrow lengths.
            if path.name in ("cache_image.h5", "paged_arrays.h5"):
                continue
            with self.subTest(path.name):
                image, listing = path.read_bytes(), slab5("inspect", path)
                base = 512 if "from byte 512" in listing else 0
                scrubbed = bytearray(image[:base].ljust(len(image), b"\xab"))
                for address, size in re.findall(r"^ +(\d+) +(\d+) ", listing, re.MULTILINE):
                    part = slice(base + int(address), base + int(address) + int(size))
                    scrubbed[part] = image[part]
                dumps = []
                for content in (image, scrubbed):
                    (self.directory / "copy.h5").write_bytes(content)
                    dump = NEW.tool("h5dump", "-p", self.directory / "copy.h5", status=None)
                    dumps.append(re.sub(r"\d{13,}", "a memory address", dump))
                self.assertIn('GROUP "/"', dumps[0])
                self.assertEqual(*dumps)

    def test_groups_that_each_list_all_the_others_end_a_walk(self):
        path = self.directory / "groups.h5"
        with h5py.File(path, "w", libver="earliest") as file:
            groups = [file, *(file.create_group(f"{number}{'n' * 900}") for number in range(160))]
            # In a version 1 header, after the prefix and the first message's own.
            root, *others = (h5py.h5o.get_info(group.id).addr + 24 for group in groups)
        image = bytearray(path.read_bytes())
        for table in others:
            image[table:table + 16] = image[root:root + 16]
        path.write_bytes(image)
        self.assertIn("more links than the file could hold", slab5("ls", path, status=1))

    def test_inspect_shows_fields_beside_their_bytes(self):
        self.assertRegex(slab5("inspect", STRUCTURES / "dense.h5", "0x30"), r'67 72 6f 75 70 +link name = "group"')
        self.assertIn("no structure", slab5("inspect", STRUCTURES / "dense.h5", 10**9, status=1))

    def test_mutate_follows_its_seed_and_keeps_an_existing_file(self):
        source, first, second = STRUCTURES / "chunks.h5", self.directory / "1.h5", self.directory / "2.h5"
        for target in (first, second):
            self.assertIn("changed", slab5("mutate", "--seed", 7, source, target))
        self.assertIn("exists", slab5("mutate", "--seed", 8, source, first, status=1))
        self.assertEqual(first.read_bytes(), second.read_bytes())
        self.assertNotEqual(first.read_bytes(), source.read_bytes())
        slab5("mutate", "--overwrite", "--seed", 8, source, first)
        self.assertNotEqual(first.read_bytes(), second.read_bytes())
