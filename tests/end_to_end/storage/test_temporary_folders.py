"""Stint leaves nothing among the temporary files."""

import os
import signal
from pathlib import Path

from waiting import wait_for


def test_a_killed_job_leaves_no_folder(stint, case, simulate, scratch):
    temporary = scratch / "temporary $(files)"
    temporary.mkdir()
    stint.environment["TMPDIR"] = str(temporary)
    stuck = simulate(hang_in="build")
    killed = case("counter").start(driver=stuck)
    killed.reaches(lambda: stuck.journal("hang"), "the build")
    assert list(temporary.glob("stint-*/**/*.cl"))
    os.killpg(killed.pid, signal.SIGKILL)
    wait_for(lambda: not list(temporary.glob("stint-*")), "an empty folder")


def test_next_command_removes_what_a_power_cut_left_and_spares_a_living_one(stint, case, endless, simulate, scratch):
    temporary = scratch / "temporary"
    temporary.mkdir()
    stint.environment["TMPDIR"] = str(temporary)
    living = endless.start()
    endless.advances(living)
    (temporary / "stint-0123456789abcdef").mkdir()  # Stint has not made this one.
    others = set(temporary.glob("stint-*"))
    assert len(others) == 2

    stuck = simulate(hang_in="build")
    killed = case("counter").start(driver=stuck)
    killed.reaches(lambda: stuck.journal("hang"), "the build")
    # A power cut takes the sweeper too.
    for children in Path(f"/proc/{killed.pid}/task").glob("*/children"):
        for child in children.read_text().split():
            if b"sweeper" in Path(f"/proc/{child}/cmdline").read_bytes().split(b"\0"):
                os.kill(int(child), signal.SIGKILL)
    killed.kill_now()
    assert list(temporary.glob("stint-*/**/*.cl"))

    stint("devices")
    assert set(temporary.glob("stint-*")) == others
    endless.assert_finishes_counting(living)
    assert len(list(temporary.glob("stint-*"))) == 1 and not list((scratch / "state/stint/temporary").iterdir())
