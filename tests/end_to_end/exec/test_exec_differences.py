"""A resumed program gives what it would give without Stint, whatever has changed, and loses no file."""

import os
import subprocess

import pytest

from kinds import TWO_DEVICES
from program_runs import ProgramRun
from walks import small, steps_on, walk  # noqa: F401


def test_each_difference_is_named_and_there_is_a_way_back(walk, stint, simulate):
    stint.environment |= TWO_DEVICES
    run = walk(steps=10, hold=8)
    run.stopped()
    before, right = run.kept(), run.inputs
    for change, words in [
        ({"seed": 8}, ["command 5", "kernel 'walk' other arguments", "random seed"]),
        ({"first": 6}, ["command 4", "uploads other bytes", "changed input"]),
        ({"device": 1}, ["other devices"]),
    ]:
        run.change(**right | change)
        said = run.stopped(flags=["--inexact"]).err
        assert all(word in said for word in [*words, "earlier run is kept"]) and "--ignore-padding" not in said, said
    assert len(run.command("inspect", json=True).json()["buffers"]) == 1
    (run.cwd / "walk.json").unlink()
    assert "before it had caught up" in run.run(*run.words, exits=1).err
    assert run.status()["state"] == "stopped" and run.history().read_bytes() == before[run.history()]
    run.command("verify")
    run.change(**right)
    driver = simulate(trace=True)
    assert "gone back" in run.assert_resumes(driver=driver).err and steps_on(driver, run) == 2
    assert run.status()["state"] == "done" and not (run.folder / "contexts").exists()


def test_a_late_difference_repeats_no_line_that_kernels_printed(walk):
    run = walk("printf")
    run.stopped()
    run.change(steps=50)
    ended = run.resume()
    assert ended.out == "kernel at 0\nkernel at 40\n" + run.expected()
    assert "a read, where it had asked for a launch" in ended.err


def test_a_program_whose_reads_cannot_be_given_again_starts_anew_unless_its_input_is_a_pipe(walk, simulate):
    run = walk(steps=4, hold=3, read=1024)
    run.stopped()
    run.change(steps=2)
    # The bit must flip in the program's read, and not in a checkpoint's.
    flip = {"faults": 1, "kinds": "flip", "after_launches": 0}
    refused = run.resume(driver=simulate(**flip), checkpoint_every="1h", stdin=subprocess.PIPE, exits=125)
    assert refused.out == "" and "kernels race" in refused.err and "input would be missing" in refused.err
    run.change(steps=5, hold=4)
    driver = simulate(trace=True)
    assert "gone back" not in run.stopped(environment=driver.environment).err and steps_on(driver, run) == 1
    run.change(steps=1)
    ended = run.assert_resumes(driver=simulate(**flip), checkpoint_every="1h")
    assert "starts once more" in ended.err and run.status()["state"] == "done"


@pytest.mark.parametrize("prints", [False, True])
def test_a_program_that_has_deleted_its_header_starts_anew_unless_that_would_repeat_its_output(small, prints):
    run, command = small
    words = command(f"""
open("v.h", "w").write("#define V 1")
SOURCE = '#include "v.h"\\nkernel void square(global uint* x) {{ *x = *x * *x + V; }}'
context = Context(0, options="-I .")
os.remove("v.h")
if {prints}:
    print("begun", flush=True)
first = context.load(int(input())).square()
open("log", "w").write(str(first))
stop_once()
print(first, context.square())
""")
    (given := run.cwd.with_name("input")).write_text("2\n")
    run.run(*words, stdin=given, exits=75)
    given.write_text("3\n")
    ended = run.command("resume", stdin=given, exits=125 if prints else 0)
    assert ended.out == ("begun\n" if prints else "10 101\n")
    assert "output repeated" in ended.err if prints else "5" in [log.read_text() for log in run.folder.glob("saved-*/log")]


