#!/usr/bin/env python3
"""Parses each source of a unity build on its own, where no other file brings in the headers that it forgot.

usage: compile_alone.py BUILD, a directory configured with Clang

Nearly all of a file's time would go into a few headers that nearly all files include. Those are precompiled, so
forgetting one of them goes unseen.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PRECOMPILED = ["memory", "span", "string", "vector"]


def compiler_and_flags(command: str) -> list[str]:
    """Meson ends a command with the names of its outputs and its input, from -MD on."""
    words = shlex.split(command)
    return words[:words.index("-MD")]


def check_unit(command: str, sources: list[str], scratch: Path) -> int:
    """Returns how many of the sources fail."""
    compiler = [*compiler_and_flags(command), "-w"]
    hurried = [*compiler, "-fdelayed-template-parsing"]
    headers = PRECOMPILED + (["gtest/gtest.h"] if sources[0].endswith("_test.cpp") else [])
    text, precompiled = scratch / "common.hpp", scratch / "common.pch"
    text.write_text("".join(f"#include <{header}>\n" for header in headers))
    subprocess.run([*hurried, "-fpch-instantiate-templates", text, "-o", precompiled], check=True)

    def fails(source: str) -> bool:
        # Parsing only the templates that are used trips over some of libstdc++, so a plain compile has the last word.
        first = subprocess.run([*hurried, "-include-pch", precompiled, "-fsyntax-only", source], capture_output=True)
        return first.returncode != 0 and subprocess.run([*compiler, "-fsyntax-only", source]).returncode != 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(fails, sources))


def main() -> int:
    os.chdir(sys.argv[1])
    total = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for unit in json.loads(Path("compile_commands.json").read_text()):
            sources = re.findall(r"#include<(.*)>", Path(unit["file"]).read_text())
            if len(sources) > 1:
                total += len(sources)
                failed += check_unit(unit["command"], sources, Path(scratch))
    print(f"includes: {total - failed} passed, {failed} failed")
    return 1 if failed or not total else 0


if __name__ == "__main__":
    sys.exit(main())
