"""Work-items that are too long for one launch stop inside their loops, in jobs and in programs."""

import shutil
import subprocess

import numpy as np
import pytest

from clangs import CLANGS, clang_for_wine
from program_runs import ProgramRun
from programs import DEVICE, ROOT
from runs import Run

LIMIT = "300ms"
# A round takes about 1.5 ns, so this is twenty times the limit.
LONG = 4 * 10**9
REWRITTEN = "Kernel 'walk' now stops inside its work-items"
FACTOR = 6364136223846793005

KERNEL = """
ulong advance(ulong value, ulong factor, ulong rounds) {
  for (ulong round = 0; round < rounds; ++round) value = value * factor + 1;
  return value;
}
kernel void walk(global ulong* values, ulong factor, ulong rounds) {
  global ulong* own = values + get_global_id(0);
  *own = advance(*own + get_global_id(0), factor, rounds);
}
"""

# It launches `walk` twice, and reads in between.
PROGRAM = f"""
import sys, numpy as np, pyopencl as cl
items, rounds = map(int, sys.argv[1:])
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue, values = cl.CommandQueue(context), np.zeros(items, np.uint64)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
walk = cl.Program(context, {KERNEL!r}).build().walk
for count in 5, rounds:
    walk(queue, (items,), None, buffer, np.uint64({FACTOR}), np.uint64(count))
    cl.enqueue_copy(queue, values, buffer)
print(values.tolist())
"""


