"""Signals belong to the program: it gets each once, keeps its device, and decides whether the run ends."""

import contextlib
import fcntl
import os
import shlex
import signal
import subprocess
import termios
import time

import numpy as np
import pytest

from host_runs import ENVIRONMENT, HostRun, python, said
from terminal import Terminal
from waiting import PATIENCE_S, wait_for

# It waits after step 6 while there is a file called "hold". At a signal it ends its loop and saves, which takes
# longer than any of Stint's guesses, many checkpoints, and commands that it never asks for otherwise.
SAVER = python("""
signals = []
for number in [signal.SIGINT, signal.SIGTERM]:
    signal.signal(number, lambda number, _: signals.append(number))
add, counts = build(ADD).add, zeros(4096)
for step in range(10):
    add(queue, (4096,), None, counts, np.uint32(step))
    queue.finish()
    if step == 6 and Path("hold").exists():
        time.sleep(0.5)
        Path("held").touch()
        wait_for(lambda: signals, "a signal")
        with open("state.bin", "wb") as file:
            for _ in range(15):
                cl.enqueue_fill_buffer(queue, counts, np.uint32(21), 0, 4)
                state = read(counts)
                time.sleep(0.1)
            file.write(state.tobytes())
        break
say(signals, values(counts))
""")


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


def held(run, *program, **flags):
    (run.cwd / "hold").touch()
    supervisor = run.start(*program, **flags)
    supervisor.reaches((run.cwd / "held").exists, "the hold")
    (run.cwd / "hold").unlink()
    return supervisor


@pytest.mark.parametrize("how", ["ctrl-c", "sigterm", "as timeout does", "stop of a script"])
def test_a_program_saves_after_one_signal_and_resumes_from_before_it(run, simulate, how):
    words = ["sh", "-c", f"{shlex.join(SAVER)}; echo next"] if "script" in how else SAVER
    # A stop takes its own checkpoint before the signal.
    supervisor = held(run, *words, checkpoint_every="1h" if how == "sigterm" else "20ms")
    if how in ["sigterm", "as timeout does"]:
        supervisor.terminate()
    if how in ["ctrl-c", "as timeout does"]:
        os.killpg(supervisor.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGTERM)
    if "stop" in how:
        run.command("stop")
    assert said(supervisor.ends(75)) == [[[2 if how == "ctrl-c" else 15], [21]]]
    assert np.fromfile(run.cwd / "state.bin", np.uint32).tolist() == [21] * 4096
    assert run.status()["state"] == "stopped"
    driver = simulate(trace=True)
    assert run.start(*words, driver=driver).ends(0).out.startswith("[[], [45]]\n")
    steps = sum(each["global"][0] for each in driver.trace("launch") if each["kernel"] == "add") / 4096
    assert steps == 3 if how in ["sigterm", "stop of a script"] else 3 <= steps < 10


def test_a_program_that_carries_on_keeps_its_exit_code_and_loses_nothing(run):
    words = python("""
    signal.signal(signal.SIGINT, lambda *_: say("signal"))
    add, counts = build(ADD).add, zeros(1)
    for step in range(25):
        add(queue, (1,), None, counts, np.uint32(step))
        queue.finish()
        if step == 3 and not Path("signalled").exists():
            Path("signalled").touch()
            os.killpg(0, signal.SIGINT)
            slow = True
        time.sleep(0.1 * ("slow" in globals()))
    say(values(counts))
    """)
    ended = run.start(*words).ends(0)
    assert said(ended) == ["signal", [300]] and run.status()["state"] == "done" and "stint resume" in ended.err
    assert said(run.command("resume", environment=ENVIRONMENT)) == [[300]]
    assert not (run.folder / "contexts").exists()