def test_a_pool_of_buffers_may_hand_out_other_ones_than_before(small):
    """OpenCV's pool reuses a buffer if the callback that returns it has come in time."""
    run, command = small
    words = command("""
context, pool, results = Context(0), [], []
for item in range(2, 7):
    if item == 5:
        stop_once()
    is_back_in_time = pool and (item % 2 or os.path.exists("stopped"))
    context.buffer = pool.pop() if is_back_in_time else cl.Buffer(context.queue.context, 0, 4)
    results.append(context.load(item).square())
    pool.append(context.buffer)
print(*results)
""")
    run.run(*words, exits=75)
    ended = run.command("resume")
    assert ended.out == "4 9 16 25 36\n" and "where it had asked for a buffer" in ended.err


def test_the_same_headers_may_lie_in_a_new_temporary_folder(small):
    run, command = small
    words = command(r"""
import tempfile
SOURCE = '#include "v.h"\nkernel void square(global uint* x) { *x = *x * *x + V; }'
with tempfile.TemporaryDirectory(dir=".") as folder:
    open(f"{folder}/v.h", "w").write("#define V 1")
    context = Context(3, options=f"-I {folder}")
first = context.square()
stop_once()
print(first, context.square())
""")
    run.run(*words, exits=75)
    assert run.command("resume").out == "10 101\n"


def test_commands_that_are_too_large_to_keep_are_refused(walk):
    run = walk(items=3 * 2**20, steps=1, hold=None)
    run.stopped("end")
    run.change(steps=2, seed=8)
    assert "too large to keep" in run.resume(history="1MiB", exits=125).err
    run.assert_resumes(history="1GiB")


def test_a_program_with_a_restart_file_and_no_seed_goes_on_and_keeps_its_earlier_files(small):
    run, command = small
    words = command("""
value, done = map(int, open("restart").read().split()) if os.path.exists("restart") else (2, 0)
context = Context(value)
os.makedirs("out", exist_ok=True)
with open("out/chain", "w", buffering=1) as chain:
    for done in range(done + 1, 5):
        value = context.square()
        print(value, file=chain)
        open("restart", "w").write(f"{value} {done}")
        if done == 2:
            open("huge", "w").truncate(2**31)
            stop_once()
print(value)
""")
    (run.cwd / "input").write_text("older than the run")
    os.utime(run.cwd / "input", (1, 1))
    run.run(*words, exits=75)
    ended = run.command("resume", inexact=True)
    assert ended.out == "65536\n" and (run.cwd / "out/chain").read_text() == "256\n65536\n"
    assert "no copy of: huge" in ended.err and "Copied 2 files" in ended.err and "are kept in program.run/saved-1" in ended.err
    saved = run.folder / "saved-1"
    assert (saved / "out/chain").read_text() == "4\n16\n" and (saved / "restart").read_text() == "16 2"


def test_copies_of_files_go_once_the_program_has_caught_up(small):
    run, command = small
    words = command("""
context = Context(2)
open("log", "w").write(str(context.square()))
stop_once()
print(context.square())
""")
    run.run(*words, exits=75)
    ended = run.command("resume")
    assert ended.out == "16\n" and "Copied 1 file" in ended.err and not list(run.folder.glob("saved-*"))


def test_copies_of_files_stay_where_the_history_is_short(small):
    run, command = small
    words = command("""
context = Context(2)
large = cl.Buffer(context.queue.context, 0, 2**20)
context.square()
if not os.path.exists("stopped"):
    # The history covers a checkpoint here, and not the large read.
    time.sleep(0.5)
    cl.enqueue_copy(context.queue, np.empty(2**18, np.uint32), large)
    open("out", "w").write("late")
    open("stopped", "w").close()
    time.sleep(600)
context.square()
time.sleep(0.3)
open("out", "w").write("early")
""")
    supervisor = run.start(*words, flags=["--history", "64KiB"])
    run.reaches(supervisor, lambda status: status["history_is_short"] and (run.cwd / "stopped").exists(), "the limit")
    run.command("stop", force=True)
    supervisor.ends(75)
    assert run.status()["resumable"] > 0 and "differs" not in run.command("resume").err
    assert (run.folder / "saved-1/out").read_text() == "late"


