"""The table of kernels, and what a failure says. The simulated driver gives each item a known time."""

import re

import pytest

from program_runs import ProgramRun

KERNELS = """
kernel void quick(global uint* values) { values[get_global_id(0)] += 1; }
kernel void slow(global uint* values) { values[get_global_id(0)] += 1; }
"""
JOB = """
source = "kernels.cl"
buffers.values = { type = "uint", shape = [512] }
stage = [{ kernel = "quick", global = 1 }, { kernel = "slow", global = ITEMS, local = GROUP }]
steps.count = STEPS
"""
PROGRAM = f"""
import os, sys, time
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
built = cl.Program(context, {KERNELS!r}).build()
quick, slow = built.quick, built.slow
values = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(int(sys.argv[1]), np.uint32))
"""


def job(written, items, group, steps):
    return written(JOB.replace("ITEMS", str(items)).replace("GROUP", str(group)).replace("STEPS", str(steps)), KERNELS)


def kernels_of(run):
    return {each["name"]: each for each in run.status()["kernels"]}


def test_a_jobs_table(written, simulate):
    # A launch of `slow` takes 511 times 2 ms, and more on a loaded machine.
    run = job(written, 512, 1, 2)
    ended = run.run(driver=simulate(dear_from=1, dear_item_ms=2), watchdog="1h")
    status, kernels = run.status(), kernels_of(run)
    assert list(kernels) == ["slow", "quick"] and status["watchdog_s"] == 3600
    assert [(each["launches"], each["treatment"]) for each in kernels.values()] == [(2, "cut"), (2, "whole")]
    slow = kernels["slow"]
    assert 1.02 <= slow["longest_launch_s"] <= slow["device_s"] - 1.02
    assert 0 < slow["longest_slice_s"] < slow["longest_launch_s"]
    assert slow["device_s"] + kernels["quick"]["device_s"] == pytest.approx(status["kernel_s"], rel=0.01)
    assert re.search(r"^slow +2 .* cut, because", run.command("status").out, re.MULTILINE)
    assert "longest launch" not in ended.err


@pytest.mark.also_on_wine
def test_a_suspended_kernel_counts_its_launches_and_not_its_turns(case, system):
    run = case("counter", size=4, steps=3, effort=100_000)
    run.run(suspend="count", environment={"STINT_CLANG": ""} if system == "native" else {})
    (kernel,) = run.status()["kernels"]
    # Wine has no Clang.
    assert kernel["launches"] == 3 and (kernel["treatment"] == "suspended") == (system == "native")


def test_a_launch_keeps_its_time_through_a_reset_which_is_named(written, simulate):
    run = job(written, 512, 1, 1)
    ended = run.run(driver=simulate(dear_from=1, dear_item_ms=2, faults=1, after_launches=12, kinds=["status"]))
    (failure,) = run.events("failure")
    assert re.fullmatch(
        r"This looks like a driver reset: .* while running kernel 'slow'.* That cost [\d.]+ m?s of work; going on from checkpoint \d+\.",
        failure["message"],
    )
    # The slices that were in flight at the checkpoint are left out.
    assert kernels_of(run)["slow"]["longest_launch_s"] > 0.95
    assert re.search(r"longest launch.*\nslow ", ended.err)


def test_a_slice_near_the_limit_gets_one_warning(written, simulate):
    run = job(written, 2, 2, 2)
    ended = run.run(driver=simulate(dear_from=1, dear_item_ms=1550), watchdog="3s")
    assert len(re.findall(r"A slice of kernel 'slow' took [\d.]+ s, and the watchdog's limit is 3 s", ended.err)) == 1


@pytest.mark.parametrize(
    "told, words",
    [("none", "seems to meet a watchdog of about"), ("600ms", "does not fit under the watchdog's limit of 600 ms")],
)
def test_a_group_that_is_too_slow_is_not_taken_for_a_bad_access(written, simulate, told, words):
    run = job(written, 2, 2, 1)
    ended = run.run(driver=simulate(dear_from=1, dear_item_ms=8000, watchdog_ms=520), watchdog=told, exits=4)
    last = run.status()["last_failure"]
    assert "kernel 'slow'" in last and words in last and re.search(r"(after|for) [\d.]+ m?s", last)
    assert "outside a buffer" not in ended.err and "Check the device" not in ended.err
    slow = kernels_of(run)["slow"]
    assert slow["treatment"] == "unprotected" and slow["longest_slice_s"] >= 0.25


def test_a_stored_address_is_among_the_causes_after_a_restart(written):
    # The second step goes through what could have been an address in the first one's worker.
    run = written(
        'source = "kernels.cl"\nbuffers.kept = { type = "ulong", shape = [1] }\n'
        'stage = [{ kernel = "follow", global = 1 }]\nsteps.count = 1',
        "kernel void follow(global ulong* kept) { if (*kept) *(global int*)*kept = 1; *kept = 1UL << 46; }",
    )
    run.run()
    assert "stored a buffer's address" in run.resume(steps=2, exits=4).err


def test_a_programs_table_and_transfers(stint, scratch):
    run = ProgramRun(stint, scratch / "work")
    script = """
for _ in range(300):
    quick(queue, (1,), None, values)
slow(queue, (4096,), (1,), values)
queue.finish()
while not os.path.exists("enough"):
    time.sleep(0.02)
"""
    flags = ["--whole", "slow", "--checkpoint-every", "1h"]
    supervisor = run.start("/usr/bin/python3", "-c", PROGRAM + script, 12_500_000, flags=flags)
    run.reaches(supervisor, lambda status: sum(each["launches"] for each in status["kernels"]) == 301, "each launch")
    (run.cwd / "enough").touch()
    supervisor.ends()
    status, kernels = run.status(), kernels_of(run)
    assert [kernels["quick"][key] for key in ("launches", "treatment", "reason")] == [300, "whole", None]
    assert [kernels["slow"][key] for key in ("launches", "treatment", "reason")] == [1, "unprotected", "--whole names it"]
    assert status["uploaded_bytes"] == 50_000_000 and status["upload_s"] > 0


def test_no_claim_about_a_programs_end_or_a_checkpoint_that_is_put_off(stint, scratch, simulate):
    # Saving 200 MB takes 20 ms at the very best, and that is to be a hundredth of the time.
    run = ProgramRun(stint, scratch / "work")
    script = """
large = cl.Buffer(context, cl.mem_flags.READ_WRITE, 200_000_000)
slow(queue, (2**20,), (1,), large).wait()
"""
    words = ["--dir", run.folder, "--", "/usr/bin/python3", "-c", PROGRAM + script, 1]
    stint.environment["PYOPENCL_NO_CACHE"] = "1"
    supervisor = stint.start("exec", *words, environment=simulate(dear_item_ms=2).environment)
    status = run.reaches(supervisor, lambda status: status["launch_time_left_s"], "the time left of a launch")
    assert status["time_left_s"] is None
    assert re.search(r"of a launch +- ", stint("list").out) and "this launch" in run.command("status").out
    run.reaches(supervisor, lambda status: status["checkpoint_interval_s"] >= 2, "the true interval")
