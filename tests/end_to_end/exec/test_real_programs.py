"""Programs from Debian give the same output under `stint exec` as without it.

STINT_ALL_PROGRAMS=1 adds the slow programs, and a run of its own for each kind of fault.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from host_runs import HostRun
from simulation import QUICK_RESETS

IS_THOROUGH = bool(os.environ.get("STINT_ALL_PROGRAMS"))
thorough = pytest.mark.skipif(not IS_THOROUGH, reason="needs STINT_ALL_PROGRAMS=1")

PYOPENCL_TESTS = Path("/usr/share/doc/python-pyopencl-doc/examples")
FILTER = "format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p"
DIGEST = hashlib.md5(b"stint").hexdigest()
COMMANDS = {
    "clblast": "clblast_test_xaxpy",
    "clfft": "clFFT-client -c -x 1024",
    "clpeak": "clpeak --kernel-latency",
    "ffmpeg": f"ffmpeg -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc=s=320x240:d=0.4 -vf {FILTER} -f md5 -",
    "mono": "mono Counting.exe",
    "hashcat": f"hashcat -m0 -a3 -O -D1 --force --potfile-disable --quiet {DIGEST} ?l?l?l?l?l",
}
# Short programs are stretched, so that a kill can land. All of clFFT's work is one work-group, and three failures at
# one work-group would end its run.
FAULTS = {
    "clfft": {"mixed": ["zeros"], "after_launches": 0, "launch_ms": 700},
    "ffmpeg": {"launch_ms": 10},
    "mono": {"launch_ms": 5},
}


@pytest.fixture
def run(stint, new_folder, scratch):
    # Programs start without caches of their own, and PoCL keeps its.
    caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    stint.environment.setdefault("POCL_CACHE_DIR", str(caches / "pocl/kcache"))
    stint.environment |= {"HOME": str(scratch), "XDG_CACHE_HOME": str(scratch), "XDG_DATA_HOME": str(scratch)}
    return HostRun(stint, new_folder("program"))


def assert_same_through_faults(run, simulate, command, is_right, mixed=QUICK_RESETS, after_launches="4-6", **pace):
    def through(kinds, kills):
        driver = simulate(faults=len(kinds), kinds=kinds or "error", after_launches=after_launches, **pace)
        watchdog = "2s" if {"hang", "stall"} & set(kinds) else None
        supervisor = run.start(*command, driver=driver, checkpoint_every="5ms", watchdog=watchdog)
        killed = run.kill_workers(supervisor, kills)
        is_right(supervisor)
        assert driver.journal("fault") if kinds else killed, supervisor.err

    first = run.start(*command).ends(None)
    is_right(first)
    assert "NOT PROTECTED" not in first.err and "runs uncut" not in first.err
    through(mixed, kills=1)
    if IS_THOROUGH:
        through([], kills=3)
        for kind in [*QUICK_RESETS, "hang", "stall"]:
            through([kind], kills=0)


@pytest.mark.parametrize("name", [pytest.param(name, marks=[thorough] * (name == "hashcat")) for name in COMMANDS])
def test_the_output_is_the_same(run, simulate, name):
    if name == "mono":
        subprocess.run(["mcs", "-out:Counting.exe", Path(__file__).with_name("Counting.cs")], cwd=run.cwd, check=True)
    command = shlex.split(COMMANDS[name])

    def output_of(ended):
        assert ended.returncode == 0, ended.err
        return re.sub(r"(?<=latency : )[\d.]+| \(Stint [\d.]+\)", "", ended.out)

    # Hashcat compiles for a minute, and its answer is known.
    expected = f"{DIGEST}:stint\n" if name == "hashcat" else output_of(run.directly(*command))
    assert expected.strip()

    def is_right(ended):
        assert output_of(ended) == expected

    assert_same_through_faults(run, simulate, command, is_right, **FAULTS.get(name, {}))


def test_clinfo_differs_only_in_the_features_that_stint_does_not_claim(run):
    differs = "EXTENSIONS|DRIVER_VERSION|PARTITION|SVM|EXECUTION_CAP|BUILT_IN|COMMAND_BUFFER|_IL|GLOBAL_VARIABLE"

    def lines_of(ended):
        return [line for line in ended.out.splitlines() if not re.search(differs, line)]

    expected = lines_of(run.directly("clinfo", "--raw"))
    assert len(expected) > 70 and lines_of(run.run("clinfo", "--raw")) == expected
    assert not re.search(r": error -?\d", run.run("clinfo").out)


@pytest.mark.parametrize("file", ["test_enqueue_copy.py", pytest.param("test_wrapper.py", marks=thorough)])
def test_pyopencls_tests_pass_or_skip_for_a_feature(run, simulate, file):
    for each in PYOPENCL_TESTS.glob("*.*"):
        shutil.copy(each, run.cwd)
    run.stint.environment["PYOPENCL_TEST"] = "0"
    command = ["/usr/bin/python3", "-m", "pytest", "-v", "-p", "no:cacheprovider", file]
    run.stint.environment["COLUMNS"] = "1000"

    def outcomes_of(ended):
        return dict(re.findall(r"^\S+::(.*?) ((?:PASSED|FAILED|ERROR|SKIPPED|XFAIL).*?) +\[ *\d+%\]$", ended.out, re.M))

    passed = [name for name, outcome in outcomes_of(run.directly(*command, exits=None)).items() if outcome == "PASSED"]
    assert passed

    def is_right(ended):
        outcomes = outcomes_of(ended)
        is_good = re.compile("PASSED|SKIPPED.*(SVM|SPIR|[Ss]ub-?device|built-in)").match
        assert {name: outcomes.get(name) for name in passed if not is_good(outcomes.get(name, ""))} == {}, ended.err
        assert ended.returncode != 125, ended.err

    if file == "test_wrapper.py":
        assert_same_through_faults(run, simulate, command, is_right, after_launches="1-2")
    else:
        is_right(run.run(*command))
