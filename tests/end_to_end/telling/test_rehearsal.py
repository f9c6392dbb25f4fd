"""`stint check -- PROGRAM` says in advance what a reset, a reboot and the watchdog would do to a program."""

import signal

import pytest

from program_runs import COUNTING

# Each round is one launch of `slow`, which the simulated driver makes long, and a read.
PROGRAM = """
import sys, time
import numpy as np, pyopencl as cl
seed, words = sys.argv[1], int(sys.argv[2])
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
slow = cl.Program(context, "kernel void slow(global uint* x) { x[get_global_id(0)] *= 3; }").build().slow
values = np.random.default_rng(int(seed) if seed.isdigit() else None).integers(0, 99, words, np.uint32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
print("begun", flush=True)
for _ in range(int(sys.argv[3])):
    slow(queue, (1024,), (1,), buffer)
    cl.enqueue_copy(queue, values, buffer)
    time.sleep(0.05)
"""


def check(stint, *arguments, flags=(), **options):
    stint.environment["PYOPENCL_NO_CACHE"] = "1"
    ended = stint("check", "--json", *flags, "--", "/usr/bin/python3", "-c", PROGRAM, *arguments, **options)
    assert "twice" in ended.err.splitlines()[0]
    assert not list(stint.logs.glob("stint-check*")) and stint("list", json=True).json() == []
    return ended, {each["name"]: each for each in ended.json()["answers"]}


def test_a_long_kernel_and_no_fixed_seed(stint, simulate):
    driver = simulate(dear_item_ms=4)
    ended, answers = check(stint, "none", 1024, 1, flags=["--watchdog", "2s"], environment=driver.environment, exits=1)
    assert {name: each["ok"] for name, each in answers.items()} == {
        "entrance": True, "watchdog": True, "reset": True, "resume": False, "history": True
    }
    assert "'slow' has a launch of" in answers["watchdog"]["message"] and "seed" in answers["resume"]["message"]
    assert ended.err.count("begun") == 2 and not ended.json()["ok"]


def test_a_program_with_a_seed_that_ends_early(stint):
    _, answers = check(stint, "7", 1024, 1)
    assert answers["resume"]["ok"] and "Never" in answers["history"]["message"]
    assert "No kernel has met it" in answers["watchdog"]["message"]


def test_a_long_slice_without_a_watchdog(stint, simulate):
    driver = simulate(dear_item_ms=1200)
    program = PROGRAM.replace("(1024,)", "(1,)")
    flags = ["--json", "--watchdog", "none"]
    ended = stint("check", *flags, "--", "/usr/bin/python3", "-c", program, 7, 1024, 1, environment=driver.environment)
    (answer,) = [each for each in ended.json()["answers"] if each["name"] == "watchdog"]
    assert answer["ok"] and "--watchdog 2s" in answer["message"] and "--suspend slow" in answer["message"]


def test_a_wait_for_the_reset_limit_is_named(stint, case, simulate):
    run = case("counter", steps=4 * 10**9)
    failing = run.start(driver=simulate(faults=5, after_launches=10), watchdog="2s", reset_limit="5/1h")
    run.reaches(failing, lambda status: status["restarts"] >= 3, "three resets")
    run.command("stop")
    flags = ["--watchdog", "2s", "--stop-after", "4s"]
    ended = stint("check", *flags, "--", *COUNTING, 0, exits=1)
    assert "reset limit" in ended.out and "--stop-after" not in ended.out


def test_a_history_that_fills(stint):
    _, answers = check(stint, "7", 2**18, 40, flags=["--history", "4MiB"], exits=1)
    assert [answers[name]["ok"] for name in ("history", "resume")] == [False, False]


def test_a_program_that_gets_past_stint(stint):
    text = stint("check", "--", "true", exits=1).out
    assert "NOT PROTECTED" in text and text.count("BAD") == 1 and text.count("not shown") == 4


def test_mistakes_and_ctrl_c_leave_nothing_behind(stint):
    for words in ["", "--", "job.toml -- true", "--set a=1 -- true", "job.toml --inexact", "-- no-such-program"]:
        stint("check", *words.split(), exits=2)
    checking = stint.start("check", "--", *COUNTING, 0)
    checking.reaches(lambda: "Killing" in checking.err, "the kill")
    checking.send_signal(signal.SIGINT)
    assert checking.ends(75).out.count("?") == 0
    assert not list(stint.logs.glob("stint-check*"))
