"""slab5 check --nexus against nxcheck, and the default plot."""

import json
import re
from pathlib import Path

import h5py
import numpy as np

from support import InteropTest, nexus_python, run, slab5


def definitions():
    return run(nexus_python(), "-c", "import nexusformat; print(nexusformat.__path__[0] + '/definitions', end='')")


def group(parent, name, nx_class, **attributes):
    made = parent.create_group(name)
    made.attrs.update(NX_class=nx_class, **attributes)
    return made


class NexusTest(InteropTest):
    def findings(self, folder, path, status=None):
        [report] = json.loads(slab5("check", "--json", "--nexus", folder, path, status=status))
        found = {}
        for each in report["findings"]:
            key = each["severity"], each.get("path")
            found[key] = found.get(key, "") + each["message"] + "\n"
        return found

    def test_finds_the_errors_that_nxcheck_finds(self):
        judged = json.loads(run(nexus_python(), Path(__file__).with_name("nexus_cases.py"), self.directory))
        self.assertGreater(len(judged["cases"]), 30)
        for path, errors in judged["cases"].items():
            # nxcheck confuses the rules for several groups of one class, which these two have.
            if "NXcanSAS" in path or "NXoptical_spectroscopy" in path:
                continue
            with self.subTest(Path(path).name):
                found = self.findings(judged["definitions"], path)
                ours = {where for severity, where in found if severity == "error" and "@" not in where}
                theirs = {where for where, message in errors
                          # These are warnings here, since the definitions themselves allow or demand them.
                          if not ("enumerated" in message and "not one of" in found.get(("warning", where), ""))
                          and not message.startswith('Using "signal"')
                          # nxcheck does not match a partial name with itself.
                          and "CHANNELNAME" not in where}
                self.assertEqual(ours, theirs)

    def test_each_kind_of_finding(self):
        path = self.directory / "run.nxs"
        with h5py.File(path, "w") as file:
            entry = group(file, "entry", "NXentry")
            entry.update({"title": "run", "start_time": "2026-01-02T03:04:05.5Z"})
            entry["loop"] = h5py.SoftLink("/entry/data")
            group(entry, "data", "NXdata", signal="n", axes="t").update(n=np.zeros(4), t=np.zeros(5))
        folder = definitions()
        self.assertEqual([key for key in self.findings(folder, path, status=0) if key[0] != "note"], [])
        with h5py.File(path, "a") as file:
            entry = file["entry"]
            entry.update({"end_time": "today", "odd name": 1, "definition": "../applications/NXmx"})
            group(entry, "sample", "NXsample").update(situation="air", unit_cell_abc=np.zeros(4), temperature="hot")
            group(entry["sample"], "source", "NXsource")
            group(entry, "monitor", "NXmonitor").update(mode="never")
            entry["sample/orientation_matrix"] = np.zeros(3)
            group(entry, "unknown", "NXunknown")
            entry["data"].attrs["axes"] = "z"
        found = self.findings(folder, path, status=1)
        for severity, where, cause in (("warning", "end_time", "NX_DATE_TIME"), ("error", "odd name", "letters"),
                                       ("error", "definition", "no application"), ("error", "data", '"z" is missing'),
                                       ("warning", "sample/unit_cell_abc", "length 3"),
                                       ("warning", "sample/temperature", "NX_FLOAT"),
                                       ("error", "sample/source", "no place"), ("error", "unknown", "no base class"),
                                       ("error", "monitor/mode", "monitor, timer"),
                                       ("warning", "sample/orientation_matrix", "rank is 1, not 3")):
            self.assertIn(cause, found[severity, "/entry/" + where])
        self.assertIn("not NeXus's definitions", slab5("check", "--nexus", self.directory, path, status=2))

    def test_the_default_plot(self):
        path = self.directory / "run.nxs"
        with h5py.File(path, "w") as file:
            file.attrs["default"] = "b"
            old = group(group(file, "a", "NXentry"), "data", "NXdata")
            old.update(frames=np.zeros((3, 8, 8)), x=np.arange(9) * 10, y=np.arange(8))
            old["frames"][0, :4, 4:] = 1
            old["frames"].attrs.update(signal=1, axes=".:y:x")
            new = group(group(file, "b", "NXentry", default="scan"), "scan", "NXdata", signal="n", axes=["angle"])
            new.update(n=np.zeros(100001), angle=np.linspace(10, 50, 100001))
            new["n"][75000] = 8
            new["angle"].attrs["units"] = "deg"
        lines = slab5("show", path).splitlines()
        self.assertEqual((lines[0], lines[-1].strip()), ("/b/scan/n  (100001)  float64", "angle (deg)"))
        self.assertEqual(lines[-2].split(), ["10", "20", "30", "40", "50"])
        # The spike reaches the top, above the tick of 40.
        self.assertRegex(lines[2], "^8 ┤ +[\u2801-\u28ff]$")
        self.assertEqual(len(lines[2]) - 1, [tick.start() for tick in re.finditer("┬", lines[-3])][3])
        lines = slab5("show", path, "a").splitlines()
        self.assertIn("frames[0, :, :]", lines[0])
        self.assertRegex(lines[2], r"^0 ┤\.{16}@{16}$")
        self.assertRegex(lines[-5], r"^7 ┤\.{32}$")
        self.assertEqual(lines[-3].split()[::2], ["5", "75"])
