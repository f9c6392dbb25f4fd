"""When `stint exec` starts anew in a folder and when it refuses, and what other commands read there."""

import shlex
import stat

import numpy as np
import pytest

from program_runs import COUNTING, ProgramRun, counted


@pytest.fixture
def run(stint, new_folder):
    return ProgramRun(stint, new_folder("program"))


def stopped_run(run):
    supervisor = run.start(*COUNTING, 0)
    run.has_saved(supervisor)
    run.command("stop")
    supervisor.ends(75)


def test_the_folder_is_named_after_the_program_and_is_private(run, stint):
    (run.cwd / "tools").mkdir()
    (script := run.cwd / "tools/fit.sh").write_text("#!/bin/sh\n")
    script.chmod(0o755)
    stint("exec", "--", "tools/fit.sh", cwd=run.cwd)
    assert stat.S_IMODE((run.cwd / "fit.run").stat().st_mode) == 0o700


def test_the_data_is_private_in_a_folder_that_is_not(run):
    run.folder.mkdir(0o755)
    assert run.run("stat", "-c", "%a", "program.run/contexts", "program.run/exec.stint").out == "700\n600\n"
    assert stat.S_IMODE((run.folder / "exec.stint").stat().st_mode) == 0o600


@pytest.mark.parametrize("code", [0, 3])
def test_a_program_that_ended_without_using_a_device_starts_anew(run, code):
    run.run("sh", "-c", f"exit {code}", exits=code)
    assert run.run("echo", "again").out == "again\n"
    assert len(run.events("started")) == 1


def test_a_failed_run_is_resumed_and_refuses_another_command(run):
    run.run(*COUNTING, 2, 3, exits=3)
    assert "--fresh" in run.run("true", exits=125).err
    assert "Resuming" in run.run(*COUNTING, 2, 3, exits=3).err


def test_a_stopped_run_refuses_another_command_until_fresh_which_keeps_the_users_files(run):
    stopped_run(run)
    mine = ["notes.txt", "contexts/0/checkpoints/good.ckpt"]
    for name in mine:
        (run.folder / name).write_text("mine")
    before = run.files()
    assert "--fresh" in run.run(*COUNTING, 1, exits=125).err
    assert run.files() == before

    ended = run.run(*COUNTING, 2, flags=["--fresh"])
    assert ended.out == counted(2) and "kept-1" in ended.err
    assert [file for file in run.files() if file.endswith((".txt", ".ckpt"))] == ["kept-1/0/checkpoints/good.ckpt", "notes.txt"]


def test_a_running_program_is_not_disturbed_by_a_second(run):
    supervisor = run.start("sleep", "600")
    run.reaches(supervisor, lambda status: True, "the start")
    assert "--dir" in run.run("true", flags=["--fresh"], exits=125).err
    run.command("stop", finish=True, exits=2)
    assert run.status()["state"] == "running"


def test_files_under_stints_names_are_never_overwritten(run):
    (run.folder / "contexts").mkdir(parents=True)
    (run.folder / "contexts/mine").write_text("mine")
    assert "in the way" in run.run("true", flags=["--fresh"], exits=125).err
    assert run.files() == ["contexts", "contexts/mine"]


def test_jobs_and_programs_refuse_each_others_folders(case, stint):
    job = case("counter", steps=3)
    job.run()
    before = job.digests(".")
    assert "a job" in stint("exec", "--fresh", "--dir", job.folder, "--", "true", exits=125).err
    assert job.digests(".") == before

    other = job.beside("true.run")
    stint("exec", "--dir", other.folder, "--", "true")
    before = other.digests(".")
    assert "a program" in other.run(fresh=True, exits=2).err
    assert other.digests(".") == before
    assert set(other.status()) == {*job.status(), "command", "program_pid", "launch_time_left_s"}


def test_a_running_program_can_be_read(run):
    supervisor = run.start(*COUNTING, 0)
    status = run.has_saved(supervisor)
    assert status["device"] and len(status["worker_pids"]) == 1
    assert f"process       {status['program_pid']}" in run.command("status").out
    run.command("verify")

    buffers = {each["name"]: each for each in run.command("inspect", json=True).json()["buffers"]}
    assert {name: (each["type"], each["shape"]) for name, each in buffers.items()} == {
        "add.counts": ("uint", [1000]),
        "add.ramp": ("float", [1000]),
    }
    number = buffers["add.ramp"]["number"]
    assert [str(number), "add.ramp"] in [line.split()[:2] for line in run.command("inspect").out.splitlines()]
    for name in ["add.ramp", number]:
        run.command("export", name, "ramp.npy")
        ramp = np.load(run.cwd / "ramp.npy")
        # A checkpoint may lie in the middle of a launch.
        assert ramp.dtype == np.float32 and np.ptp(ramp - np.arange(1000)) <= 1
    assert "add.ramp" in run.command("export", "add.rump", "ramp.npy", exits=2).err
    run.command("export", "add.ramp", "program.run/exec.stint", exits=2)

    follower = run.stint.start("export", "program.run", "add.counts", "counts.npy", cwd=run.cwd, follow=True)
    follower.reaches((run.cwd / "counts.npy").exists, "an export")
    (run.cwd / "enough").touch()
    supervisor.ends(0)
    follower.ends(0)
    assert "has finished" in run.command("inspect").out
    assert "has finished" in run.command("export", "add.ramp", "ramp.npy", exits=2).err


def test_buffers_of_the_same_name_are_told_apart_by_number(run):
    count = shlex.join(map(str, COUNTING))
    supervisor = run.start("sh", "-c", f"{count} 0 & {count} 0; wait")

    def ramps(_=None):
        buffers = run.command("inspect", json=True).json()["buffers"]
        return [f"{each['context']}:{each['number']}" for each in buffers if each["name"] == "add.ramp"]

    run.reaches(supervisor, lambda status: len(ramps()) == 2, "a checkpoint of each context")
    assert ", ".join(ramps()) in run.command("export", "add.ramp", "ramp.npy", exits=2).err
    run.command("export", ramps()[1], "ramp.npy")
    assert np.ptp(np.load(run.cwd / "ramp.npy") - np.arange(1000)) <= 1


def test_verify_finds_damage_and_inspect_goes_past_it(run):
    stopped_run(run)
    newest = run.command("inspect", json=True).json()
    assert run.stint("inspect", newest["file"], cwd=run.cwd, json=True).json()["buffers"] == newest["buffers"]
    with (run.cwd / newest["file"]).open("r+b") as slot:
        slot.seek(40)
        slot.write(b"\xff")
    faults = run.command("verify", json=True, exits=1).json()["faults"]
    assert [fault["file"] for fault in faults] == [newest["file"]]
    older = run.command("inspect", json=True)
    assert older.json()["sequence"] < newest["sequence"] and newest["file"] in older.err


def test_progress_is_that_of_the_current_launch(run):
    program = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = "kernel void spin(global uint* out) { uint x = get_global_id(0); for (int i = 0; i < 10000; i++) x = x * x + 1; out[0] = x; }"
cl.Program(context, source).build().spin(queue, (2**30,), None, cl.Buffer(context, 0, 4))
queue.finish()
"""
    supervisor = run.start("/usr/bin/python3", "-c", program)
    first = run.reaches(supervisor, lambda status: status["progress"], "a launch")
    later = run.reaches(supervisor, lambda status: (status["progress"] or 0) > first["progress"], "progress")
    assert later["progress"] < 1 and later["steps_done"] == first["steps_done"]
    run.command("stop")
    assert run.command("inspect", json=True).json()["progress"] >= later["progress"]
