"""Large memory that does not change is stored once, in a payload file that the checkpoints share."""

import os
import shutil
import signal

import numpy as np
import pytest

from file_layer import layered
from program_runs import ProgramRun
from waiting import wait_for

WORDS = 2**22  # A smaller buffer gets no payload file.

KERNELS = """
kernel void count(global uint* table, uint first) { table[get_global_id(0)] = first + get_global_id(0); }
kernel void look_up(global const uint* table, global uint* sums) {
  sums[get_global_id(0)] += table[get_global_id(0) * 4096];
}
"""

# It uploads a table, and another once it has done 40 steps. It stands still after 30 and 60 until it is let go.
PROGRAM = f"""
import os, time
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
look_up = cl.Program(context, {KERNELS!r}).build().look_up
table, sums = cl.Buffer(context, 0, 4 * {WORDS}), cl.Buffer(context, 0, 4096)
result = np.zeros(1024, np.uint32)
cl.enqueue_copy(queue, sums, result)
for step in range(70):
    if step in (0, 40):
        cl.enqueue_copy(queue, table, np.arange(step, step + {WORDS}, dtype=np.uint32))
    if step in (30, 60):
        open(f"at-{{step}}", "w").close()
        while not os.path.exists(f"past-{{step}}"):
            time.sleep(0.01)
    look_up(queue, (1024,), None, table, sums)
    cl.enqueue_copy(queue, result, sums)
    time.sleep(0.02)
print(result.sum(dtype=np.uint64))
"""

JOB = f"""
source = "kernels.cl"

[params]
period = 4000000000

[buffers.table]
type = "uint"
shape = [{WORDS}]

[buffers.sums]
type = "uint"
shape = [1024]

[[stage]]
kernel = "count"
global = {WORDS}
when = "step.index % period == 0"
args = {{ first = "step.index" }}

[[stage]]
kernel = "look_up"
global = 1024

[steps]
count = 4000000000
"""


def payload_files(run):
    return sorted(run.folder.rglob("*.payload"))


def assert_job_is_right(run, steps, period=2**32):
    firsts = np.arange(steps, dtype=np.uint64) // period * period
    sums = firsts.sum() + np.uint64(steps) * np.arange(0, WORDS, 4096, dtype=np.uint64)
    results = run.results()
    assert np.array_equal(results["sums"], sums.astype(np.uint32))
    assert np.array_equal(results["table"], np.arange(WORDS, dtype=np.uint32) + np.uint32(firsts[-1]))


def finished_after_many_checkpoints(run, supervisor):
    """Returns how many steps it did."""
    run.reaches(supervisor, lambda status: status["checkpoints"] > 8 and status["steps_done"], "many checkpoints")
    return run.finish(supervisor)


def test_a_programs_upload_is_stored_once_through_a_kill_and_a_resume(stint, new_folder):
    run = ProgramRun(stint, new_folder("program"))
    (run.cwd / "program.py").write_text(PROGRAM)
    words = "/usr/bin/python3", "program.py"
    supervisor = run.start(*words)
    supervisor.reaches((run.cwd / "at-30").exists, "the first hold")
    status = run.has_saved(supervisor, "look_up.table")
    (first,) = payload_files(run)
    assert np.array_equal(np.fromfile(first, np.uint32), np.arange(WORDS))
    assert sum(slot.stat().st_size for slot in run.folder.rglob("*.ckpt")) < WORDS

    os.kill(status["worker_pids"][0], signal.SIGKILL)
    run.reaches(supervisor, lambda now: now["restarts"] == 1, "a restart")
    (run.cwd / "past-30").touch()
    supervisor.reaches((run.cwd / "at-60").exists, "the second hold")
    run.command("stop")
    supervisor.ends(75)
    assert {int(np.fromfile(file, np.uint32, 1)[0]) for file in payload_files(run) if file != first} <= {40}
    assert len(payload_files(run)) <= 2
    run.command("verify")

    (run.cwd / "past-60").touch()
    assert int(run.run(*words).out) == 70 * sum(range(0, WORDS, 4096)) + 1024 * 30 * 40
    assert not (run.folder / "contexts").exists()


@pytest.mark.also_on_wine
def test_a_jobs_set_up_buffer_is_stored_once_through_a_resume_and_a_clean(written, page):
    run = written(JOB, KERNELS)
    supervisor = run.start()
    run.stop_after_a_step(supervisor)
    file = payload_files(run)[0]
    steps = finished_after_many_checkpoints(run, run.start_resume())
    assert_job_is_right(run, steps)
    run.command("clean")
    assert payload_files(run) == [file]
    (slot,) = run.folder.glob("checkpoints/*.ckpt")
    assert slot.stat().st_size < WORDS
    assert np.array_equal(page["read_slot"](slot)[1]["table"], np.arange(WORDS))
    assert np.array_equal(run.export("table"), np.arange(WORDS))


def test_a_copy_of_a_checkpoint_keeps_its_payload_file_through_a_change(written):
    run = written(JOB, KERNELS)
    supervisor = run.start()
    run.stop_after_a_step(supervisor)
    copy = run.folder / "checkpoints/keep.ckpt"
    shutil.copy(run.newest_slot(), copy)
    np.save(run.job.folder / "ones.npy", np.ones(WORDS, np.uint32))
    run.command("import", "table", "ones.npy")
    run.finish(run.start_resume())
    run.command("clean")
    assert np.all(run.results()["table"] == 1)
    run.stint("export", copy, "table", run.job.folder / "kept.npy")
    assert np.array_equal(np.load(run.job.folder / "kept.npy"), np.arange(WORDS))


def test_a_buffer_that_changes_after_all_is_never_taken_from_an_old_file(written):
    run = written(JOB, KERNELS)
    supervisor = run.start(set="period=3000")
    run.reaches(supervisor, lambda status: (status["steps_done"] or 0) > 3000, "a second table")
    run.signal_worker(supervisor)
    wait_for(lambda: not payload_files(run), "the end of the payload files")
    assert_job_is_right(run, run.finish(supervisor), 3000)


def test_damage_to_a_payload_file_is_named_and_never_used(written):
    run = written(JOB, KERNELS)
    finished_after_many_checkpoints(run, run.start())
    run.command("clean")
    (file,) = payload_files(run)
    with file.open("r+b") as contents:
        contents.seek(4 * 4096 * 1000)
        contents.write(b"?")
    verified = run.command("verify", exits=1)
    assert f"{file.name} is damaged" in verified.out + verified.err
    assert f"{file.name} is damaged" in run.resume(steps=4 * 10**9 + 1, exits=5).err
    run.finish(run.start(fresh=True))
    assert file not in payload_files(run)


def test_a_checkpoint_is_not_flushed_without_its_payload_file(written):
    run = written(JOB, KERNELS)
    supervisor = run.start(sync_every="50ms", **layered(watched=run.job.folder.resolve(), bad_flush=".payload"))
    assert ".payload" in supervisor.ends(5).err
