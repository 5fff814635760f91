#!/usr/bin/env python3
"""Writes the library as two files, slab5.hpp and slab5.cpp, for a build that is neither Meson's nor CMake's."""

import argparse
import configparser
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_DIRECTORIES = [ROOT / "format/include", ROOT / "lib/include"]
CONFIG_HEADER = ROOT / "format/include/slab5/config.hpp.in"
# The headers that include another library's, and what asks for each.
OPTIONAL_HEADERS = {"eigen.hpp": "SLAB5_WITH_EIGEN", "xtensor.hpp": "SLAB5_WITH_XTENSOR"}
SWITCHES = {"boolean": ["true", "false"], "feature": ["enabled", "disabled", "auto"]}
PLATFORM = {"windows": False, "bare_metal": False, "little_endian": True}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
CONDITIONAL = re.compile(r"\s*#\s*(if|el|endif)")
SOURCE_PROLOGUE = """\
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#if defined(__GNUC__) && !defined(__clang__)
// GCC loses track of the rule that a Result without an error has a value.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#if __GNUC__ < 13 || (__GNUC__ < 15 && __GNUC_MINOR__ < 4)
// These releases can delete stores that are needed.
#pragma GCC optimize("no-ipa-modref")
#endif
#endif
#include "slab5.hpp"
"""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def table_rows(path: Path) -> list[list[str]]:
    return [words for line in read(path).splitlines() if (words := line.partition("#")[0].split())]


def declared_options() -> dict[str, dict[str, str]]:
    """The fields of each of the library's options, and of Meson's own auto_features."""
    options = {"auto_features": {"type": "combo", "choices": "enabled disabled auto", "value": "auto"}}
    for declaration in read(ROOT / "meson_options.txt").partition("# The library's options")[2].split("\noption(")[1:]:
        fields = re.findall(r"(\w+): ('[^']*'|\w+|\[[^]]*])", declaration)
        options[declaration.split("'")[1]] = {key: value.strip("'") for key, value in fields}
    return options


def allowed_values(option: dict[str, str]) -> list[str]:
    if option["type"] == "integer":
        return [str(number) for number in range(int(option["min"]), int(option["max"]) + 1)]
    return SWITCHES.get(option["type"]) or re.findall(r"\w+", option["choices"])


def chosen_values(profile: str | None, given: list[str]) -> dict[str, str]:
    options = declared_options()
    values = {name: option["value"] for name, option in options.items()}
    if profile is not None:
        machine_file = configparser.ConfigParser()
        machine_file.read_string(read(ROOT / "config" / f"{profile}.ini"))
        for section in machine_file.values():
            values |= {name: value.strip("'") for name, value in section.items() if name in values}
    for setting in given:
        name, _, value = setting.partition("=")
        if name not in values:
            sys.exit(f"there is no option '{name}'; there are: {', '.join(values)}")
        if value not in allowed_values(options[name]):
            sys.exit(f"{name} is '{value}', and must be one of: {', '.join(allowed_values(options[name]))}")
        values[name] = value
    return values


@dataclass
class Build:
    """Nothing is looked for, so an automatic feature is on only if it needs no library but the system's threads."""

    values: dict[str, str]
    has: dict[str, bool] = field(default_factory=PLATFORM.copy)
    libraries: list[str] = field(default_factory=list)

    def holds(self, conditions: list[str]) -> bool:
        return all(self.has[condition.lstrip("!")] != condition.startswith("!") for condition in conditions)

    def resolve(self) -> None:
        table = table_rows(ROOT / "config/dependencies.txt")
        rows = {name: dict(word.split("=") for word in words) for name, *words in table}
        for name in [name for name, option in declared_options().items() if option["type"] in SWITCHES]:
            row = rows.get(name, {})
            value = self.values[name]
            links = "package" in row or "library" in row
            if value == "auto":
                value = self.values["auto_features"]
            wanted = value in ("true", "enabled") or (value == "auto" and (name == "threads" or not links))
            needs_met = self.holds(row["needs"].split(",") if "needs" in row else [])
            if self.values[name] == "enabled" and (not needs_met or "for" in row):
                sys.exit(f"{name} is a library of its own" if "for" in row else f"{name} needs {row['needs']}")
            self.has[name] = wanted and needs_met and "for" not in row and not self.has.get(row.get("gives", ""))
            if "gives" in row:
                self.has[row["gives"]] = self.has[name] or self.has.get(row["gives"], False)
            if links and self.has[name]:
                self.libraries.append(row.get("package") or row["library"])

    def instructions(self) -> str:
        return f"Compile slab5.cpp as C++20, and link {', '.join(self.libraries) or 'no other library'}."

    def macros(self) -> str:
        names = [name for name in self.has if name not in PLATFORM]
        return "".join(f"#define SLAB5_{name.upper()} {self.has[name]:d}\n" for name in names)

    def config_header(self, version: str) -> str:
        settings = self.values | {name: f"{holds:d}" for name, holds in self.has.items()}
        settings |= {"version": version, "favours_speed": f"{self.values['favour'] != 'size':d}"}
        return re.sub(r"@(\w+)@", lambda match: settings[match[1]], read(CONFIG_HEADER))

    def sources(self, windows: bool) -> list[Path]:
        other = Build(self.values, self.has | {"windows": windows})
        return list(dict.fromkeys(
            ROOT / directory / source for directory in ("format", "lib")
            for source, *conditions in table_rows(ROOT / directory / "sources.txt") if other.holds(conditions)))


