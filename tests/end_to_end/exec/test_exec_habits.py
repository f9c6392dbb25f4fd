"""Programs with scientists' habits are stopped and resumed, natively and under Wine."""

import shutil
import subprocess
from pathlib import Path

import pytest

from program_runs import ProgramRun
from programs import BUILD
from wine import compile_for_windows

pytestmark = pytest.mark.also_on_wine

SOURCE = Path(__file__).with_name("habits_program.cpp")


@pytest.fixture
def run(stint, system, new_folder, tmp_path_factory):
    made = tmp_path_factory.getbasetemp() / ("habits.exe" if system == "wine" else "habits")
    if system == "wine" and not made.exists():
        lent = BUILD / "windows/host_libraries"
        compile_for_windows(SOURCE.read_text(), made, f"-I{lent}/include", f"-L{lent}/lib", "-lOpenCL")
    elif not made.exists():
        subprocess.run(["c++", SOURCE, "-o", made, "-lOpenCL"], check=True)
    run = ProgramRun(stint, new_folder("program"))
    shutil.copy(made, run.cwd)
    run.program = made.name if system == "wine" else "./habits"
    if system == "wine":
        # Wine hands no DLL folder down, and prefers its own OpenCL.dll to one beside the program.
        shutil.copy(BUILD / "windows/bin/client/OpenCL.dll", run.cwd)
        stint.environment["WINEDLLOVERRIDES"] += ";opencl=n,b"
    # Under Wine, the host's driver does not follow the worker into another folder.
    stint.environment["BUILD_OPTIONS"] = f"-I {run.cwd}"
    write(run, {"v.h": "#define V 1\n", "seed": "2", "markers": "1"})
    return run


def write(run, files):
    for name, text in files.items():
        (run.cwd / name).write_text(text)


def chain(x=2, v=1):
    return [x := 3 * x + v for _ in range(10)]


def numbers(text):
    return [int(word) for word in text.split()]


def stop(run, habit, flags=(), **stop_flags):
    write(run, {"hold": ""})
    supervisor = run.start(run.program, habit, flags=flags)
    supervisor.reaches((run.cwd / "held").exists, "the hold")
    run.command("stop", **stop_flags)
    supervisor.ends(75)
    (run.cwd / "hold").unlink()


def test_a_restart_file_is_taken_up(run):
    stop(run, "restarts")
    assert numbers(run.command("resume").out) == chain()[-1:]
    assert numbers((run.cwd / "chain.txt").read_text()) == chain()[6:]


def test_finished_outputs_are_skipped(run):
    stop(run, "skips")
    run.command("resume", inexact=True)
    assert [int((run.cwd / f"item-{item}").read_text()) for item in range(1, 11)] == list(range(4, 32, 3))


def test_a_new_seed_runs_and_the_earlier_file_is_kept(run):
    stop(run, "plain")
    write(run, {"seed": "5"})
    assert numbers(run.command("resume").out) == chain(5)[-1:]
    assert numbers((run.folder / "saved-1/chain.txt").read_text()) == chain()[:6]


def test_an_edited_header_gives_its_own_result(run):
    stop(run, "plain")
    write(run, {"v.h": "#define V 2\n"})
    assert numbers(run.command("resume").out) == chain(v=2)[-1:]


def test_another_number_of_markers_is_no_difference(run):
    stop(run, "polls")
    write(run, {"markers": "3"})
    ended = run.command("resume")
    assert numbers(ended.out) == chain()[-1:] and "differs" not in ended.err


def test_a_run_without_room_for_its_history_is_stopped_by_force_and_resumed(run):
    stop(run, "plain", flags=["--history", "0"], force=True)
    assert run.status()["resumable"] == 0
    assert numbers(run.command("resume").out) == chain()[-1:]


@pytest.mark.parametrize("habit", ["fails", "dies"])
def test_a_program_that_fails_or_is_killed_in_a_script_is_resumed(run, system, habit):
    write(run, {"job.bat": "@echo off\r\nhabits.exe dies\r\nexit /b 0\r\n"})
    script = ["job.bat"] if system == "wine" else ["sh", "-c", "./habits dies; true"]
    words = script if habit == "dies" else [run.program, habit]
    run.run(*words, exits=0 if habit == "dies" else 3)
    assert run.status()["state"] in ["failed", "interrupted"]
    write(run, {"cured": ""})
    ended = run.run(*words)
    assert numbers(ended.out) == chain()[-1:] and "Resuming" in ended.err
