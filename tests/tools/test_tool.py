"""The slab5 command as its users meet it. These tests need neither libhdf5 nor any package.

usage: test_tool.py SLAB5 [unittest arguments]
"""

import contextlib
import json
import os
import pty
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "testdata" / "tool"
TOOL = [*shlex.split(os.environ.get("MESON_EXE_WRAPPER", "")), str(Path(sys.argv.pop(1)).resolve())]
ERASE_LINE = b"\r\x1b[K"


def slab5(line, *more, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([*TOOL, *shlex.split(line), *map(str, more)], cwd=DATA, timeout=60, **streams)


def read_terminal(descriptor):
    shown = b""
    # Reading fails once the program has ended.
    with contextlib.suppress(OSError), open(descriptor, "rb", buffering=0) as terminal:
        while more := terminal.read(4096):
            shown += more
    return shown


class ToolTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="slab5-")
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def output(self, line, *more, status=0):
        done = slab5(line, *more)
        self.assertEqual((done.returncode, done.stderr), (status, b""))
        return done.stdout.decode()

    def refuses(self, cause, line, *more, status=1):
        """Requires one line on standard error that names the cause. Returns the standard output."""
        done = slab5(line, *more)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertRegex(done.stderr.decode(), rf"\Aslab5: .*{cause}.*\n\Z")
        return done.stdout.decode()

    def after_warnings(self, line, *more):
        """Returns what a terminal shows of a command whose warnings are too long for it, and hold it up a while."""
        ours, theirs = pty.openpty()
        with open(self.directory / "output", "wb") as output:
            with subprocess.Popen([*TOOL, *shlex.split(line), *more], cwd=DATA, stdout=output, stderr=theirs):
                os.close(theirs)
                os.read(ours, 1)
                time.sleep(0.6)
                return read_terminal(ours)

    def on_a_terminal(self, *words, **variables):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        with subprocess.Popen([*TOOL, *words], cwd=self.directory, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            return read_terminal(ours).replace(ERASE_LINE, b"")

    def file(self, name, content):
        (self.directory / name).write_bytes(content)
        return self.directory / name


class Frame(ToolTest):
    def test_each_command_has_help_with_examples(self):
        commands = re.findall(r"(?m)^  (\w+) ", self.output("--help"))
        self.assertLessEqual({"ls", "dump", "diff"}, set(commands))
        for command in commands:
            self.assertRegex(self.output(f"{command} --help"), rf"(?s)\Ausage: slab5 {command} .*Examples:\n  .*slab5 ")
            self.assertEqual(self.output(f"help {command}"), self.output(f"{command} --help"))

    def test_version_lists_the_codecs(self):
        self.assertRegex(self.output("--version"), r"\Aslab5 \d+\.\d+\.\d+.*\ncodecs:.* shuffle")

    def test_wrong_usage(self):
        self.refuses("a command is needed", "", status=2)
        self.refuses('no command "view"', "view", status=2)
        self.refuses("needs FILE", "ls", status=2)
        self.refuses('unexpected argument "c"', "ls a b c", status=2)
        self.refuses("-x is not supported", "dump -x values.h5", status=2)
        self.refuses("--xml is not supported", "dump --xml values.h5", status=2)
        self.refuses("--depth needs a value", "ls values.h5 -d", status=2)
        self.refuses("whole number", "ls -d -1 values.h5", status=2)
        self.refuses("not an address", "inspect values.h5 root", status=2)
        self.refuses('no command "view"', "help view", status=2)
        self.refuses('unexpected argument "dump"', "help ls dump", status=2)

    def test_files_that_are_not_hdf5(self):
        cases = [
            (self.directory / "missing.h5", "[Nn]o such file"),
            (self.directory, "directory"),
            (self.file("nothing.h5", b""), "empty"),
            (self.file("cut.h5", (DATA / "values.h5").read_bytes()[:3000]), "truncated"),
            (self.file("text.h5", b"x,y\n" * 500), "not an HDF5 file"),
            (self.file("four.h5", b"\x0e\x03\x13\x01" + bytes(600)), "HDF4"),
            (self.file("classic.nc", b"CDF\x01" + bytes(600)), "netCDF"),
        ]
        for path, cause in cases:
            for line, status in ("ls", 1), ("dump", 1), ("diff values.h5", 2):
                with self.subTest(line=line, file=path.name):
                    self.assertEqual(self.refuses(f"{path.name}: .*{cause}", line, path, status=status), "")

    def test_a_closed_pipe_ends_it_quietly(self):
        for restore_signals in True, False:
            reader, writer = os.pipe()
            os.close(reader)
            done = slab5("dump values.h5", stdout=writer, restore_signals=restore_signals)
            os.close(writer)
            self.assertEqual(done.stderr, b"")
            self.assertNotEqual(done.returncode, 0)

    def test_a_failed_write_is_an_error(self):
        """The longer dump fails while it prints, and the shorter only at its end."""
        for line in "dump values.h5", "dump" + " -d cube" * 500 + " values.h5":
            with open(self.file("read_only", b""), "rb") as stream:
                done = slab5(line, stdout=stream)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, rb"\Aslab5: standard output: .+\n\Z")
            if os.path.exists("/dev/full"):
                self.refuses("/dev/full", line, "--output=/dev/full")

    def test_long_work_shows_its_progress_and_erases_it(self):
        """The reports are too long for the pipe, so the command waits until they are read."""
        ours, theirs = pty.openpty()
        paths = ["./" * 1500 + "links.h5"] * 100
        with subprocess.Popen([*TOOL, "check", *paths], cwd=DATA, stdout=subprocess.PIPE, stderr=theirs) as process:
            os.close(theirs)
            process.stdout.read(1)
            time.sleep(0.6)
            with ThreadPoolExecutor() as pool:
                shown = pool.submit(read_terminal, ours)
                self.assertNotIn(ERASE_LINE, process.stdout.read())
        self.assertRegex(shown.result(), rb"B checked in [./]+\.\.\.")
        self.assertTrue(shown.result().endswith(ERASE_LINE))

    def test_a_dump_shows_its_progress_without_text_values(self):
        dump = "dump" + f" -N {'x' * 3000}" * 100
        self.assertIn(ERASE_LINE + b"/cube", self.after_warnings(dump + " -H -d cube values.h5"))
        # No object begins here, so the line can only come from the bytes.
        shown = self.after_warnings(dump + " -a title -b -o", self.directory / "bytes", "values.h5")
        self.assertIn(ERASE_LINE + b"/ 100%", shown)

    def test_names_and_strings_cannot_steer_a_terminal(self):
        for name in "links.h5", "values.h5", "before.h5":
            shutil.copy(DATA / name, self.directory)
        red, image = "red\x1b[31m\nname", (DATA / "links.h5").read_bytes()
        self.file("\x1b[31m.h5", image)
        # The name's object is the last that was made.
        last = image.rindex(b"OHDR") + 8
        self.file("damaged.h5", image[:last] + bytes([image[last] ^ 1]) + image[last + 1:])
        commands = [("dump", "links.h5"), ("dump", "-n", "links.h5"), ("dump", "-d", "strings", "values.h5"),
                    ("ls", "links.h5"), ("ls", "--json", "links.h5"),
                    ("diff", "links.h5", "before.h5"), ("inspect", "links.h5"), ("check", "\x1b[31m.h5"),
                    ("inspect", "links.h5", str(image.index(red.encode()))), ("check", "--json", "damaged.h5")]
        commands += [("show", "links.h5", red), ("stats", "links.h5", red), ("ls", "-S", "links.h5"),
                     ("export", "-f", "csv", "links.h5", red, "-"), ("attr", "get", "links.h5", red, "nothing")]
        commands += [(command, "damaged.h5") for command in ("dump", "ls", "check", "inspect")]
        if "repack" in self.output("--help"):
            commands += [("repack", "damaged.h5", "new.h5"), ("rm", "damaged.h5", red), ("recover", "\x1b[31m.h5"),
                         ("copy", "-i", "damaged.h5", "-o", "new.h5", "-s", "/", "-d", "copy"),
                         ("mutate", "--seed", "1", "links.h5", "\x1b[31m.h5")]
        for command in commands:
            with self.subTest(command):
                shown = self.on_a_terminal(*command)
                self.assertIn(b"[31m", shown)
                # The tool's own colours do not include red.
                self.assertNotIn(b"\x1b", re.sub(rb"\x1b\[([012]|3[2346])m", b"", shown))


