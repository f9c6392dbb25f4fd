"""What `stint exec` gives a program, what it tells the user, and how it exits."""

import json
import os
import shutil
import subprocess
import time

import pytest

from program_runs import COUNTING, ProgramRun, counted
from programs import NATIVE

NOT_PROTECTED = "NOT PROTECTED"


@pytest.fixture
def run(stint, new_folder):
    return ProgramRun(stint, new_folder("program"))


def test_a_program_gets_its_results_and_stint_says_two_lines(run):
    ended = run.run(*COUNTING, 7)
    assert ended.out == counted(7)
    first, last = ended.err.splitlines()
    assert first.startswith("stint: Running python3") and "program.run" in first
    assert last.startswith("stint: python3 exited with status 0")
    status = run.status()
    assert (status["state"], status["job"], status["program_pid"]) == ("done", "python3", None)
    assert run.files() == ["events.jsonl", "exec.stint", "settings.stint", "status.stint", "stint.lock"]


def test_quiet_leaves_nothing_of_a_run_without_failures(run):
    ended = run.run(*COUNTING, 1, flags=["--quiet"])
    assert (ended.out, ended.err) == (counted(1), "")


def test_the_program_keeps_its_handles_folder_and_arguments(run):
    (run.cwd / "in").write_text("given\n")
    words = ["--fresh", "--", "[a,b]", "", "a b", "é$x", "--help"]
    script = 'cat; pwd; printf "<%s>" "$@"; echo own >&2'
    ended = run.run("sh", "-c", script, "sh", *words, stdin=run.cwd / "in")
    assert ended.out == f"given\n{run.cwd}\n" + "".join(f"<{word}>" for word in words)
    assert "own\n" in ended.err


def test_the_program_inherits_the_users_descriptors_and_none_of_stints(run):
    script = '"$0" exec -- ls /proc/self/fd 7</dev/null; echo; ls /proc/self/fd 7</dev/null'
    ended = subprocess.run(["sh", "-c", script, NATIVE], cwd=run.cwd, capture_output=True, text=True)
    under_stint, bare = (listing.split() for listing in ended.stdout.split("\n\n"))
    assert "7" in bare and under_stint == bare


def test_only_the_loaders_variables_change(run, stint):
    given = {"OCL_ICD_FILENAMES": "other.so", "OPENCL_LAYERS": "layer.so", "MINE": "a=b c"}
    seen = dict(line.split("=", 1) for line in run.run("env", "-0", environment=given).out.split("\0")[:-1])
    expected = stint.environment | {"MINE": "a=b c", "PYOPENCL_NO_CACHE": "1"}
    expected |= {"OCL_ICD_VENDORS": f"{run.folder}/contexts/", "STINT_EXEC_FOLDER": f"{run.folder}/contexts"}
    assert seen == expected | {"OPENCL_LAYERS": str(NATIVE.with_name("libstint-client.so"))}


def test_the_program_has_default_signals_except_under_nohup(run):
    def masks(*before):
        command = [*before, NATIVE, "exec", "--", "grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"]
        lines = subprocess.run(command, cwd=run.cwd, capture_output=True, text=True).stdout.splitlines()
        return [int(line.split()[1], 16) & 0x7FFFFFFF for line in lines]

    assert masks("env", "--default-signal") == [0, 0]
    assert masks("nohup") == [0, 1]


@pytest.mark.parametrize(
    "script, code, state",
    [("exit 3", 3, "failed"), ("exit 75", 75, "failed"), ("kill -SEGV $$", 139, "failed"), ("kill -KILL $$", 137, "interrupted")],
)
def test_the_exit_code_is_the_programs(run, script, code, state):
    run.run("sh", "-c", "ulimit -c 0; " + script, exits=code)
    status = run.status()
    assert status["state"] == state and str(code) in status["note"]


def test_a_program_that_cannot_start_leaves_no_folder(run):
    (run.cwd / "data").write_text("not a program")
    assert "no-such-program" in run.run("no-such-program", exits=127).err
    assert "./data" in run.run("./data", exits=126).err
    assert os.listdir(run.cwd) == ["data"]


def test_the_program_is_found_as_a_shell_finds_it(run, stint):
    (run.cwd / "bin").mkdir()
    for script in ["fit", "only-here", "bin/fit"]:
        (run.cwd / script).write_text(f"echo {script}\n")  # A shell also runs a script that has no #! line.
        (run.cwd / script).chmod(0o755)
    path = {"PATH": f"{run.cwd}/bin:{stint.environment['PATH']}"}
    run.run("only-here", environment=path, exits=127)
    assert run.run("fit", environment=path).out == "bin/fit\n"


@pytest.mark.parametrize(
    "words",
    [[], ["--"], ["true"], ["true", "--", "true"], ["--slice", "soon", "--", "true"], ["--json", "--", "true"], ["--history", "lots", "--", "true"]],
    ids=" ".join,
)
def test_a_bad_command_line_exits_125(run, stint, words):
    ended = stint("exec", *words, cwd=run.cwd, exits=125)
    assert ended.err.startswith("stint: ") and not ended.out and not os.listdir(run.cwd)


def test_a_program_that_ends_without_the_client_gets_a_notice_even_when_quiet(run):
    assert NOT_PROTECTED in run.run("true", flags=["--quiet"]).err


def test_a_program_that_runs_for_long_without_the_client_gets_a_notice(run):
    supervisor = run.start("sleep", "600")
    supervisor.reaches(lambda: NOT_PROTECTED in supervisor.err, "the notice")


def test_without_a_driver_stint_fails_and_ends_the_program(run):
    (run.cwd / "vendors").mkdir()
    ended = run.run("sh", "-c", "clinfo -l; sleep 600", environment={"OCL_ICD_VENDORS": f"{run.cwd}/vendors/"}, exits=125)
    assert "OpenCL" in ended.err and run.status()["state"] == "failed"


def test_giving_up_fails_the_programs_call_and_exits_125_whatever_it_returns(run):
    program = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = "kernel void wild(ulong address) { *(volatile global int*)address = 1; }"
try:
    cl.Program(context, source).build().wild(queue, (1,), None, bytes(8))
    queue.finish()
except cl.Error:
    print("refused")
"""
    ended = run.run("/usr/bin/python3", "-c", program, flags=["--quiet"], exits=125)
    assert ended.out == "refused\n" and "kernel 'wild'" in ended.err
    status = run.status()
    assert status["state"] == "failed" and "kernel 'wild'" in status["last_failure"]


def test_exec_stint_holds_the_command_line(run):
    run.run("true", "a b", flags=["--whole", "one", "--whole", "two", "--inexact"])
    stored = json.loads((run.folder / "exec.stint").read_text().splitlines()[1])
    assert stored.pop("start_time") <= time.time() and stored.pop("search_paths")["PATH"] == os.environ["PATH"]
    assert stored == {
        "full_path": shutil.which("true"),
        "command": ["true", "a b"],
        "working_folder": str(run.cwd),
        "whole_kernels": ["one", "two"],
        "inexact": True,
        "history_bytes": None,
        "build_variables": {},
        "exit_code": 0,
        "grace": None,
    }
