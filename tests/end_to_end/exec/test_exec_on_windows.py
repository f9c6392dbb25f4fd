"""`stint exec` under Wine, from the unpacked zip, in folders with spaces and accents.

Wine does not hand a DLL folder down to a child. So the programs that look for OpenCL.dll have a copy beside them.
"""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import stat
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from processes import is_alive
from program_runs import ProgramRun
from programs import BUILD, WINE
from simulation import DISCRETE_GPU
from waiting import wait_for
from wine import compile_for_windows, trace_calls, traced_calls, windows  # noqa: F401

pytestmark = [pytest.mark.wine, pytest.mark.parametrize("system", ["wine"])]

ITEMS, ROUNDS = 4096, 5
NOT_PROTECTED = "NOT PROTECTED"

# This one uses no OpenCL. It shows its arguments, a variable and its input, and ends as its first argument says.
# After "launch", it runs a command as the launcher in a virtual environment of Python does.
ECHO = r"""#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
int wmain(int count, wchar_t** words) {
  if (wcscmp(words[1], L"launch") == 0) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    HANDLE job = CreateJobObjectW(0, 0);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION child;
    const DWORD flags = CREATE_SUSPENDED | CREATE_BREAKAWAY_FROM_JOB;
    if (!CreateProcessW(0, words[2], 0, 0, TRUE, flags, 0, 0, &start, &child)) return 9;
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    return WaitForSingleObject(child.hProcess, INFINITE);
  }
  char text[4096];
  for (int i = 1; i <= count; ++i) {
    WideCharToMultiByte(CP_UTF8, 0, i < count ? words[i] : _wgetenv(L"MINE"), -1, text, sizeof text, 0, 0);
    printf("<%s>", text);
  }
  for (int letter = 0; (letter = getchar()) != EOF;) putchar(letter);
  fflush(stdout);
  if (wcscmp(words[1], L"crash") == 0) *(volatile int*)8 = 0;
  return _wtoi(words[1]);
}"""


def printed_after(launches):
    values = np.arange(ITEMS, dtype=np.uint32)
    for _ in range(launches):
        increment = values[-1]
        for _ in range(ROUNDS):
            values = np.uint32(1664525) * values + increment
    return f"{launches} {values.sum(dtype=np.uint64)}\n"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The folder with the test's programs, and with the zip unpacked as "Stint é". All of pytest's processes share it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "für Windows"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "Stint é").exists():
            lent = BUILD / "windows/host_libraries"
            source = Path(__file__).with_name("windows_program.cpp").read_text()
            for way in ["imports", "loads", "own_loader"]:
                flags = [f"-D{way.upper()}", f"-I{lent}/include", f"-L{lent}/lib", "-lOpenCL"]
                compile_for_windows(source, folder / f"{way}.exe", *flags)
            compile_for_windows(ECHO, folder / "echo.exe", "-municode")
            subprocess.run(["cpack", "--config", BUILD / "windows/CPackConfig.cmake", "-B", folder], check=True)
            (package,) = folder.glob("*.zip")
            zipfile.ZipFile(package).extractall(folder)
            (folder / package.stem).rename(folder / "Stint é")
    return folder


@pytest.fixture
def run(stint, scratch, made):
    stint.command = [WINE, made / "Stint é/stint.exe"]
    # Unlike Windows, Wine prefers its own OpenCL.dll to one beside the program.
    stint.environment["WINEDLLOVERRIDES"] += ";opencl=n,b"
    run = ProgramRun(stint, scratch / "mes données 計算")
    for program in made.glob("*.exe"):
        shutil.copy(program, run.cwd)
    return run


@pytest.fixture
def with_copy(run, made):
    shutil.copy(made / "Stint é/client/OpenCL.dll", run.cwd)
    return run


def processes_of(run, name):
    """The system's ids of this test's processes with this name, since Wine has ids of its own."""
    mark = b"XDG_STATE_HOME=" + os.fsencode(run.stint.environment["XDG_STATE_HOME"]) + b"\0"
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            program = (process / "cmdline").read_bytes().split(b"\0")[0]
            if program.endswith(name.encode()) and mark in (process / "environ").read_bytes():
                found += [int(process.name)] * is_alive(process.name)
    return found


def without_stint(run, *words, **options):
    with_stint, run.stint.command = run.stint.command, [WINE]
    try:
        return run.stint(*words, cwd=run.cwd, **options)
    finally:
        run.stint.command = with_stint


def does_more_work(run, supervisor, than=0):
    return run.reaches(supervisor, lambda status: status["steps_done"] > than + 20 and status["checkpoints"], "work")


def assert_ends_exactly(run, supervisor):
    (run.cwd / "enough").touch()
    supervisor.ends(0)
    assert supervisor.out == printed_after(int(supervisor.out.split()[0]))
    assert NOT_PROTECTED not in supervisor.err and not (run.folder / "contexts").exists()


