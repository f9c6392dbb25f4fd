"""The Windows programs under Wine: the registry's watchdog, the worker's start, and how a console ends."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

import pytest

from processes import is_alive
from programs import WINE
from simulation import DISCRETE_GPU
from terminal import Terminal
from waiting import wait_for
from wine import compile_for_windows, trace_calls, traced_calls, windows  # noqa: F401

pytestmark = [pytest.mark.wine, pytest.mark.parametrize("system", ["wine"])]

GRAPHICS = r"HKLM\System\CurrentControlSet\Control\GraphicsDrivers"


def test_tdr_values_show_and_set_the_deadline(stint, windows, simulate, case):
    def set_value(name, number):
        windows("reg", "add", GRAPHICS, "/f", "/v", name, "/t", "REG_DWORD", "/d", str(number))

    def watchdog():
        gpu = stint("devices", json=True, environment=simulate(**DISCRETE_GPU).environment).json()[0]
        return gpu["watchdog_s"], gpu["watchdog_assumed"]

    assert watchdog() == (2, False)
    set_value("TdrDelay", 4)
    assert watchdog() == (4, False)

    # One item and no checkpoints, since a launch of a new shape and a transfer have deadlines of their own.
    run = case("counter", size=1, steps=2000)
    driver = simulate(**DISCRETE_GPU, faults=1, kinds=["stall"], after_launches=1000)
    run.run(driver=driver, checkpoint_every="1h")
    run.assert_right()
    assert "TdrDelay in the registry" in run.events("started")[0]["message"]
    # The supervisor counts only time in which it ran, so this does not depend on the machine's load.
    waits = re.findall(r"did not answer for ([\d.]+) s", str(run.events("failure")))
    assert any(2 < float(wait) < 4 for wait in waits), waits

    set_value("TdrLevel", 0)
    assert watchdog() == (None, False)


def assert_stops_at_a_checkpoint(run, simulate, event):
    driver = simulate(trace=True)
    supervisor = run.start(driver=driver, checkpoint_every="1h", sync_every="1h")
    supervisor.reaches(lambda: len(driver.trace("launch")) > 100, "some launches")
    event(supervisor)
    supervisor.ends(75)
    status = run.status()
    assert (status["state"], status["restarts"], status["checkpoints"]) == ("stopped", 0, 1)
    assert run.export("counts").any()
    run.assert_finishes_counting(run.start_resume())


def test_ctrl_c_leaves_a_checkpoint(endless, simulate):
    # Wine turns this signal into the console's event.
    assert_stops_at_a_checkpoint(endless, simulate, lambda process: os.killpg(process.pid, signal.SIGINT))


def test_logging_off_leaves_a_checkpoint(endless, simulate, windows):
    # Only a window hears of it, and this driver makes windows without a display.
    windows("reg", "add", r"HKCU\Software\Wine\Drivers", "/f", "/v", "Graphics", "/d", "null")

    def log_off(supervisor):
        # Again and again, since Wine may start its desktop, and so make the window, after the first launches.
        def has_heard():
            windows("wineboot", "--end-session")
            return endless.events("stopped")

        wait_for(has_heard, "the stop")

    assert_stops_at_a_checkpoint(endless, simulate, log_off)


def test_window_of_its_own_stays_open(stint, case):
    run = case("counter")
    with Terminal() as terminal:
        supervisor = stint.start(
            "job.toml", cwd=run.job.folder, stdin=terminal.inside, stderr=terminal.inside
        )
        supervisor.reaches(lambda: "Enter" in terminal.shown(), "the prompt")
        run.assert_right()
        assert supervisor.poll() is None


def test_scheduled_task_waits_for_nobody(stint, case):
    """A task has a console of its own too, but gives a command."""
    run = case("counter")
    with Terminal() as terminal:
        run.run(stdin=terminal.inside, stderr=terminal.inside)
        run.resume(stdin=terminal.inside, stderr=terminal.inside)
        assert "Enter" not in terminal.shown()
    run.assert_right()


def test_dialogs_are_off_before_the_worker_loads(stint, windows):
    environment = trace_calls(windows, "SetErrorMode", "CreateProcessW")
    calls = traced_calls(stint("devices", environment=environment).err)
    (start,) = [call for call in calls if str(call.arguments[0]).endswith("stint-worker.exe")]
    before = [call for call in calls[: calls.index(start)] if call.process == start.process]
    fail_critical_errors, create_default_error_mode = 0x1, 0x0400_0000
    assert before[-1].function == "SetErrorMode" and before[-1].arguments[0] & fail_critical_errors
    assert not start.arguments[5] & create_default_error_mode


def test_supervisor_killed_while_it_starts_a_worker(stint, scratch):
    def workers():
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if b"stint-worker" in (process / "cmdline").read_bytes():
                    found += [process.name] * (bytes(scratch) in (process / "environ").read_bytes())
        return [pid for pid in found if is_alive(pid)]

    def is_stillborn(pid):
        """Wine now and then loses track of a process before that has loaded anything, and it then sleeps for ever."""
        with contextlib.suppress(OSError):
            return time.monotonic() > killed + 10 and "stint-worker" not in Path("/proc", pid, "maps").read_text()

    for _ in range(3):
        supervisor = stint.start("devices")
        # There is no pause here, since Wine takes only some milliseconds over starting a process.
        while not workers() and supervisor.poll() is None:
            pass
        supervisor.kill_now()
        killed = time.monotonic()
        wait_for(lambda: all(map(is_stillborn, workers())), "the worker to end")
        for pid in workers():
            os.kill(int(pid), signal.SIGKILL)


def test_console_gets_its_code_page_back(stint, scratch):
    """Wine's `chcp` shows only the page for input, so a small program asks."""
    source = """#include <stdlib.h>
    #include <windows.h>
    int main(int, char** words) {
      if (!SetConsoleOutputCP(850) || system(words[1]) != 0) return 1;
      return GetConsoleOutputCP() == 850 ? 0 : 2;
    }"""
    compile_for_windows(source, scratch / "ask.exe")
    (scratch / "stint.exe").symlink_to(stint.command[1])
    stint.command = [WINE, "ask.exe"]
    with Terminal() as terminal:
        stint("stint.exe --version", cwd=scratch, stdin=terminal.inside, stderr=terminal.inside)