def test_ctrl_c_at_pythons_prompt_ends_nothing(run, stint):
    with Terminal() as terminal:
        supervisor = subprocess.Popen(
            [*stint.command, "exec", "--", "/usr/bin/python3", "-q"],
            cwd=run.cwd,
            env=stint.environment | {"HOME": str(run.cwd), "TERM": "dumb"},
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal.inside),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        try:
            for prompts, keys in enumerate([b"\x03", b"6 * 7\n", b"exit(4)\n"], 1):
                wait_for(lambda: terminal.shown().count(">>> ") >= prompts, "the prompt")  # noqa: B023
                time.sleep(0.5)  # as a person types
                os.write(terminal.outside, keys)
            assert supervisor.wait(PATIENCE_S) == 4
        finally:
            supervisor.kill()
        assert terminal.shown().count("KeyboardInterrupt") == 1 and "42" in terminal.shown()


def test_a_program_that_stays_in_its_call_is_ended_and_its_launch_is_kept(run, simulate):
    words = python("""
    build(ADD).add(queue, (2**20,), None, zeros(2**20), np.uint32(1))
    queue.finish()
    """)
    supervisor = run.start(*words, driver=simulate(dear_item_ms=1))
    run.reaches(supervisor, lambda status: status["progress"], "the launch")
    time.sleep(0.5)  # The launch must clearly come before the signal.
    before = run.status()["progress"]
    os.killpg(supervisor.pid, signal.SIGINT)
    assert "still inside the OpenCL call" in supervisor.ends(75).err
    assert before < run.command("inspect", json=True).json()["progress"] < 1


def test_a_second_ctrl_c_ends_a_program_that_ignores_the_first(run):
    supervisor = held(run, "sh", "-c", "trap '' INT; touch held; sleep 600")

    def has_ended():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(supervisor.pid, signal.SIGINT)
        time.sleep(0.2)
        return supervisor.poll() is not None

    wait_for(has_ended, "the end")
    assert "second Ctrl-C" in supervisor.ends(75).err


def test_the_grace_is_remembered(run):
    words = ["sh", "-c", "trap '' TERM; touch held; sleep 600"]
    for flags in [{"grace": "100ms"}, {}]:
        supervisor = held(run, *words, **flags)
        run.command("stop")
        assert "within 100 ms" in supervisor.ends(75).err
        (run.cwd / "held").unlink()


@pytest.mark.parametrize("number, handler", [(signal.SIGINT, "signal.SIG_IGN"), (signal.SIGUSR1, "lambda *_: None")])
def test_a_long_call_goes_on_after_a_signal_that_is_ignored_or_asks_for_no_end(run, simulate, number, handler):
    words = python(f"""
    signal.signal({int(number)}, {handler})
    counts = zeros(4500)
    build(ADD).add(queue, (4500,), (4,), counts, np.uint32(1))
    say(values(counts))
    """)
    supervisor = run.start(*words, driver=simulate(dear_item_ms=1))
    run.reaches(supervisor, lambda status: status["progress"], "the launch")
    os.killpg(supervisor.pid, number)
    assert said(supervisor.ends(0)) == [[1]] and run.status()["restarts"] == 0


@pytest.mark.parametrize(
    "name, code", [("USR1", 0), ("USR2", 0), ("QUIT", 0), ("ALRM", 0), ("XCPU", 75)]
)
def test_each_signal_to_stint_reaches_the_program_once_and_only_some_stop_the_run(run, name, code):
    script = f"trap 'echo got; got=1' {name}; touch held; until [ $got ]; do sleep 0.05; done; sleep 0.2"
    supervisor = held(run, "sh", "-c", script)
    supervisor.send_signal(signal.Signals["SIG" + name])
    assert supervisor.ends(code).out == "got\n" and run.status()["state"] == ("stopped" if code else "done")


def test_a_handler_that_ignores_further_signals_while_it_saves_has_stopped_the_run(run):
    words = python("""
    signal.signal(signal.SIGTERM, lambda *_: signal.signal(signal.SIGTERM, signal.SIG_IGN))
    Path("held").touch()
    wait_for(lambda: signal.getsignal(signal.SIGTERM) == signal.SIG_IGN, "the signal")
    time.sleep(0.3)
    """)
    supervisor = held(run, *words)
    os.killpg(supervisor.pid, signal.SIGTERM)
    supervisor.ends(75)
