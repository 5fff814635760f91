#!/usr/bin/env python3
"""usage: skip_refused.py PROGRAM [ARGUMENT...]

Runs a GoogleTest program in a build that lacks features. A test counts as skipped from the point where it is refused a
feature; a failure before that is a failure. With NEEDS_NO_FEATURE set, so is a refusal.
"""

import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile

REFUSAL = re.compile(r"needs -D\w+=(true|enabled)")


def main(command: list[str]) -> int:
    if "NEEDS_NO_FEATURE" in os.environ:
        return subprocess.run(command).returncode
    with tempfile.TemporaryDirectory() as directory:
        report = pathlib.Path(directory, "report.json")
        run = subprocess.run([*command, f"--gtest_output=json:{report}"], capture_output=True)
        if not report.exists():
            sys.stdout.buffer.write(run.stdout + run.stderr)
            return 1
        suites = json.loads(report.read_text(errors="replace"), strict=False)["testsuites"]
    passed = skipped = failed = 0
    for test in (test for suite in suites for test in suite["testsuite"]):
        failures = [failure["failure"] for failure in test.get("failures", [])]
        if failures and not REFUSAL.search(failures[0]):
            print(f"[  FAILED  ] {test['classname']}.{test['name']}\n{failures[0]}")
            failed += 1
        elif failures or test["result"] == "SKIPPED":
            skipped += 1
        else:
            passed += 1
    print(f"[  PASSED  ] {passed} tests.\n[  SKIPPED ] {skipped} tests.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
