"""How a program, its descendants and its workers end, whichever of them ends first."""

import os
import platform
import shlex
import signal

import pytest

from host_runs import ENVIRONMENT, HostRun, python, said
from processes import is_alive
from program_runs import COUNTING, ProgramRun, counted
from waiting import wait_for

COUNT = shlex.join(map(str, COUNTING))


@pytest.fixture
def run(stint, new_folder):
    return ProgramRun(stint, new_folder("program"))


def all_end(pids):
    wait_for(lambda: not any(map(is_alive, pids)), f"the end of {pids}")


def pid_in(file):
    return int(wait_for(lambda: file.exists() and file.read_text(), file.name))


def test_a_stop_keeps_a_checkpoint_and_exits_75(run):
    supervisor = run.start(*COUNTING, 0)
    before = run.has_saved(supervisor)
    run.command("stop")
    supervisor.ends(75)
    all_end([before["program_pid"], *before["worker_pids"]])
    assert run.status()["state"] == "stopped"
    run.command("verify")
    assert run.command("inspect", json=True).json()["steps_done"] >= before["steps_done"]


def test_stop_after_ends_a_program_that_ignores_signals(run):
    flags = ["--stop-after", "500ms", "--grace", "100ms"]
    ended = run.run("sh", "-c", "trap '' TERM; echo $$; sleep 600", flags=flags, exits=75)
    assert not any(is_alive(int(pid)) for pid in ended.out.split())
    assert run.status()["state"] == "stopped"


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["alone", "with its group"])
def test_everything_dies_with_the_supervisor(run, kill):
    script = f"(setsid sleep 600 & echo $! >daemon); {COUNT} 0 & echo $! >child; wait"
    supervisor = run.start("sh", "-c", script)
    status = run.has_saved(supervisor)
    pids = [status["program_pid"], *status["worker_pids"], pid_in(run.cwd / "daemon"), pid_in(run.cwd / "child")]
    assert len(pids) == 4 and all(map(is_alive, pids))
    kill(supervisor.pid, signal.SIGKILL)
    all_end(pids)
    status = run.status()
    assert (status["state"], status["program_pid"], status["worker_pids"]) == ("interrupted", None, [])


def test_the_run_is_kept_when_the_program_is_killed(run):
    supervisor = run.start(*COUNTING, 0)
    status = run.has_saved(supervisor)
    os.kill(status["program_pid"], signal.SIGKILL)
    supervisor.ends(137)
    all_end(status["worker_pids"])
    run.command("export", "add.counts", "counts.npy")
    assert "--fresh" in run.run("true", exits=125).err


def test_a_killed_worker_is_replaced_and_the_program_only_waits(run):
    supervisor = run.start(*COUNTING, 0, flags=["--quiet"])
    os.kill(run.has_saved(supervisor)["worker_pids"][0], signal.SIGKILL)
    run.reaches(supervisor, lambda status: status["restarts"] == 1, "a restart")
    (run.cwd / "enough").touch()
    supervisor.ends(0)
    assert supervisor.out == counted(int(supervisor.out.split()[0]))
    assert len(supervisor.err.splitlines()) == 1 and "signal 9" in supervisor.err


# Before that, Linux does not tell how another's child has ended, and _exit() looks like a kill.
@pytest.mark.skipif([int(part) for part in platform.release().split(".")[:2]] < [6, 15], reason="needs Linux 6.15")
def test_the_contexts_of_a_script_go_with_their_processes(run):
    script = f"{COUNT} 2; {COUNT} 3 0; touch idle; until [ -e enough ]; do sleep 0.05; done"
    supervisor = run.start("sh", "-c", script)
    supervisor.reaches((run.cwd / "idle").exists, "both processes")
    run.reaches(supervisor, lambda status: not status["worker_pids"], "no worker")
    left = lambda: [file.name for file in run.folder.glob("contexts/[0-9]*/*")]  # noqa: E731
    supervisor.reaches(lambda: left() == ["history", "history"], "only their histories")
    (run.cwd / "enough").touch()
    assert supervisor.ends(0).out == counted(2) + counted(3)