def advanced(value, rounds):
    """By the sum of a geometric series."""
    power = pow(FACTOR, rounds, (FACTOR - 1) << 64)
    return (value * power + (power - 1) // (FACTOR - 1)) % 2**64


def printed(items, rounds):
    return f"{[advanced(advanced(item, 5) + item, rounds) for item in range(items)]}\n"


def job(items, rounds):
    return f"""
source = "kernels.cl"
params = {{ rounds = {rounds} }}
buffers.values = {{ type = "ulong", shape = [{items}] }}
stage = [{{ kernel = "walk", global = {items}, args = {{ factor = {FACTOR} }} }}]
"""


def assert_walked(run, items, rounds):
    assert run.results()["values"].tolist() == [advanced(item, rounds) for item in range(items)]


@pytest.fixture(autouse=True)
def clang(stint, system, scratch):
    if system == "native":
        stint.environment["STINT_CLANG"] = str(CLANGS["usual"])
        yield
        return
    with clang_for_wine(scratch / "llvm", stint.environment["WINEPREFIX"]) as variables:
        stint.environment |= variables
        yield


def is_in_the_middle(status):
    return status["long_launch"] and status["long_launch"]["time_s"] > 0.1 and status["checkpoints"] > 1


@pytest.mark.also_on_wine
def test_long_item_of_a_job_costs_one_overrun_and_then_none(written, simulate, scratch):
    # Wine's prefix is shared, and must not know this kernel from an earlier test.
    first = written(job(1, LONG), f"{KERNEL} // {scratch}")
    ended = first.run(driver=simulate(watchdog_ms=300), watchdog=LIMIT, checkpoint_every="200ms")
    assert_walked(first, 1, LONG)
    assert ended.err.count(f"{REWRITTEN}, since they are too long") == 1
    assert first.status()["restarts"] == 1

    second = first.beside("second.run")
    second.run(driver=simulate(watchdog_ms=300), watchdog=LIMIT, set=f"rounds={LONG // 8}")
    assert_walked(second, 1, LONG // 8)
    assert second.status()["restarts"] == 0


def test_long_item_of_a_program_costs_one_overrun_and_then_none(stint, simulate, new_folder):
    for rounds, restarts in (LONG // 3, 1), (LONG // 8, 0):
        run = ProgramRun(stint, new_folder("program"))
        environment = simulate(watchdog_ms=300).environment
        ended = run.run("/usr/bin/python3", "-c", PROGRAM, 1, rounds, flags=["--watchdog", LIMIT], environment=environment)
        assert ended.out == printed(1, rounds)
        assert run.status()["restarts"] == restarts


def test_job_is_paused_killed_stopped_and_read_in_the_middle_and_resumes_without_clang(written, stint, scratch):
    run = written(job(1, LONG // 2), KERNEL)
    supervisor = run.start(suspend="walk")
    run.reaches(supervisor, is_in_the_middle, "the middle of the item")
    assert "kernel 'walk' has run for" in run.command("status").out
    run.command("pause")
    run.command("resume")
    run.signal_worker(supervisor)
    run.command("stop")
    supervisor.ends(75)

    assert run.inspect()["cursor"]["fuel"] > 0
    assert [buffer["name"] for buffer in run.inspect()["buffers"]] == ["values"]
    assert run.export("values").tolist() == [0]
    run.command("verify")
    shutil.rmtree(scratch / "state/stint/kernels")
    run.resume(environment={"STINT_CLANG": "none"})
    assert_walked(run, 1, LONG // 2)


def test_program_is_stopped_in_the_middle_and_resumes_without_clang(stint, new_folder, scratch):
    run = ProgramRun(stint, new_folder("program"))
    supervisor = run.start("/usr/bin/python3", "-c", PROGRAM, 1, LONG // 3, flags=["--suspend", "walk"])
    run.reaches(supervisor, is_in_the_middle, "the middle of the item")
    run.command("stop")
    supervisor.ends(75)
    assert run.command("inspect", json=True).json()["buffers"][0]["name"] == "walk.values"
    shutil.rmtree(scratch / "state/stint/kernels")
    assert run.command("resume", environment={"STINT_CLANG": "none", "PYOPENCL_NO_CACHE": "1"}).out == printed(1, LONG // 3)


def test_stored_run_with_stopped_items_resumes(stint, new_folder):
    folder = shutil.copytree(ROOT / "tests/fixtures/stopped-items", new_folder("stored"))
    stint("resume", "job", cwd=folder, environment={"STINT_CLANG": "none"}, device=DEVICE or 0)
    assert np.load(folder / "job/results/values.npy").tolist() == [advanced(item, 10**8) for item in range(3)]


@pytest.mark.parametrize("loop", ["while (flag[0] == 0) continue;", "for (;;) flag[1] += 1;"], ids=["polling", "looping"])
def test_endless_kernel_is_said_once_and_can_be_stopped(written, simulate, loop):
    toml = 'source = "kernels.cl"\nbuffers.flag = { type = "uint", shape = [2] }\nstage = [{ kernel = "spin", global = 1 }]'
    run = written(toml, f"kernel void spin(volatile global uint* flag) {{ {loop} }}")
    supervisor = run.start(driver=simulate(watchdog_ms=200), watchdog="200ms", suspend="spin")
    run.reaches(supervisor, lambda status: status["long_launch"] and status["long_launch"]["time_s"] > 2.2, "ten limits")
    run.command("stop")
    assert supervisor.ends(75).err.count("it may be endless") == 1


def test_saved_state_is_bounded_by_the_groups_in_flight(written):
    run = written(job(2**22, 10**9), KERNEL)
    supervisor = run.start(suspend="walk")
    run.reaches(supervisor, is_in_the_middle, "the middle of the first items")
    run.command("stop")
    supervisor.ends(75)
    assert max(slot.stat().st_size for slot in (run.folder / "checkpoints").iterdir()) < 8 * 2**22 + 2**23


def test_more_groups_than_slots_are_rechecked_and_shared_by_shards(written):
    run = written(job(40_000, 3000), KERNEL)
    assert REWRITTEN in run.run(suspend="walk", recheck=100, slice="100us").err
    assert_walked(run, 40_000, 3000)
    shards = [run.beside(f"{number}.run") for number in range(2)]
    for number, shard in enumerate(shards):
        shard.run(suspend="walk", shard=f"{number}/2")
    run.stint("merge", "merged.run", "0.run", "1.run", cwd=run.job.folder)
    assert_walked(Run(run.stint, run.job, "merged.run"), 40_000, 3000)


def test_hang_of_the_driver_makes_no_kernel_long(written, simulate, scratch):
    run = written(job(64, 1000) + 'steps = { count = 20, reset = ["values"] }', KERNEL)
    ended = run.run(driver=simulate(faults=1, kinds=["hang"], after_launches=12), watchdog=LIMIT)
    assert_walked(run, 64, 1000)
    assert "Stint has timed the work-items" in ended.err and REWRITTEN not in ended.err
    assert not (scratch / "state/stint/long-kernels.stint").exists()


def test_kernel_runs_as_it_is_where_its_new_version_crashes_the_compiler(written, simulate):
    run = written(job(64, 1000), KERNEL)
    ended = run.run(driver=simulate(crashing_source="STINT_GROUP_ATTRIBUTE"), suspend="walk")
    assert_walked(run, 64, 1000)
    assert "cannot stop inside its work-items: the driver's compiler crashes" in ended.err
    assert run.status()["restarts"] == 2


def test_short_kernel_starts_no_clang(written, scratch):
    spy = scratch / "clang"
    spy.write_text(f"#!/bin/sh\ntouch {scratch}/started\n")
    spy.chmod(0o755)
    run = written(job(4096, 1000), KERNEL)
    run.run(watchdog="2s", environment={"STINT_CLANG": str(spy)})
    assert_walked(run, 4096, 1000)
    assert not (scratch / "started").exists()
    assert "cannot stop inside" in run.beside("asked.run").run(suspend="walk", environment={"STINT_CLANG": str(spy)}).err
    assert (scratch / "started").exists()


def test_relaxed_math_is_said_once_and_does_not_depend_on_the_stops(written):
    toml = """
source = "kernels.cl"
options = "-cl-fast-relaxed-math"
buffers.sums = { type = "float", shape = [8] }
stage = [{ kernel = "walk", global = 8, args = { rounds = 300000 } }]
steps.count = 2
"""
    run = written(toml, "kernel void walk(global float* sums, int rounds) { float sum = get_global_id(0);\n"
                  "for (int i = 1; i < rounds; ++i) sum += 1.0f / i; sums[get_global_id(0)] += sum; }")
    assert run.run(suspend="all", slice="1us").err.count("relaxed math, so its last bits may differ") == 1
    seldom = run.beside("seldom.run")
    seldom.run(suspend="all", slice="1s")
    assert run.status()["slices"] > 10 * seldom.status()["slices"]
    assert run.digests() == seldom.digests()


def test_job_has_no_such_kernel(written):
    assert "no kernel 'wlak'" in written(job(1, 1), KERNEL).run(suspend="wlak", exits=2).err


IDS = """
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
ids = cl.Program(context, '''kernel void ids(global uint* out, int rounds) {
  uint sum = 1, at = 0;
  for (int i = 0; i < rounds; ++i)
    for (int d = 0; d < 3; ++d) sum = sum * 31 + get_global_id(d) + 1009 * get_local_id(d) + 13 * get_local_size(d);
  for (int d = 0; d < 3; ++d) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  out[at] = sum;
}''').build().ids
for size in (256, 1, 1), (16, 16, 1), (12, 4, 8):
    words = np.zeros(np.prod(size), np.uint32)
    out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)
    ids(queue, size, size, out, np.int32(700), global_offset=(5, 0, 64))
    cl.enqueue_copy(queue, words, out)
    print(words.tolist())
"""


def test_lone_group_runs_in_parts_on_a_gpu_and_keeps_its_ids(stint, simulate, new_folder):
    program, driver = ["/usr/bin/python3", "-c", IDS], simulate(gpu=1, trace=True)
    direct = subprocess.run(program, env=stint.environment, capture_output=True, text=True, check=True)
    flags = ["--suspend", "ids", "--slice", "1us"]
    ended = ProgramRun(stint, new_folder("program")).run(*program, flags=flags, environment=driver.environment)
    assert ended.out == direct.stdout
    assert [64, 1, 1] in [launch["local"] for launch in driver.trace("launch")]