@pytest.mark.parametrize("program", ["imports", "loads"])
def test_a_launch_that_the_watchdog_ends_without_stint_is_exact_with_it(with_copy, simulate, program):
    def driver():
        return simulate(**DISCRETE_GPU, watchdog_ms=1000, dear_from=0, dear_item_ms=3000 / ITEMS)

    run, unprotected = with_copy, driver()
    alone = without_stint(run, f"{program}.exe", 1, ROUNDS, environment=unprotected.environment, exits=None)
    assert unprotected.journal("overrun") and alone.out != printed_after(1)
    ended = run.run(program, 1, ROUNDS, flags=["--watchdog", "1s"], environment=driver().environment)
    assert ended.out == printed_after(1) and NOT_PROTECTED not in ended.err


@pytest.mark.parametrize("program", ["imports", "loads"])
def test_a_killed_worker_changes_nothing(with_copy, program):
    run = with_copy
    supervisor = run.start(f"{program}.exe", 0, ROUNDS, flags=["--reset-limit", "off"])
    does_more_work(run, supervisor)
    # Wine turns a file's rights into a mode, in which the user's own rights also go to the group.
    assert not (run.folder / "contexts/0/journal").stat().st_mode & stat.S_IRWXO
    (worker,) = processes_of(run, "stint-worker.exe")
    os.kill(worker, signal.SIGKILL)
    does_more_work(run, supervisor, run.reaches(supervisor, lambda now: now["restarts"], "a restart")["steps_done"])
    assert_ends_exactly(run, supervisor)


def test_a_loader_of_the_programs_own_gets_the_layer(run, simulate):
    driver = simulate(**DISCRETE_GPU, faults=2, kinds=["error", "zeros"], after_launches=5)
    ended = run.run("own_loader", 30, ROUNDS, flags=["--reset-limit", "off"], environment=driver.environment)
    assert ended.out == printed_after(30) and run.status()["restarts"] >= len(driver.journal("fault")) == 2


@pytest.mark.parametrize("program", ["imports", "loads"])
def test_the_copy_does_no_harm_without_stint(with_copy, program):
    ended = without_stint(with_copy, f"{program}.exe", 3, ROUNDS, environment={"WINEDEBUG": "-all,+loaddll"})
    assert ended.out == printed_after(3)
    assert re.search(r'(?i)opencl\.dll" at \w+: native', ended.err), "the copy was not loaded"


def test_the_worker_reaches_the_driver_with_a_copy_beside_it(with_copy, made):
    run = with_copy
    shutil.copytree(made / "Stint é", run.cwd, dirs_exist_ok=True)
    run.stint.command = [WINE, run.cwd / "stint.exe"]
    assert run.run("imports", 3, ROUNDS).out == printed_after(3)
    # This worker has the variables of a protected program.
    assert "(Stint " not in run.run("stint", "devices", "--json").out
    assert NOT_PROTECTED in str(run.events("notice"))


def test_a_program_that_gets_past_stint_is_told_what_to_copy(run):
    ended = run.run("imports", 1, ROUNDS, flags=["--quiet"])
    assert NOT_PROTECTED in ended.err and r"Stint é\client\OpenCL.dll into the folder" in ended.err


def test_only_the_program_is_started_with_the_clients_dll_folder(run, windows):
    environment = trace_calls(windows, "SetDllDirectoryW", "CreateProcessW")
    folder, given = None, {}
    for call in traced_calls(run.run("echo", 0, environment=environment | {"MINE": "x"}).err):
        if call.function == "SetDllDirectoryW":
            folder = call.arguments[0]
        elif isinstance(call.arguments[0], str):
            given[call.arguments[0].rpartition("\\")[2]] = folder
    assert given["echo.exe"].endswith(r"\client") and given["stint-worker.exe"] == 0


def test_the_program_keeps_its_arguments_variables_input_and_exit_code(run):
    (run.cwd / "in").write_text("given")
    words = ["7", "", "a b", 'say "é"', "ends\\", "with space\\", '\\\\"', "%PATH%", "a&b|c^", "計算\t", "--help"]
    ended = run.run("echo", *words, environment={"MINE": "a=b é"}, stdin=run.cwd / "in", exits=7)
    assert ended.out == "".join(f"<{word}>" for word in [*words, "a=b é"]) + "given"
    crashed = run.run("echo", "crash", environment={"MINE": "x"}, exits=0xC000_0005 % 256)
    assert "crashed with exception 0xc0000005" in crashed.err and run.status()["state"] == "failed"


def test_a_batch_file_gets_its_arguments_or_is_refused(run):
    (run.cwd / "go.cmd").write_text("@.\\echo.exe 0 %*\n")
    assert run.run("go", "a b", "c&d", "", environment={"MINE": "x"}).out == "<0><a b><c&d><><x>"
    assert "batch file" in run.run("go", "50%", exits=126).err