@pytest.mark.parametrize("each", ["Context(item)", "shared.load(item)"], ids=["loop", "pool"])
def test_a_program_may_skip_finished_outputs(small, each):
    """A shell's loop has a context for each item, and a pool's process has one for many."""
    run, command = small
    words = command(f"""
shared = Context(0) if {"shared" in each} else None
for item in [1, 2, 3]:
    if not os.path.exists(f"{{item}}.txt"):
        result = {each}.square()
        if item == 2:
            stop_once()
        open(f"{{item}}.txt", "w").write(str(result))
""")
    run.run(*words, exits=75)
    run.command("resume", inexact=True, ignore_padding="shared" not in each)
    assert [(run.cwd / f"{item}.txt").read_text() for item in [1, 2, 3]] == ["1", "4", "9"]
    assert run.status()["state"] == "done"


def test_a_header_that_only_the_preprocessor_can_name_is_noticed(small):
    run, command = small
    words = command(r"""
SOURCE = '#define S(x) #x\n#define NAME(x) S(x)\n#define JOIN(a, b) a##b\n# /**/ include NAME(inc/JOIN(model, 2).def)\n'
SOURCE += "kernel void square(global uint* x) { *x = *x * *x + V; }"
context = Context(3, options="-I .")
first = context.square()
stop_once()
print(first, context.square())
""")
    (run.cwd / "inc").mkdir()
    (run.cwd / "inc/model2.def").write_text('#include "inner.h"\n')
    (run.cwd / "inc/inner.h").write_text("#define V 1\n")
    run.run(*words, exits=75)
    (run.cwd / "inc/inner.h").write_text("#define V 2\n")
    ended = run.command("resume")
    assert ended.out == "11 123\n" and "edited kernel or header" in ended.err


def test_other_build_options_from_a_variable_give_the_new_result(small):
    run, command = small
    words = command("""
SOURCE = "kernel void square(global uint* x) { *x = *x * *x + V; }"
context = Context(3)
first = context.square()
stop_once()
print(first, context.square())
""")
    run.run(*words, environment={"POCL_EXTRA_BUILD_FLAGS": "-DV=1"}, exits=75)
    ended = run.command("resume", environment={"POCL_EXTRA_BUILD_FLAGS": "-DV=2"})
    assert ended.out == "11 123\n" and 'POCL_EXTRA_BUILD_FLAGS="-DV=1"' in ended.err


def test_a_resume_has_the_programs_own_search_paths_and_stores_no_other_variable(stint, new_folder):
    run = ProgramRun(stint, new_folder("program"))
    folders = [new_folder("early"), new_folder("environment")]
    for folder in folders:
        folder.mkdir()
    script = '#!/bin/sh\necho {} "$PYTHONPATH" "${{PYTHONHOME-unset}}" "$TOKEN"; [ -e enough ] || exec sleep 600\n'

    def install(folder, name):
        (folder / "fit").write_text(script.format(name))
        (folder / "fit").chmod(0o755)

    install(folders[1], "own")
    given = {"PATH": f"{folders[0]}:{folders[1]}:{stint.environment['PATH']}", "PYTHONPATH": "/libraries", "TOKEN": "hush"}
    supervisor = run.start("fit", environment=given)
    supervisor.reaches(lambda: supervisor.out, "the program")
    run.command("stop")
    supervisor.ends(75)
    assert not any(b"hush" in file.read_bytes() for file in run.folder.glob("*.*"))
    install(folders[0], "newer")
    (run.cwd / "enough").touch()
    assert run.command("resume", environment={"PYTHONHOME": "/other", "TOKEN": "new"}).out == "own /libraries unset new\n"