class Dump(ToolTest):
    def test_prints_what_h5dump_printed(self):
        parts = re.split(r"(?m)^\$ (.*)\n", (DATA / "h5dump.txt").read_bytes().decode("latin-1"))
        self.assertGreater(len(parts), 20)
        for case, expected in zip(parts[1::2], parts[2::2]):
            with self.subTest(case):
                done = slab5("dump " + case)
                self.assertEqual((done.returncode, done.stderr), (0, b""))
                self.assertEqual(done.stdout.decode("latin-1"), expected)

    def test_long_options(self):
        self.assertEqual(self.output("dump --dataset=cube --start=1,0,0 --count 1,2,3 --noindex values.h5"),
                         self.output("dump -y -d cube[1,0,0;;1,2,3] values.h5"))

    def test_wrong_paths_and_kinds(self):
        self.refuses("/group/nothing", "dump -d /group/nothing links.h5")
        self.refuses("group.*dataset", "dump -d /group links.h5")
        self.refuses("dataset.*group", "dump -g /again links.h5")
        self.refuses("colour", "dump -a /again/colour links.h5")
        self.refuses("hard link", "dump -l /again links.h5")

    def test_wrong_options(self):
        self.refuses("rank 2.*rank 1", "dump -d floats -s 0,0 values.h5")
        self.refuses("floats", "dump -d floats -s 15 -c 2 values.h5")
        self.refuses("0 or 1", "dump -n values.h5 links.h5")
        self.refuses("0 or 1", "dump -A 2 values.h5")
        for width in "-1", "+61", "30x", "0x20", "99999999999":
            self.refuses("whole number", "dump values.h5 -w", width)
        self.refuses("must follow --dataset", "dump -s 0 values.h5", status=2)
        self.refuses("needs --output", "dump -b LE values.h5", status=2)
        self.refuses("a file's name", "dump -b -o values.h5", status=2)
        self.refuses("empty value", "dump --output= values.h5", status=2)
        self.refuses('"0" of -A0 must be a word of its own', "dump -A0 values.h5", status=2)
        self.refuses("name or creation_order", "dump -q size values.h5")
        for text in "%s", "%n", "%g%g", "%%g", "%g%", "%g%%%n", "%*g", "%99999g", "g":
            self.refuses("printf format", "dump values.h5 -m", text)

    def test_what_is_no_subset_is_an_error(self):
        cases = ["-1,0,0", "1,:,:", "1,2:4", "1x1x1", "(1,1,1)", "1,,1", "1,1,1,", "1 1 1", "0,0,010", "0,0,0x1",
                 "1.5,0,0", "0,0,18446744073709551615", "0,0,18446744073709551616", "1" + ",1" * 32, " "]
        for numbers in cases:
            self.assertEqual(self.refuses("whole numbers", "dump values.h5 -d", f"cube[{numbers}]"), "")
            for option in "-s", "-S", "-c", "-k":
                self.assertEqual(self.refuses("whole numbers", f"dump values.h5 -d cube {option}", numbers), "")
        for subset in "[]", "[;;;]", "[0,0,0;;;;]":
            self.refuses("START;STRIDE;COUNT;BLOCK", "dump values.h5 -d", "cube" + subset)
        for options in "-d cube[1]", "-d cube[1,1,1;;2]", "-d cube -k 1,1", "-H -d cube[1]":
            self.assertNotIn("DATA {", self.refuses("but the dataset has rank 3", f"dump {options} values.h5"))
        for subset in "[;0,1,1;2,1,1]", "[;1,1,1;2,1,1;2,1,1]":
            self.assertNotIn("DATA {", self.refuses("cube", "dump values.h5 -d", "cube" + subset))

    def test_blocks_of_a_subset_are_in_row_major_order(self):
        text = self.output("dump -d cube[0,0,0;;;2,2,1] values.h5")
        self.assertEqual(re.findall(r"\((\d,\d,\d)\): (-?\d+)", text),
                         [("0,0,0", "-99"), ("0,1,0", "165"), ("1,0,0", "957"), ("1,1,0", "1221")])

    def test_values_into_a_file(self):
        target = self.directory / "values"
        for form, order in ("LE", "<"), ("BE", ">"), ("FILE", ">"):
            self.assertNotIn("-99", self.output(f"dump -d cube -c 1,1,2 -b {form} values.h5 -o", target))
            self.assertEqual(target.read_bytes(), struct.pack(order + "2h", -99, -88))
        self.output("dump -y -d half values.h5 -o", target)
        self.assertEqual(target.read_text(), "\n      0.0999756, 65504")
        self.output("dump -d half -b BE values.h5 -o", target)
        self.assertEqual(target.read_bytes(), struct.pack(">2e", 0.1, 65504))

    def test_output_does_not_replace_the_input(self):
        copy = shutil.copy(DATA / "values.h5", self.directory)
        self.refuses("overwrite", "dump -o", copy, copy)
        self.refuses("overwrite an HDF5 file", "dump -o", copy, "links.h5")
        self.assertEqual(Path(copy).read_bytes(), (DATA / "values.h5").read_bytes())

    def test_damage_leaves_the_other_objects(self):
        damaged = self.file("damaged.h5", (DATA / "troubled.h5").read_bytes().replace(b"to be", b"it is"))
        text = self.refuses("/b: .*checksum", "dump -d a -d b -d c", damaged.as_posix())
        self.assertEqual(re.findall(r"\(0\): .*", text), ["(0): 1", "(0): 3"])

    def test_a_reference_to_itself_ends(self):
        self.refuses("lead back", "dump -d loop troubled.h5")

    def test_shared_references_do_not_double_the_text_at_each_step(self):
        self.assertEqual(self.output("dump -d doubling/5 troubled.h5").count("(0): 1"), 64)
        self.assertLess(self.refuses("too many ways", "dump -d doubling/15 troubled.h5").count("\n"), 2 ** 15)

    def test_a_missing_virtual_source_is_filled_with_a_warning(self):
        text = self.refuses("warning: .*absent.h5", "dump -d incomplete storage.h5", status=0)
        self.assertIn("(1,0): 9, 9, 9, 9", text)

    def test_external_raw_storage_needs_its_directory(self):
        self.file("raw.bin", bytes(range(10, 20)))
        self.refuses("raw.bin", "dump -d raw storage.h5")
        self.assertIn("(0): 11, 12, 13, 14", self.output("dump -d raw storage.h5 --raw-dir", self.directory))


