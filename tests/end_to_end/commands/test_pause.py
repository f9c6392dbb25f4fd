"""A pause frees the device, and the same process goes on after it."""

import os
import signal

import pytest

from kinds import TWO_DEVICES, prepare_kind
from processes import is_alive
from program_runs import COUNTING, ProgramRun, counted
from runs import Run


def pause(run, workers):
    status = run.command("pause", json=True).json()
    assert (status["state"], status["worker_pids"], status["restarts"]) == ("paused", [], 0)
    assert not any(map(is_alive, workers))
    return status


@pytest.fixture
def program(stint, new_folder):
    return ProgramRun(stint, new_folder("program"))


@pytest.mark.also_on_wine
def test_a_job_goes_on_in_the_same_process(endless, system):
    assert endless.command("pause", exits=2).err
    supervisor = endless.start(checkpoint_every="1h")
    running = endless.reaches(supervisor, lambda status: status["slices"] > 0, "some work")
    paused = pause(endless, running["worker_pids"] if system == "native" else [])
    assert paused["checkpoints"] == 1 and pause(endless, [])["slices"] == paused["slices"]
    assert "flags" in endless.command("resume", slice="5ms", exits=2).err

    assert endless.command("resume", json=True).json()["state"] == "running"
    endless.reaches(supervisor, lambda status: status["slices"] > paused["slices"], "more work")
    pause(endless, [])
    endless.command("stop", finish=True)
    supervisor.ends(0)
    assert set(endless.results()["counts"]) == {endless.status()["steps_done"]}
    assert len(endless.events("paused")) == 2 and len(endless.events("started")) == 1


def test_a_job_on_two_devices_frees_both(stint, new_folder, simulate):
    stint.environment |= TWO_DEVICES
    run = Run(stint, prepare_kind("tiled", new_folder("tiled")))
    # The launches are so slow that the job cannot end before it is stopped.
    supervisor = run.start(device="all", driver=simulate(gpu=1, launch_ms=1000), watchdog="none")
    for _ in range(2):
        running = run.reaches(supervisor, lambda status: len(status["worker_pids"]) == 2, "two workers")
        pause(run, running["worker_pids"])
        run.command("resume")
    pause(run, [])
    run.command("stop")
    supervisor.ends(75)
    run.resume()
    run.assert_right()


@pytest.mark.parametrize("number, exits, state", [(signal.SIGINT, 75, "stopped"), (signal.SIGKILL, None, "interrupted")])
def test_a_paused_job_that_is_ended_resumes(endless, number, exits, state):
    supervisor = endless.start()
    endless.advances(supervisor)
    pause(endless, [])
    os.killpg(supervisor.pid, number)
    supervisor.ends(exits)
    assert endless.status()["state"] == state
    endless.assert_finishes_counting(endless.start_resume())


def test_a_program_waits_and_goes_on(program):
    supervisor = program.start(*COUNTING, 0)
    running = program.has_saved(supervisor)
    paused = pause(program, running["worker_pids"])
    assert paused["program_pid"] == running["program_pid"] and is_alive(paused["program_pid"])
    program.command("resume")
    program.reaches(supervisor, lambda status: status["steps_done"] > paused["steps_done"], "more work")
    (program.cwd / "enough").touch()
    assert supervisor.ends(0).out == counted(int(supervisor.out.split()[0]))


@pytest.mark.parametrize("how", ["stop", "ctrl-c"])
def test_a_context_made_in_a_pause_gets_no_worker_and_a_stop_ends_the_pause(program, how):
    script = 'until [ -e go ]; do sleep 0.02; done; exec "$@"'
    supervisor = program.start("sh", "-c", script, "sh", *COUNTING, 1)
    pause(program, program.reaches(supervisor, lambda status: status["worker_pids"], "a worker")["worker_pids"])
    (program.cwd / "go").touch()
    status = program.reaches(supervisor, lambda status: status["device"], "a context")
    assert (status["state"], status["worker_pids"]) == ("paused", [])
    program.command("stop") if how == "stop" else os.killpg(supervisor.pid, signal.SIGINT)
    assert supervisor.ends(75).out == ""
    # Python must get out of its call before it can raise KeyboardInterrupt, and that takes a worker.
    assert program.status()["state"] == "stopped" and (how == "ctrl-c" or program.status()["slices"] == 0)
