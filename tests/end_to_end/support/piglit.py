"""Compares the verdicts of piglit's OpenCL tests, directly and under `stint exec`. scripts/piglit starts it."""

import argparse
import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drivers import BUILD, DRIVERS, is_installed

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
KERNEL_TESTS = 200
TIME_LIMIT_S = 300


def all_tests():
    """Returns each test's command by its name. The sample of kernel tests depends only on their names."""
    programs = [path for kind in ("api", "custom", "program") for path in PIGLIT.glob(f"bin/cl-{kind}-*")]
    commands = {path.name: [path] for path in sorted(programs) if path.name != "cl-program-tester"}
    files = [
        path.relative_to(PIGLIT)
        for folder in ("tests/cl/program", "generated_tests/cl")
        for path in (PIGLIT / folder).rglob("*")
        if path.suffix in (".cl", ".program_test")
    ]
    sample = sorted(files, key=lambda path: hashlib.md5(str(path).encode()).digest())[:KERNEL_TESTS]
    return commands | {str(path): [PIGLIT / "bin/cl-program-tester", PIGLIT / path] for path in sorted(sample)}


def verdict(command, variables):
    """Returns the test's own result, and then those of its subtests. A test that gives none has crashed."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "output"), "w+", errors="replace") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | variables, stdout=output, stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            process.wait(TIME_LIMIT_S)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return ["timeout"]
        output.seek(0)
        lines = [line.partition("PIGLIT: ")[2].strip() for line in output if "PIGLIT: " in line]
    results = [json.loads(line)["result"] for line in lines if line.startswith('{"result"')]
    return [results[-1], *(line for line in lines if line.startswith('{"subtest"'))] if results else ["crash"]


def compare(driver, tests, state):
    """Prints the counts and the differences, and returns whether nothing has gone worse under Stint."""
    variables = DRIVERS[driver] | {"XDG_STATE_HOME": state}

    def both(command):
        return verdict(command, variables), verdict([BUILD / "release/bin/stint", "exec", "--reset-limit", "off", "--", *command], variables)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = dict(zip(tests, pool.map(both, tests.values())))
    differing = {name: pair for name, pair in verdicts.items() if pair[0] != pair[1]}
    for side, label in enumerate(["directly", "under Stint"]):
        print(f"{driver}, {label}: {dict(sorted(Counter(pair[side][0] for pair in verdicts.values()).items()))}")
    for name, (direct, protected) in differing.items():
        print(f"  {name}: {direct[0]} directly, and {protected[0]} under Stint", *sorted(set(protected[1:]) - set(direct))[:3])
    sys.stdout.flush()
    # Stint checks a call by the specification, so it passes some tests of bad calls that the driver fails.
    return all(protected[0] == "pass" != direct[0] or direct[0] in ("crash", "timeout") for direct, protected in differing.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", help=f"some of {', '.join(DRIVERS)}; the default is all")
    parser.add_argument("--only", default="", help="run the tests whose names have this text")
    asked = parser.parse_args()
    drivers = asked.drivers or list(DRIVERS)
    tests = {name: command for name, command in all_tests().items() if asked.only in name}
    if missing := [driver for driver in drivers if driver not in DRIVERS or not is_installed(driver)]:
        parser.error(f"these drivers are not installed: {', '.join(missing)}")
    if not tests:
        parser.error("there is no such test")
    with tempfile.TemporaryDirectory() as state:
        sys.exit(0 if all([compare(driver, tests, state) for driver in drivers]) else 1)


if __name__ == "__main__":
    main()