class Ls(ToolTest):
    def test_tree(self):
        self.assertEqual(self.output("ls -a links.h5 group/"), """\
/group/
@a/b = 1
|-- data  (2)  int64  16 B  [1, 2]
|   @units = "m"
|-- top/
|   |-- again = /group/data
|   |-- dangling -> absent.h5:/
|   |-- external -> values.h5:/half
|   |-- group/ = /group
|   |-- of_type  scalar  int16  0 B
|   |-- of_unnamed  scalar  int16  0 B
|   |-- red\\033[31m\\012name  scalar  int64  8 B  0
|   |-- soft -> /group/data
|   `-- type  datatype int16
`-- z  scalar  int64  8 B  1
""")

    def test_one_dataset(self):
        self.assertEqual(self.output("ls storage.h5 packed"),
                         "/packed  (100) max (unlimited)  int32  chunks (10)  shuffle+deflate  0 B\n")
        self.refuses("nothing", "ls storage.h5 nothing")
        self.refuses('"values.h5" is a file.*one file at a time', "ls storage.h5 values.h5", status=2)

    def test_patterns_and_sizes(self):
        def paths(options):
            return [entry["path"] for entry in json.loads(self.output(f"ls --json {options}"))]

        self.assertEqual(paths("-m 'of_*' -m '/group/[d]*' links.h5"), ["/group/data", "/of_type", "/of_unnamed"])
        self.assertEqual(self.output("ls -m z --no-values links.h5"), "/group/z  scalar  int64  8 B\n")
        entries = json.loads(self.output("ls --json values.h5"))
        sizes = {entry["path"]: entry["stored_size"] for entry in entries if "stored_size" in entry}
        self.assertEqual(paths("-S values.h5"), sorted(sizes, key=sizes.get, reverse=True))

    def test_virtual_sources(self):
        self.assertIn("virtual\n<- ", self.output("ls storage.h5 incomplete"))
        [entry] = json.loads(self.output("ls --json storage.h5 incomplete"))
        self.assertIn("absent.h5", [source["file"] for source in entry["sources"]])

    def test_colours(self):
        path = DATA / "links.h5"
        self.assertIn(b"\x1b[34mgroup/\x1b[0m", self.on_a_terminal("ls", path))
        self.assertNotIn(b"\x1b", self.on_a_terminal("ls", path, NO_COLOR="1"))
        self.assertNotIn(b"\x1b", self.on_a_terminal("ls", "--color=never", path))
        coloured = self.output("ls -a --color=always", path)
        self.assertEqual(re.sub(r"\x1b\[\d+m", "", coloured), self.output("ls -a", path))

    def test_depth(self):
        for depth, count in (0, 1), (1, 10), (2, 13):
            self.assertEqual(len(json.loads(self.output(f"ls --json -d {depth} links.h5"))), count)

    def test_json(self):
        self.assertEqual(json.loads(self.output("ls --json storage.h5 /checked")), [{
            "path": "/checked", "kind": "dataset", "type": "int64", "shape": [4], "max_shape": [4], "layout": "chunked",
            "chunks": [4], "filters": [{"id": 3, "name": "fletcher32", "parameters": []}], "stored_size": 36,
            "values": [0, 1, 2, 3]}])
        root = json.loads(self.output("ls --json -a values.h5"))[0]
        self.assertEqual({attribute["name"]: attribute["values"] for attribute in root["attributes"]},
                         {"title": ["Température"], "calibration": [{"gain": 0.1, "valid": "TRUE"}]})
        self.assertIn("/red\x1b[31m\nname", [entry["path"] for entry in json.loads(self.output("ls --json links.h5"))])