def test_contexts_without_commands_leave_nothing_behind(run):
    program = """
import os, time, pyopencl as cl
for _ in range(200):
    cl.Context(cl.get_platforms()[0].get_devices()[:1])
open("idle", "w")
time.sleep(600)
"""
    supervisor = run.start("/usr/bin/python3", "-c", program)
    supervisor.reaches((run.cwd / "idle").exists, "every context")
    first_worker = run.reaches(supervisor, lambda status: True, "the status")["worker_pids"]
    supervisor.reaches(lambda: not list(run.folder.glob("contexts/[0-9]*")), "no context")
    status = run.status()
    assert len(first_worker) == 1 and status["worker_pids"] == first_worker and status["checkpoints"] == 0


def test_a_process_that_outlives_the_program_is_served_to_its_end(run):
    supervisor = run.start("sh", "-c", f"{COUNT} 0 & until [ -e leave ]; do sleep 0.05; done")
    run.has_saved(supervisor)
    (run.cwd / "leave").touch()
    supervisor.reaches(lambda: "Waiting for" in supervisor.err, "the end of the script")
    (run.cwd / "enough").touch()
    supervisor.ends(0)
    assert supervisor.out == counted(int(supervisor.out.split()[0]))


def test_a_process_without_a_context_outlives_a_program_that_exits(run):
    script = "(until [ -e go ] || [ ! -e program.run ]; do sleep 0.05; done; touch lived) &"
    run.run("sh", "-c", script)
    (run.cwd / "go").touch()
    wait_for((run.cwd / "lived").exists, "a sign of life")


@pytest.mark.parametrize(
    "script, end, code, state",
    [
        ("exec {}", "raise ValueError", 1, "failed"),
        ("{} | cat", "raise ValueError", 0, "failed"),
        ("{} | cat", "os.kill(os.getpid(), 9)", 0, "interrupted"),
        ("{}; [ $? = 0 ] || sleep 2", "os.kill(os.getpid(), 9)", 0, "interrupted"),
    ],
    ids=["last line", "last line in a pipe", "killed in a pipe", "killed in a script"],
)
def test_unfinished_work_is_resumed_and_never_deleted_unasked(stint, new_folder, simulate, script, end, code, state):
    run, driver = HostRun(stint, new_folder("program")), simulate(trace=True)
    program = python(f"""
    add, counts = build(ADD).add, zeros(1)
    for step in range(20):
        add(queue, (1,), None, counts, np.uint32(step))
        last = values(counts)
        time.sleep(0 if Path("cured").exists() else 0.1)
    if not Path("cured").exists():
        {end}
    say(last)
    """)
    words = ["sh", "-c", script.format(shlex.join(program))]
    run.start(*words, checkpoint_every="20ms").ends(code)
    assert run.status()["state"] == state and "--fresh" in run.run("true", exits=125).err
    (run.cwd / "cured").touch()
    assert said(run.start(*words, driver=driver).ends(0)) == [[190]]
    assert sum(each["kernel"] == "add" for each in driver.trace("launch")) < 20 and run.status()["state"] == "done"


def test_a_pool_that_ends_its_workers_has_finished(run):
    program = """
import multiprocessing
def work(item):
    import host
    return host.values(host.zeros(1))[0] + item
with multiprocessing.Pool(1) as pool:
    print(pool.map(work, [1, 2]))
"""
    assert run.run("/usr/bin/python3", "-c", program, environment=ENVIRONMENT).out == "[1, 2]\n"
    assert run.status()["state"] == "done"


def test_a_child_may_begin_to_use_opencl_after_its_parent_has_exited(run):
    assert run.run("sh", "-c", f"(sleep 0.3; exec {COUNT} 2) &").out == counted(2)
    assert run.status()["state"] == "done" and run.status()["slices"] > 0


def test_a_process_that_becomes_another_program_gives_up_its_worker(stint, new_folder):
    run = HostRun(stint, new_folder("program"))
    words = python("""
    import sys
    say(values(zeros(1)))
    last = ["/bin/sh", "-c", "touch idle; until [ -e enough ]; do sleep 0.05; done"]
    following = [*sys.orig_argv, "again"] if len(sys.argv) < 3 else last
    os.execv(following[0], following)
    """)
    supervisor = run.start(*words)
    supervisor.reaches((run.cwd / "idle").exists, "the last program")
    run.reaches(supervisor, lambda status: not status["worker_pids"], "no worker")
    (run.cwd / "enough").touch()
    assert said(supervisor.ends(0)) == [[0]] * 3 and run.status()["state"] == "done"
