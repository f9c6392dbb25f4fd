"""Rewritten kernels give the bytes of the originals, when their work-items stop at every chance.

Each file in suspended/ has a kernel `k(global uint* out, uint n)`. It runs on 8 items in groups of 4, with an `n` of 3000
and 64 words of zeros. A line `// options: ...` gives build options, and `// refused: TEXT` says that Stint must refuse it.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from clangs import CLANGS
from drivers import DRIVERS, is_installed
from program_runs import ProgramRun
from programs import NATIVE, ROOT

FILES = sorted(Path(__file__).with_name("suspended").glob("*.cl"))


def clang_or_skip(name):
    if not CLANGS[name].exists():
        pytest.skip(f"needs {CLANGS[name]}")
    return str(CLANGS[name])


@pytest.mark.parametrize("clang", ["oldest", "newest"])
def test_written_kernels(stint, new_folder, clang):
    variables = DRIVERS["oclgrind"] | {"STINT_CLANG": clang_or_skip(clang), "OCLGRIND_NUM_THREADS": "1"}
    host = ["/usr/bin/python3", "-W", "ignore", Path(__file__).with_name("suspended_host.py"), *FILES]
    direct = subprocess.run(host, env=stint.environment | variables, capture_output=True, text=True, check=True)
    flags = ["--suspend", "all", "--slice", "1us"]
    ended = ProgramRun(stint, new_folder("program")).run(*host, flags=flags, environment=variables)
    assert ended.out.splitlines() == direct.stdout.splitlines()
    for file in FILES:
        (said,) = re.findall(f"Kernel 'k_{file.stem}' (.*)", ended.err)
        if refused := re.match("// refused: (.*)", file.read_text()):
            assert said.startswith("cannot stop inside") and refused[1] in said, file.name
        else:
            assert said.startswith("now stops inside"), f"{file.name}: {said}"


@pytest.mark.parametrize(
    "driver, clang, seed, count",
    [
        ("oclgrind", "oldest", 100, 12),
        ("oclgrind", "newest", 200, 12),
        ("pocl3", "usual", 300, 2),
        ("intel", "usual", 540109, 1),  # The driver chooses other work-groups for this one once it has the prelude.
    ],
)
def test_sample_of_generated_kernels(stint, scratch, driver, clang, seed, count):
    if not is_installed(driver):
        pytest.skip("the driver is not installed")
    options = ["--driver", driver, "--seed", seed, "--count", count, "--faults", 0.25, "--timeout", 200]
    options += ["--build-options=-cl-opt-disable"] * (driver == "oclgrind")
    soak = subprocess.run(
        [sys.executable, ROOT / "tests/end_to_end/support/suspension_soak.py", *map(str, options), "--stint", NATIVE, "--keep", scratch],
        env=stint.environment | {"STINT_CLANG": clang_or_skip(clang)},
        capture_output=True,
        text=True,
    )
    assert f"same {count}, different 0" in soak.stdout, soak.stdout + soak.stderr