class Parts(ToolTest):
    """tests/interop holds the values against NumPy."""

    def test_a_table(self):
        self.assertEqual(self.output("show values.h5 'cube[:, -1:0:-2, :2]'"), """\
/cube[:, ::-2, :2]  (2,2,2)  int16 big-endian

[0, :, :]
      0     1
3   693   704
1   165   176

[1, :, :]
      0     1
3  1749  1760
1  1221  1232
""")

    def test_what_the_notation_cannot_mean(self):
        for subscript in ("[]", "[1", "[1]x", "[1,,2]", "[1 2]", "[1.5]", "[-]", "[01]", "[1:2:3:4]", "[::0]",
                          "[[0,1]]", "[...,...]", "['x]", "[0;1]", "[(0,1)]", "[0x1]"):
            self.assertEqual(self.refuses("", "show values.h5", "cube" + subscript, status=2), "")
        self.refuses("index 2 is outside axis 0", "show values.h5 cube[2]")
        self.refuses("index -3 is outside axis 0", "stats values.h5 cube[-3]")
        self.refuses("outside axis 1", "show values.h5 cube[0,99999999999999999999]")
        self.refuses("too many indices", "show values.h5 cube[0][0,0,0]")
        self.refuses('no column "None"', "show values.h5 cube[None]")
        self.refuses("nothing", "show values.h5 nothing[0]")
        self.refuses("not real numbers", "stats values.h5 strings")
        self.refuses("one or two axes", "show -p values.h5 cube")
        self.refuses("no NeXus default plot", "show values.h5")

    @unittest.skipIf(b"read-only" in slab5("--version").stdout, "the build cannot write")
    def test_an_export_is_whole_or_absent(self):
        target = self.directory / "part.json"
        damaged = self.file("damaged.h5", (DATA / "troubled.h5").read_bytes().replace(b"to be", b"it is"))
        self.refuses("checksum", "export", damaged, "b", target)
        self.assertFalse(target.exists())
        self.output("export values.h5 cube[0,0,:2]", target)
        self.refuses("--overwrite", "export values.h5 cube", target)
        self.refuses("checksum", "export --overwrite", damaged, "b", target)
        self.assertEqual(target.read_text(), "[-99,-88]\n")
        self.output("export --overwrite values.h5 cube[0,0,0]", target)
        self.assertEqual(target.read_text(), "-99\n")
        self.assertEqual(len(list(self.directory.iterdir())), 2)

    def test_an_export_does_not_replace_its_input(self):
        copy = shutil.copy(DATA / "values.h5", self.directory)
        self.refuses("", "export --overwrite -f npy", copy, "cube", copy)
        self.assertEqual(Path(copy).read_bytes(), (DATA / "values.h5").read_bytes())

    def test_wrong_options(self):
        self.refuses("must end in", "export values.h5 cube part.txt", status=2)
        self.refuses("only for .png", "export --log -f csv values.h5 cube -", status=2)
        for ends in "1", "2:1", "a:b", "nan:1":
            self.refuses("rising numbers", "show values.h5 cube[0] --range", ends, status=2)
        self.refuses("above 0", "show --log --range=0:1 values.h5 cube[0]", status=2)