class Inliner:
    """Puts the project's headers in the place of their #include lines.

    A header that first comes within an #if may be needed again outside it, so each copy has a guard.
    """

    def __init__(self, config_header: str) -> None:
        self.config_header = config_header
        # For the whole file and each #if that is open, the headers that it has.
        self.scopes: list[set[Path]] = [set()]

    def within(self, condition: str, paths: list[Path]) -> str:
        self.scopes.append(set())
        text = "".join(map(self.once, paths))
        self.scopes.pop()
        return f"{condition}\n{text}#endif\n"

    def once(self, path: Path) -> str:
        if any(path in scope for scope in self.scopes):
            return ""
        self.scopes[-1].add(path)
        name = path.relative_to(ROOT).as_posix()
        text = self.expand(path)
        if path.suffix == ".cpp":
            return f"\n// ---- {name}\n{text}"
        guard = "SLAB5_INLINED_" + re.sub(r"\W", "_", name.upper())
        return f"#ifndef {guard}\n#define {guard}\n{text}#endif  // {name}\n"

    def expand(self, path: Path) -> str:
        pieces = []
        for line in (self.config_header if path == CONFIG_HEADER else read(path)).splitlines(keepends=True):
            if directive := CONDITIONAL.match(line):
                if directive[1] != "if":
                    self.scopes.pop()
                if directive[1] != "endif":
                    self.scopes.append(set())
            included = INCLUDE.match(line)
            if header := included and find_header(included[1], path):
                pieces.append(self.once(header))
            elif line.strip() != "#pragma once":
                pieces.append(line)
        return "".join(pieces)


def find_header(name: str, user: Path) -> Path | None:
    if name == "slab5/config.hpp":
        return CONFIG_HEADER
    places = [directory / name for directory in (*PUBLIC_DIRECTORIES, ROOT, user.parent)]
    return next((place for place in places if place.is_file()), None)


def amalgamate(build: Build) -> dict[str, str]:
    version = re.findall(r" version: '([\d.]+)'", read(ROOT / "meson.build"))[0]
    licence = "".join(f"// {line}".rstrip() + "\n" for line in read(ROOT / "LICENSE").splitlines())
    banner = (f"// slab5 {version}. config/amalgamate.py has generated this file.\n"
              f"// {build.instructions()}\n//\n{licence}")
    inliner = Inliner(build.config_header(version))
    public = sorted(path for directory in PUBLIC_DIRECTORIES for path in directory.glob("slab5/*.hpp"))
    header = "".join(inliner.once(path) for path in public if path.name not in OPTIONAL_HEADERS)
    for path in public:
        if path.name in OPTIONAL_HEADERS:
            header += inliner.within(f"#ifdef {OPTIONAL_HEADERS[path.name]}", [path])

    # The system's headers come last, since those of Windows define macros with common names.
    windows, posix = build.sources(windows=True), build.sources(windows=False)
    source = "".join(inliner.once(path) for path in posix if path in windows)
    source += inliner.within("#ifdef _WIN32", [path for path in windows if path not in posix])
    source += inliner.within("#ifndef _WIN32", [path for path in posix if path not in windows])
    return {"slab5.hpp": f"{banner}#pragma once\n{header}",
            "slab5.cpp": banner + SOURCE_PROLOGUE + build.macros() + source}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the files go")
    parser.add_argument("-D", dest="options", action="append", default=[], metavar="OPTION=VALUE",
                        help="an option of the library, as Meson takes it")
    parser.add_argument("--profile", choices=[path.stem for path in (ROOT / "config").glob("*.ini")],
                        help="a set of options")
    arguments = parser.parse_args()
    build = Build(chosen_values(arguments.profile, arguments.options))
    build.resolve()
    arguments.directory.mkdir(parents=True, exist_ok=True)
    for name, text in amalgamate(build).items():
        (arguments.directory / name).write_text(text, encoding="utf-8")
    print(build.instructions())


if __name__ == "__main__":
    main()
