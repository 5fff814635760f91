#!/usr/bin/env python3
"""Compiles misuse.cpp with its misuses let through, and checks that each gives one readable error.

usage: check_misuse.py COMPILER [ARGUMENT...]
"""

import re
import subprocess
import sys
from pathlib import Path

MISUSE = re.compile(r'^ *MISUSE\("([^"]+)", (.*)\);$', re.MULTILINE)


def errors_in(source: str) -> list[str]:
    command = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-Werror=unused-result", "-x", "c++", "-"]
    output = subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr
    return [line for line in output.splitlines() if "error: " in line]


def main() -> int:
    source = Path(__file__).with_name("misuse.cpp").read_text(encoding="utf-8")
    expected = sorted(message for message, _ in MISUSE.findall(source))
    # No two misuses have the same type, so one run of the compiler reports them all.
    errors = errors_in(MISUSE.sub(r"\2;", source))
    found = sorted(next((message for message in expected if message in error), error) for error in errors)
    if expected and found == expected:
        return 0
    print("expected:", *expected, "found:", *found, sep="\n")
    return 1


if __name__ == "__main__":
    sys.exit(main())
