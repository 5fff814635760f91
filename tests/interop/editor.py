"""Drives slab5 or libhdf5 through scripts of edits.

Each library is a process that reads the names of scripts and answers each of their lines with "ok ANSWER" or
"error MESSAGE". A line's words are separated by tabs, and lists by commas. Elements are given as numbers, which
stand for strings too. The methods of model_editor.py are the commands; slab5 also has `append PATH VALUES`
and `copy PATH SOURCE`.
"""

import subprocess
from pathlib import Path

from model import word
from support import command_line, helper


def dataset(path, shape=(4,), maximum=(), chunks=()):
    """The call that creates a plain dataset of doubles."""
    return ("dataset", path, "f8", shape, maximum or shape, chunks, (), 0)


class Editor:
    def __init__(self, library=None):
        """Starts a version of libhdf5, or else slab5."""
        script = Path(__file__).with_name("model_editor.py")
        command = (library.interpreter, "-X", "utf8", script) if library else (helper("model_editor"),)
        self.name = library.version if library else "slab5"
        self.process = subprocess.Popen(command_line(*command), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        encoding="utf-8")

    def answers(self, lines, path):
        """Runs the lines as the script `path`."""
        path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        print(path, file=self.process.stdin, flush=True)
        for _ in lines:
            yield self.process.stdout.readline().rstrip("\n") or f"(exit status {self.process.wait()})"

    def run(self, script, path):
        """Each line of the script comes with the answer that it must get, or None for an error."""
        answers = self.answers([line for line, _ in script], path)
        for number, ((line, expected), answer) in enumerate(zip(script, answers), 1):
            if not (answer.startswith("error ") if expected is None else answer == "ok " + expected):
                differences = (at for at, pair in enumerate(zip(answer[3:], expected or "")) if pair[0] != pair[1])
                start = max(0, next(differences, 0) - 40) if answer.startswith("ok ") else 0
                raise AssertionError(f"{path.name}:{number}: {line[:300]}\n{self.name} says: {answer[start:][:500]}\n"
                                     f"the model says: {('ok ' + (expected or ''))[start:][:200]}")

    def edit(self, path, mode, file_format, calls, may_fail=False):
        """Opens the file, makes the calls and closes it. Returns the answers to the calls."""
        calls = [("open", path, mode, "sec2", file_format, ()), *calls, ("close",)]
        lines = ["\t".join(map(word, call)) for call in calls]
        answers = [answer.strip() for answer in self.answers(lines, path.with_name("script.txt"))]
        for line, answer in zip(lines, answers):
            assert answer.startswith(("ok", "error") if may_fail else "ok"), f"{line[:300]}\n{self.name} says: {answer}"
        return answers[1:-1]

    def stop(self):
        self.process.kill()
        self.process.communicate()