class ShellSupport(ToolTest):
    def completed(self, *words):
        script = self.output("completions bash") + """
            HOME=$PWD
            slab5() { "${TOOL[@]}" "$@"; }
            TOOL=(%s) COMP_WORDS=(slab5 "$@") COMP_CWORD=$#; _slab5 slab5; printf '%%s\\n' "${COMPREPLY[@]}"
            """ % shlex.join(TOOL)
        return subprocess.check_output(["bash", "-c", script, "bash", *words], cwd=DATA, text=True).split()

    def test_bash_completes_commands_options_and_paths(self):
        self.assertEqual(self.completed("s"), ["show", "stats"])
        self.assertEqual(self.completed("export", "--o"), ["--overwrite"])
        self.assertEqual(self.completed("attr", "g"), ["get"])
        self.assertEqual(self.completed("show", "-p", "links.h5", "/group/"),
                         ["/group/data", "/group/top/", "/group/z"])
        self.assertEqual(self.completed("show", "links.h5", "/red"), [])
        self.assertEqual(self.completed("ls", "~/links.h5", "/group/d"), ["/group/data"])

    def test_every_option_is_in_the_scripts_and_the_manual(self):
        texts = [self.output(line).replace("\\-", "-") for line in ("completions bash", "completions zsh", "manual")]
        for command in re.findall(r"(?m)^  (\w+) ", self.output("--help")):
            for word in command, *re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", self.output(f"help {command}")):
                self.assertTrue(all(word in text for text in texts), word)


