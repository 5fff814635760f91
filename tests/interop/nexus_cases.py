"""Makes files for NeXus's application definitions, and prints as JSON the errors that nxcheck finds in each.

usage: nexus_cases.py DIRECTORY, on a Python that has nexusformat
"""

import contextlib
import json
import logging
import random
import re
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any, Iterator

import h5py
import nexusformat
import numpy as np
from nexusformat.nexus import validate

DEFINITIONS = Path(nexusformat.__file__).parent / "definitions"
VALUES = {"NX_FLOAT": 1.5, "NX_NUMBER": 1.5, "NX_INT": 1, "NX_POSINT": 1, "NX_UINT": np.uint8(1), "NX_BOOLEAN": True,
          "NX_DATE_TIME": "2026-01-02T03:04:05+01:00"}


def children(node: ET.Element, tag: str) -> Iterator[ET.Element]:
    return (child for child in node if child.tag.endswith("}" + tag))


def value_for(node: ET.Element) -> Any:
    for enumeration in children(node, "enumeration"):
        return next(children(enumeration, "item")).get("value")
    value = VALUES.get(node.get("type", ""), "text")
    for dimensions in children(node, "dimensions"):
        if value != "text":
            lengths = [dim.get("value", "") for dim in children(dimensions, "dim")]
            return np.full([int(length) if length.isdigit() else 2 for length in lengths], value)
    return value


def fill(target: Any, node: ET.Element) -> None:
    for child in children(node, "attribute"):
        target.attrs[child.get("name")] = value_for(child)
    for child in children(node, "field"):
        target[child.get("name")] = value_for(child)
        target[child.get("name")].attrs["units"] = "m"
        fill(target[child.get("name")], child)
        # nxcheck overlooks these two marks and demands the field, so spoil() leaves it.
        if "true" in (child.get("optional"), child.get("recommended")):
            target[child.get("name")].attrs["keep"] = True
    for child in children(node, "link"):
        target[child.get("name")] = h5py.SoftLink("/entry/definition")
    for child in children(node, "group"):
        group = target.require_group(child.get("name") or child.get("type", "")[2:])
        group.attrs["NX_class"] = child.get("type")
        fill(group, child)


def spoil(entry: h5py.Group, rng: random.Random) -> None:
    """Removes some fields, and gives others a text that no enumeration has."""
    paths: list[str] = []
    entry.visit(paths.append)
    fields = [path for path in paths if isinstance(entry[path], h5py.Dataset) and path != "definition"]
    fields = [path for path in fields if "keep" not in entry[path].attrs]
    for path in rng.sample(fields, min(6, len(fields))):
        is_text = entry[path].dtype.kind == "O"
        del entry[path]
        if is_text and rng.random() < 0.5:
            entry[path] = "wrong"
    entry["bad name"] = 1


class ErrorPaths(logging.Handler):
    """nxcheck prints a line with an object's path, and then its findings."""

    def __init__(self) -> None:
        super().__init__()
        self.path = ""
        self.found: list[tuple[str, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        text = re.sub(r"\x1b\[[\d;]*m", "", record.getMessage()).strip()
        if heading := re.fullmatch(r"(?:Field|Link|Group|NX\w+): (.*)", text):
            self.path = heading[1]
        elif record.levelno == logging.ERROR and not text.startswith("Total"):
            self.found.append((self.path, text))


def nxcheck_errors(path: Path) -> list[tuple[str, str]]:
    handler = ErrorPaths()
    validate.validators.clear()
    validate.logger.handlers = [handler]
    validate.logger.setLevel(logging.ERROR)
    validate.validate_file(str(path))
    validate.validate_application(str(path))
    return handler.found


def main() -> None:
    cases = {}
    for source in sorted(DEFINITIONS.glob("applications/*.nxdl.xml")):
        root = ET.parse(source).getroot()
        if root.get("extends") != "NXobject":
            continue
        for kind in "whole", "spoilt":
            path = Path(sys.argv[1]) / f"{root.get('name')}_{kind}.nxs"
            with h5py.File(path, "w") as file:
                entry = file.create_group("entry")
                entry.attrs["NX_class"] = "NXentry"
                fill(entry, next(children(root, "group")))
                if kind == "spoilt":
                    spoil(entry, random.Random(source.name))
            # nxcheck itself fails on some definitions.
            with contextlib.suppress(KeyError):
                cases[str(path)] = nxcheck_errors(path)
    print(json.dumps({"definitions": str(DEFINITIONS), "cases": cases}))


if __name__ == "__main__":
    main()