def test_a_program_that_cannot_start_leaves_no_folder(run):
    (run.cwd / "fit.txt").write_text("not a program")
    assert "no-such-program" in run.run("no-such-program", exits=127).err
    assert "interpreter" in run.run("fit.txt", exits=126).err
    assert not run.folder.exists()


def test_ctrl_c_stops_at_a_checkpoint(with_copy):
    supervisor = with_copy.start("imports", 0, ROUNDS)
    does_more_work(with_copy, supervisor)
    os.killpg(supervisor.pid, signal.SIGINT)
    supervisor.ends(75)
    assert with_copy.status()["state"] == "stopped"
    with_copy.command("verify")


@pytest.mark.parametrize("how", ["ctrl-c", "stop"])
def test_a_program_saves_after_one_signal_and_resumes(with_copy, how):
    run = with_copy
    supervisor = run.start("imports", 0, ROUNDS, environment={"AT_CTRL_C": "save"})
    does_more_work(run, supervisor)
    run.command("stop") if how == "stop" else os.killpg(supervisor.pid, signal.SIGINT)
    launches = int(supervisor.ends(75).out.split()[0])
    saved = np.fromfile(run.cwd / "state.bin", np.uint32)
    assert f"{launches} {saved.sum(dtype=np.uint64)}\n" == printed_after(launches) and "1 signal" in supervisor.err
    supervisor = run.start("imports", 0, ROUNDS)
    does_more_work(run, supervisor, 2 * launches)
    assert_ends_exactly(run, supervisor)
    assert "differ" not in supervisor.err


def test_a_program_that_goes_on_after_ctrl_c_ends_as_it_likes(with_copy):
    run = with_copy
    supervisor = run.start("imports", 0, ROUNDS, environment={"AT_CTRL_C": "go on"})
    does_more_work(run, supervisor)
    os.killpg(supervisor.pid, signal.SIGINT)
    time.sleep(1.5)  # Its launches must go on for longer than a last step would.
    does_more_work(run, supervisor, run.status()["steps_done"])
    (run.cwd / "enough").touch()
    assert supervisor.ends(0).out == printed_after(int(supervisor.out.split()[0])) and "1 signal" in supervisor.err


def test_everything_dies_with_the_supervisor(with_copy):
    run, names = with_copy, ["cmd.exe", "loads.exe", "stint-worker.exe"]
    supervisor = run.start("echo", "launch", f"cmd.exe /c loads.exe 0 {ROUNDS}")
    does_more_work(run, supervisor)
    assert all(processes_of(run, name) for name in names)
    supervisor.kill_now()
    wait_for(lambda: not any(processes_of(run, name) for name in names), "the end of every process")


@pytest.mark.parametrize("program", ["imports", "loads"])
def test_a_stop_and_a_resume_change_nothing(with_copy, program):
    run = with_copy
    supervisor = run.start(f"{program}.exe", 0, ROUNDS)
    does_more_work(run, supervisor)
    run.command("stop")
    supervisor.ends(75)
    assert not processes_of(run, f"{program}.exe")
    stopped_at = run.status()["steps_done"]
    # The program goes back to its own folder, wherever it is resumed from.
    supervisor = run.stint.start("resume", f"{run.cwd.name}\\{run.folder.name}", cwd=run.cwd.parent)
    does_more_work(run, supervisor, stopped_at)
    assert_ends_exactly(run, supervisor)
    assert "Resuming" in supervisor.err


def test_the_zip_runs_a_job_and_rehearses_a_program(run, made):
    run.stint("init", "heat")
    run.stint("run", "heat/job.toml", set=["width=16", "height=16", "steps=1"])
    assert (made / "Stint é/stint-completion.ps1").exists()
    answer = run.stint("check", "--json", "--", "cmd", "/c", "echo", "its output", cwd=run.cwd, exits=1)
    assert NOT_PROTECTED in answer.json()["answers"][0]["message"] and "its output" in answer.err
    assert not list(run.cwd.glob("stint-check-*"))


def test_the_five_minute_check_writes_its_report(run, made):
    check = made / "Stint é/five-minute-check.exe"
    ended = without_stint(run, check, "--seconds", "0.3", exits=1)
    report = (run.cwd / "stint-report.txt").read_text("utf-8")
    verdicts = dict(line.split(": ", 1) for line in report.split("\n\n")[1].splitlines())
    assert all(f"{step}: {verdict}" in ended.out for step, verdict in verdicts.items()) and len(verdicts) == 13
    # Wine hands no DLL folder down, has no layers, lets its driver print past Windows, and has no watchdog
    # and no Clang.
    beyond_wine = ["as usual", "as Python does", "as a layer", "printf", "long work-item", "real reset"]
    assert [step for step, verdict in verdicts.items() if verdict != "passed"] == [
        step for step in verdicts if any(words in step for words in beyond_wine)
    ], report
    for step in ["A long work-item is exact, with no reset", "It is exact after a real reset"]:
        assert verdicts[step].startswith("not shown")
    assert NOT_PROTECTED in report and '"event":"failure"' in report