class Diff(ToolTest):
    def diff(self, line, status):
        return self.output("diff before.h5 after.h5 " + line, status=status)

    def test_a_file_equals_itself(self):
        for name in "values.h5", "links.h5", "references.h5", "troubled.h5":
            self.assertEqual(self.output("diff", name, name), "")

    def test_widths_padding_and_addresses_do_not_count(self):
        self.assertEqual(self.diff("same", 0), "")
        self.assertIn("/same/wider: equal\n", self.diff("-v same", 0))
        self.assertEqual(self.diff("-v2 same", 0), self.diff("--verbose same", 0))

    def test_each_kind_of_difference(self):
        self.assertEqual(self.diff("-r", 1), """\
/grown/new: only in after.h5
/huge (): 18446744073709551615 | 18446744073709551614
/huge: 1 difference
/link: a link to /huge and a link to /rows
/noted@version (): 0 | 1
/noted@version: 1 difference
/numbers (0,1): 100 | 101
/numbers (1,0): 0 | 0.5
/numbers (1,1): 100 | 110
/numbers: 3 differences
/pointer (): /same/nan | /same/text
/pointer: 1 difference
/reshaped: not comparable: (2) and (3)
/rows (1): { "z", 2 } | { "y", 2 }
/rows: 1 difference
""")
        self.assertEqual(self.diff("-q", 1), "")

    def test_referenced_datasets_count(self):
        self.assertEqual(self.diff("to_numbers", 1), "/numbers: 3 differences\n")

    def test_tolerances_and_count(self):
        self.assertEqual(self.diff("-d 1 numbers", 1), "/numbers: 1 difference\n")
        self.assertEqual(self.diff("-p 0.05 numbers", 1), "/numbers: 2 differences\n")
        self.assertEqual(self.diff("-n 2 numbers", 1), "/numbers: 2 differences\n")
        self.assertEqual(self.diff("-d 10 numbers", 0), "")
        self.diff("-d 0.5 huge", 1)

    def test_what_is_not_comparable_differs(self):
        for objects in "reshaped", "numbers rows", "noted huge", "link huge":
            self.assertIn("not comparable", self.diff(objects, 1))

    def test_two_unwritten_datasets_are_equal(self):
        self.assertEqual(self.output("diff storage.h5 storage.h5 packed"), "")

    def test_wrong_options(self):
        for bound in "-1", "inf", "nan", "' 1'", "1e999", "0.1x":
            self.refuses("finite number", f"diff -d {bound} before.h5 after.h5", status=2)
        self.refuses("--strict is not supported", "diff --strict before.h5 after.h5", status=2)
        self.refuses("0, 1 or 2", "diff -vq before.h5 after.h5", status=2)
        self.refuses("starts with /", "diff --exclude-path=huge before.h5 after.h5", status=2)
        self.refuses("empty value", "diff --exclude-path= before.h5 after.h5", status=2)

    def test_errors(self):
        self.refuses("nothing", "diff before.h5 after.h5 nothing", status=2)
        self.refuses("not negative", "diff -d -1 before.h5 after.h5", status=2)
        self.refuses("--quiet cannot", "diff -q -v before.h5 after.h5", status=2)
        self.refuses("absent.h5", "diff storage.h5 storage.h5 incomplete", status=2)


