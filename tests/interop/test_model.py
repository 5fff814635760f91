"""slab5 and both libhdf5 versions take turns at random edits of one file, which must always match a plain model.

For a longer run:  $HDF5_REFERENCE/bin/python tests/interop/test_model.py SEEDS [FIRST_SEED [TURNS]] [-k PATTERN]

The commands are those of editor.py. About one history in seventy meets a limit or a fault of libhdf5 itself, which
docs/format-coverage.md lists, so a long run has some failures.
"""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from editor import Editor
from model import Model
from support import NEW, OLD, slab5

SEEDS, FIRST_SEED, TURNS = 1, 0, 10
STEPS_A_TURN = 40
FORMATS = ["earliest", "v18", "v110", "latest"]
FILE_NAMES = {"family": "model%02d.h5", "split": "model", "multi": "model"}


class Game:
    """One file's history."""

    def __init__(self, editors, directory, seed, file_format, driver, features):
        self.model = Model(f"{seed} {file_format} {driver} {features}")
        self.model.allows_large_parts = "tiny" not in features
        self.ours, self.theirs = editors[0], editors[1:2 if file_format == "latest" else None]
        if "shared" in features:
            self.theirs = editors[2:]  # 2.2.0 refuses the null messages that libhdf5 leaves of shared ones.
        self.directory, self.format, self.driver, self.features = directory, file_format, driver, features
        self.path = directory / FILE_NAMES.get(driver, "model.h5")
        self.scripts = 0

    def session(self, editor, mode, steps):
        model = self.model
        # Programs that meet a file do not all ask for the format that it was made in.
        low = self.format if mode == "create" or model.chance(0.85) else model.random.choice(FORMATS[:3])
        model.by_slab5, model.read_only = editor is self.ours, mode == "read"
        # With narrow lengths, libhdf5 cannot open the extensible arrays that it makes.
        model.allows_plain_edges = model.by_slab5 or "narrow_lengths" not in self.features
        low = low if model.allows_plain_edges else self.format
        # Under a lower bound, libhdf5 refuses to use the committed types that it has made.
        low = low if model.by_slab5 or self.format != "latest" else self.format
        # libhdf5 cannot always delete a shared attribute that it has renamed.
        model.allows_renames = model.by_slab5 or "shared" not in self.features
        model.modern = "earliest" not in (low, self.format)
        features = self.features + [name for name in ("tight", "handles") if model.chance(0.4)]
        model.say("open", self.path, mode, self.driver, low, [name for name in features if mode != "read"])
        if mode == "read" or model.chance(0.2):
            model.verify_all()
        if mode == "create" and "far" in features:
            model.add_ballast()
        for _ in range(steps):
            model.edit()
        self.finish(editor)

    def finish(self, editor):
        self.model.say("close")
        self.scripts += 1
        script, self.model.script = self.model.script, []
        editor.run(script, self.directory / f"{self.scripts:03}-{editor.name}.txt")

    def play(self):
        ours_first = not self.features and self.model.chance(0.5)
        for turn in range(TURNS):
            other = self.model.random.choice(self.theirs)
            editor, reader = (self.ours, other) if (turn % 2 == 0) == ours_first else (other, self.ours)
            self.session(editor, "edit" if turn else "create", STEPS_A_TURN)
            self.session(reader, "read", 0)
            if editor is self.ours:
                slab5("check", self.path)

    def play_alone(self):
        """Edits a group and deletes it. A byte that has leaked would keep the file's end from coming back."""
        model = self.model
        model.by_slab5, model.allows_cycles, model.modern = True, False, self.format != "earliest"
        model.top = ("/top", model.top[1])
        sizes = []
        for steps in (0, STEPS_A_TURN * TURNS):
            model.say("open", self.path, "create", self.driver, self.format, self.features)
            model.say("group", "/top", False)
            for _ in range(steps):
                model.edit()
            model.verify_all()
            model.say("remove", "/top")
            self.finish(self.ours)
            sizes.append(self.path.stat().st_size)
            self.path.replace(self.directory / f"after {steps} steps.h5")
        assert sizes[1] <= sizes[0], f"the emptied file has {sizes[1]} bytes, not {sizes[0]}"


class ModelTest(unittest.TestCase):
    def start_editors(self):
        self.editors = [Editor(), Editor(NEW), Editor(OLD)]

    def stop_editors(self):
        for editor in self.editors:
            editor.stop()

    def play(self, formats, driver="sec2", features=(), play=Game.play):
        self.start_editors()
        self.addCleanup(self.stop_editors)
        for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
            for file_format in formats:
                with self.subTest(seed=seed, format=file_format, features=features):
                    directory = Path(tempfile.mkdtemp(prefix="slab5-model-"))
                    try:
                        play(Game(self.editors, directory, seed, file_format, driver, list(features)))
                    except AssertionError as failure:
                        self.stop_editors()
                        self.start_editors()
                        raise AssertionError(f"{failure}\nThe file and the scripts are in {directory}") from None
                    shutil.rmtree(directory)

    def test_sec2(self):
        self.play(FORMATS)

    def test_stdio(self):
        self.play(FORMATS, "stdio")

    def test_core(self):
        self.play(FORMATS, "core")

    def test_family(self):
        self.play(FORMATS, "family")

    def test_split(self):
        self.play(FORMATS, "split")

    def test_multi(self):
        self.play(FORMATS, "multi")

    def test_nothing_leaks(self):
        self.play(FORMATS, play=Game.play_alone)

    def test_user_block_and_narrow_offsets(self):
        self.play(["v110"], features=["user_block", "narrow_offsets"])

    def test_narrow_lengths(self):
        self.play(["earliest"], features=["narrow_offsets", "narrow_lengths"])

    def test_addresses_past_4_gib(self):
        self.play(["earliest", "v110"], features=["far"])

    def test_a_memory_limit_of_256_kib(self):
        self.play(["earliest", "latest"], features=["tiny"])

    def test_deep_trees(self):
        self.play(["earliest", "v18"], features=["small_nodes"])

    def test_shared_messages(self):
        self.play(["v18", "v110"], features=["shared"])

    def test_persistent_free_space(self):
        self.play(["v18"], features=["persistent"])

    def test_pages(self):
        self.play(["v110"], features=["paged", "persistent"])

    def test_cache_image(self):
        self.play(["latest"], features=["cache_image"])


if __name__ == "__main__":
    numbers = []
    while sys.argv[1:] and sys.argv[1].isdigit():
        numbers.append(int(sys.argv.pop(1)))
    SEEDS, FIRST_SEED, TURNS = numbers + [SEEDS, FIRST_SEED, TURNS][len(numbers):]
    unittest.main()
