"""slab5 and libhdf5 take turns at the fractal heaps and version 2 B-trees of links, attributes and shared messages."""

import json
import random
import shutil

import h5py
from support import BOTH, NEW, TESTDATA, InteropTest, helper, run, slab5

APPLY = """
    with h5py.File(sys.argv[1], "r+", libver=("v108", "v110")) as file:
        for verb, path, name, size in (line.split() for line in open(sys.argv[2])):
            target, size = file[path], int(size)
            if verb == "link":
                target[name] = h5py.SoftLink("t" * size)
            elif verb == "unlink":
                del target[name]
            elif verb == "set":
                space = h5py.h5s.create_simple((size,))
                attribute = h5py.h5a.create(target.id, name.encode(), h5py.h5t.STD_U8LE, space)
                attribute.write(np.full(size, size % 256, "u1"))
                attribute.close()
            else:
                del target.attrs[name]
"""


class DenseStorageTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "file.h5"
        self.random = random.Random(1)
        self.made = 0

    def apply(self, edits, libhdf5=None):
        text = "".join(" ".join(map(str, edit)) + "\n" for edit in edits)
        if libhdf5:
            (self.directory / "edits").write_text(text)
            libhdf5.python(APPLY, self.path, self.directory / "edits")
        else:
            run(helper("edit_names"), self.path, stdin=text)
        report = json.loads(slab5("check", "--json", self.path))[0]
        self.assertEqual([finding for finding in report["findings"] if finding["severity"] != "note"], [])

    def edits_towards(self, model, goal, verbs, sizes):
        """Adds and removes names at random until `model` has `goal` of them."""
        edits, names = [], list(model)
        while len(model) != goal:
            if names and self.random.random() < (0.2 if len(model) < goal else 0.8):
                name = names.pop(self.random.randrange(len(names)))
                edits.append((verbs[1], "group", name, model.pop(name)))
            else:
                self.made += 1
                names.append(f"name{self.made}")
                model[names[-1]] = self.random.randrange(1, self.random.choice(sizes))
                edits.append((verbs[0], "group", names[-1], model[names[-1]]))
        return edits

    def take_turns(self, goals, sizes, links=None, attributes=None):
        """Each library both grows and shrinks what the one before has left. A model that is None is left out."""
        for turn, goal in enumerate(goals):
            edits = [] if links is None else self.edits_towards(links, goal, ("link", "unlink"), sizes)
            edits += [] if attributes is None else self.edits_towards(attributes, goal, ("set", "unset"), sizes)
            self.apply(edits, BOTH[turn // 2 % 2] if turn % 2 else None)
            with h5py.File(self.path) as file:
                group = file["group"]
                if links is not None:
                    self.assertEqual({name: len(group.get(name, getlink=True).path) for name in group}, links)
                if attributes is not None:
                    found = {name: bytes(value) for name, value in group.attrs.items()}
                    self.assertEqual(found, {name: bytes([size % 256]) * size for name, size in attributes.items()})

    def create_group(self, **options):
        with h5py.File(self.path, "w", libver=("v108", "v110")) as file:
            file.create_group("group", **options)

    def test_small_names_in_deep_trees(self):
        self.create_group()
        self.take_turns((3000, 900, 2500, 3200, 100, 700, 3, 40, 0, 20, 300, 0), (20,), {}, {})

    def test_large_and_huge_objects_in_nested_blocks(self):
        self.create_group()
        self.take_turns((700, 900, 800, 200, 600, 0, 300, 500, 20, 60), (50, 4000, 4000, 9000), {}, {})

    def test_creation_order_survives(self):
        self.create_group(track_order=True)
        links, attributes = {}, {}
        self.take_turns((400, 100, 4, 200, 30, 5, 90), (300,), links, attributes)
        with h5py.File(self.path) as file:
            self.assertEqual(list(file["group"]), list(links))
            self.assertEqual(list(file["group"].attrs), list(attributes))

    def test_filtered_heap(self):
        shutil.copy(TESTDATA / "structures" / "filtered_heap.h5", self.path)
        with h5py.File(self.path) as file:
            removals = [("unlink", "group", name, 0) for name in file["group"]]
        self.apply(removals[:3])
        self.apply(removals[3:], NEW)
        self.take_turns((100, 150, 60, 20, 80, 0), (30, 600, 600, 6000), {})

    def test_shared_messages_keep_their_counts(self):
        """libhdf5 fails on a count that is too low, and one that is too high keeps an index alive."""
        attributes = [("unset", "b", f"attribute{number}", 0) for number in range(9, -1, -1)]
        edits = [("unset", "a", "attribute1", 0), *attributes, *(("unlink", "/", name, 0) for name in "abc")]
        for split in (1, 8, 12, 14):
            for first, second in ((None, NEW), (NEW, None)):
                with self.subTest(split=split, first=first):
                    shutil.copy(TESTDATA / "structures" / "shared.h5", self.path)
                    self.apply(edits[:split], first)
                    NEW.tool("h5dump", self.path)
                    self.apply(edits[split:], second)
                    self.assertNotIn("fractal heap", slab5("inspect", self.path))