@unittest.skipIf(b"read-only" in slab5("--version").stdout, "the build cannot write")
class Mutate(ToolTest):
    def test_the_copy_differs_and_its_checksums_hold(self):
        target = self.directory / "mutated.h5"
        reports = set()
        for seed in range(10):
            self.assertIn("changed", self.output(f"mutate --overwrite --seed {seed} values.h5", target))
            self.assertNotEqual(target.read_bytes(), (DATA / "values.h5").read_bytes())
            reports.add(slab5("check", target).stdout)
        self.assertGreater(len(reports), 1)
        self.assertNotIn(b"wrong checksum", b"".join(reports))

    def test_many_mutants_have_the_values_that_are_printed(self):
        original = (DATA / "values.h5").read_bytes()
        lines = self.output("mutate --seed 5 --mutants 40 values.h5", self.directory / "all").splitlines()
        self.assertEqual(len(lines), 40)
        for seed, line in enumerate(lines, 5):
            change = re.fullmatch(r"(.*?): .* (\d+) \((\d) bytes?\) from (\w+) to (\w+)", line)
            path, at, size, old, new = change.groups()
            self.assertEqual(Path(path).name, f"values-{seed}.h5")
            for image, value in (original, old), (Path(path).read_bytes(), new):
                self.assertEqual(int.from_bytes(image[int(at):][:int(size)], "little"), int(value, 0))
        self.output("mutate --seed 44 values.h5", self.directory / "one")
        self.assertEqual((self.directory / "one").read_bytes(), Path(path).read_bytes())


