#!/usr/bin/env python3
"""Checks that each C++ sample of the manual is an excerpt of a program that the tests compile.

White space does not count, and a line that holds only "// ..." stands for code that is left out.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs/examples"
SAMPLE = re.compile(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
OMISSION = re.compile(r"^\s*// \.\.\.$", re.MULTILINE)


def squeezed(code: str) -> str:
    return "".join(code.split())


def is_excerpt(sample: str, program: str) -> bool:
    position = 0
    for piece in OMISSION.split(sample):
        position = program.find(squeezed(piece), position)
        if position < 0:
            return False
    return True


def main() -> int:
    sources = list(EXAMPLES.glob("*.cpp"))
    programs = [squeezed(path.read_text(encoding="utf-8")) for path in [*sources, *EXAMPLES.glob("firmware/*.hpp")]]
    listed = (EXAMPLES / "meson.build").read_text(encoding="utf-8")
    faults = [f"{path.relative_to(ROOT)}: docs/examples/meson.build does not build it"
              for path in sources if f"'{path.stem}'" not in listed]
    count = 0
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        text = page.read_text(encoding="utf-8")
        for sample in SAMPLE.finditer(text):
            count += 1
            if not any(is_excerpt(sample[1], program) for program in programs):
                line = text.count("\n", 0, sample.start()) + 1
                faults.append(f"{page.relative_to(ROOT)}:{line}: no compiled program has this sample")
    print("\n".join(faults) or f"{count} samples are excerpts")
    return 1 if faults or count == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
