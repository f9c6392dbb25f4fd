"""A resumed program gives what it would give without Stint, whatever has changed, and loses no file."""

import os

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


def test_a_program_that_cannot_be_given_the_same_again_is_refused_and_its_run_is_kept(walk, simulate):
    run = walk(steps=4, hold=3, read=1024)
    run.stopped()
    run.change(steps=2)
    # The bit must flip in the program's read, and not in a checkpoint's.
    refused = run.resume(driver=simulate(faults=1, kinds="flip", after_launches=0), checkpoint_every="1h", exits=125)
    assert refused.out == "" and "kernels race" in refused.err
    run.change(steps=4)
    driver = simulate(trace=True)
    assert "gone back" not in run.assert_resumes(driver=driver).err and steps_on(driver, run) == 1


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