@unittest.skipIf(b"read-only" in slab5("--version").stdout, "the build cannot write")
class Edits(ToolTest):
    def setUp(self):
        super().setUp()
        self.path = self.directory / "edited.h5"

    def assert_holds(self, original, *paths):
        self.output("check", self.path)
        self.assertEqual(self.output("diff", original, self.path, *paths), "")

    def test_repack(self):
        self.output("repack --format=latest --filter=fletcher32 --chunks=1x2x5 values.h5", self.path)
        self.assert_holds("values.h5")
        self.assertIn("chunks (1,2,5)  fletcher32", self.output("ls", self.path, "cube"))
        self.refuses("exists", "repack values.h5", self.path)
        damaged = self.file("damaged.h5", (DATA / "values.h5").read_bytes().replace(b"OHDR", b"XHDR", 2))
        self.refuses("damaged.h5", "repack --overwrite", damaged, self.path)
        self.refuses("earliest, v18", "repack --format=old values.h5", self.path, status=2)

    def test_copy(self):
        self.output("copy -p -i values.h5 -s / -d /kept/values -o", self.path)
        self.assert_holds("values.h5", "/", "/kept/values")
        self.refuses("copy needs -o", "copy -i values.h5", status=2)

    def test_a_copy_shows_the_bytes_so_far(self):
        name = "x" * 900
        self.output("copy -i troubled.h5 -s / -d outside -o", self.path)
        # Each copy of this dataset refers to one outside the group, which gives a warning.
        self.output(f"copy -p -s outside/doubling/0 -d {name}/first -i", self.path, "-o", self.path)
        for doubling in range(7):
            self.output(f"copy -s {name} -d {name}/{doubling} -i", self.path, "-o", self.path)
        target = self.directory / "new.h5"
        shown = self.after_warnings(f"copy --null-references -s {name} -d copy -i", self.path, "-o", target)
        self.assertRegex(shown, rb"\d+ B copied, now at /x")

    def test_rm(self):
        shutil.copyfile(DATA / "values.h5", self.path)
        self.output("copy -i before.h5 -s same -d added -o", self.path)
        self.refuses("absent", "rm", self.path, "absent", "added")
        self.assert_holds("values.h5")

    def test_recover(self):
        self.output("repack --format=earliest values.h5", self.path)
        image = self.path.read_bytes()
        # The flags of a version 0 superblock, which has no checksum.
        self.path.write_bytes(image[:20] + b"\x01" + image[21:])
        self.assertIn("cleared the write flag", self.output("recover", self.path))
        self.assertEqual(self.path.read_bytes(), image)
        self.assert_holds("values.h5")


class Check(ToolTest):
    def test_text_and_json(self):
        self.assertRegex(self.output("check links.h5"), r"links.h5: valid \(\d+ objects, \d+ structures\)\n\Z")
        damaged = self.file("damaged.h5", (DATA / "troubled.h5").read_bytes().replace(b"to be", b"it is"))
        good, bad = json.loads(self.output("check -j values.h5", damaged, status=1))
        self.assertEqual((good["verdict"], bad["verdict"]), ("valid", "damaged"))
        [bad] = json.loads(self.output("check -q -j values.h5", damaged, status=1))
        self.assertEqual([(each["severity"], each["path"]) for each in bad["findings"]], [("damage", "/b")])


if __name__ == "__main__":
    unittest.main()
