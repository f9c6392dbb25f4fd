"""Drivers that lie, hang or lose their device, and a computer that sleeps."""

import os
import signal

import pytest

from file_layer import layered
from kinds import TILED, prepare_kind
from processes import is_alive
from runs import Run
from simulation import DISCRETE_GPU, QUICK_RESETS
from waiting import wait_for

LIES = ["frozen", "zeros", "stale"]


def notices(run, words):
    return [event for event in run.events("notice") if words in event["message"]]


@pytest.mark.parametrize("place", ["launch", "download"])
@pytest.mark.parametrize("kind", ["plain", "recorded", "tiled", "streamed"])
def test_nothing_from_a_lying_driver_is_kept(stint, new_folder, simulate, kind, place):
    run = Run(stint, prepare_kind(kind, new_folder(kind), rows=101, steps=24 if kind in TILED else 200))
    driver = simulate(**DISCRETE_GPU, faults=3, kinds=LIES, places=place, after_launches="8-20", launch_ms=1)
    run.run(driver=driver, checkpoint_every="5ms", watchdog="none")
    run.assert_right()
    assert sorted(fault["kind"] for fault in driver.journal("fault")) == sorted(LIES)
    assert "reported success" in run.events("failure")[0]["message"]


@pytest.mark.parametrize("slip", ["drop", "flip"])
@pytest.mark.parametrize("kind", ["plain", "tiled"])
def test_recheck_finds_one_slip_and_blames_the_device(stint, new_folder, simulate, kind, slip):
    run = Run(stint, prepare_kind(kind, new_folder(kind)))
    driver = simulate(**DISCRETE_GPU, faults=1, kinds=slip, after_launches=20)
    assert "faulty" in run.run(driver=driver, recheck=100).err
    run.assert_right()
    assert len(driver.journal("fault")) == 1


def test_one_dropped_slice_goes_unnoticed_without_recheck(stint, new_folder, simulate):
    """The limit that docs/contributors/reliability.md states. It also shows that the test above can fail."""
    run = Run(stint, prepare_kind("plain", new_folder("plain")))
    run.run(driver=simulate(faults=1, kinds="drop", after_launches=20))
    assert run.results()["total"] != run.job.expected["total"]


def test_recheck_blames_a_job_that_is_not_deterministic(written, simulate):
    toml = """
        source = "kernels.cl"
        [buffers.seen]
        type = "uint"
        shape = [1]
        [[stage]]
        kernel = "race"
        global = 1
        [steps]
        count = 100
    """
    # The processor's clock differs every time, which no real race can be relied on to do.
    run = written(toml, "kernel void race(global uint* seen) { *seen += __builtin_readcyclecounter(); }")
    message = run.run(exits=2, recheck=100, device="cpu").err
    assert "not deterministic" in message and "faulty" not in message
    assert not run.events("checkpoint")
    run.resume(recheck=0)


def test_slow_work_group_counts_once_a_rerun_agrees(stint, new_folder, simulate):
    run = Run(stint, prepare_kind("plain", new_folder("plain"), rows=1, steps=1))
    driver = simulate(launch_ms=1550, trace=True)
    run.run(driver=driver, watchdog="2s")
    run.assert_right()
    assert len(driver.trace("launch")) >= 2


def test_device_that_goes_away_is_waited_for(endless, simulate, scratch):
    driver = simulate(absent_file=scratch / "unplugged")
    supervisor = endless.start(driver=driver)
    endless.advances(supervisor)
    (scratch / "unplugged").touch()
    supervisor.reaches(lambda: notices(endless, "Waiting for it"), "the wait")
    (scratch / "unplugged").unlink()
    endless.advances(supervisor)

    (scratch / "unplugged").touch()
    supervisor.reaches(lambda: len(notices(endless, "Waiting for it")) == 2, "the second wait")
    endless.command("stop")
    supervisor.ends(75)
    endless.resume(driver=driver, exits=3)
    endless.assert_finishes_counting(endless.start_resume())


def test_missing_runtime_keeps_the_run(endless, scratch):
    supervisor = endless.start()
    endless.advances(supervisor)
    endless.command("stop")
    before = endless.digests(under="checkpoints")
    (scratch / "libOpenCL.so.1").write_bytes(b"")
    assert "OpenCL" in endless.resume(exits=3, environment={"LD_LIBRARY_PATH": str(scratch)}).err
    assert endless.digests(under="checkpoints") == before
    endless.assert_finishes_counting(endless.start_resume())


def test_hangs_while_listing_building_and_releasing(case, simulate):
    """Side by side, since each waits out a deadline."""
    runs = {phase: case("counter") for phase in ("list", "build", "release")}
    drivers = {phase: simulate(hang_in=phase) for phase in runs}
    supervisors = {phase: run.start(driver=drivers[phase]) for phase, run in runs.items()}

    assert "did not answer" in supervisors["list"].ends(3).err
    assert not runs["list"].folder.exists()
    assert "building" in supervisors["build"].ends(0).err
    runs["build"].assert_right()
    supervisors["release"].ends(0)
    runs["release"].assert_right()
    for driver in drivers.values():
        for hang in driver.journal("hang"):
            wait_for(lambda hang=hang: not is_alive(hang["pid"]), "the stuck worker to be killed")


def test_work_across_a_sleep_is_discarded(endless, scratch):
    supervisor = endless.start(**layered(asleep=scratch / "asleep"), watchdog="2s")
    before = endless.advances(supervisor)
    (scratch / "asleep").write_bytes(bytes(3600))
    supervisor.reaches(lambda: notices(endless, "asleep"), "the sleep to be noticed")
    after = endless.advances(supervisor)
    assert after["worker_pids"] != before["worker_pids"] and after["restarts"] == before["restarts"]
    endless.assert_finishes_counting(supervisor)


def test_time_stopped_counts_toward_no_deadline(endless):
    """As with Ctrl-Z, or a batch system that suspends a job."""
    supervisor = endless.start(watchdog="3s")
    before = endless.advances(supervisor)
    for pid in (supervisor.pid, *before["worker_pids"]):
        os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: endless.status()["checkpoint_age_s"] > 5, "the deadline to pass")
    for pid in (supervisor.pid, *before["worker_pids"]):
        os.kill(pid, signal.SIGCONT)
    endless.advances(supervisor)
    # A slice that was stopped halfway may look like an overrun, but never like a hang.
    assert not [event for event in endless.events("failure") if "did not answer" in event["message"]]
    endless.assert_finishes_counting(supervisor)


def test_hundred_spaced_failures(case, simulate):
    run = case("counter", size=1, effort=1, steps=4 * 10**9)
    driver = simulate(faults=100, kinds=QUICK_RESETS, after_launches="10-20", launch_ms=1)
    supervisor = run.start(driver=driver, checkpoint_every="1ms", slice="1ms")
    for count in range(10, 101, 10):
        supervisor.reaches(lambda count=count: len(driver.journal("reset")) >= count, "more resets")
    run.assert_finishes_counting(supervisor)
    assert run.status()["restarts"] >= 100


def test_reset_limit_holds_across_runs_and_resumes(case, simulate):
    first, second = (case("counter", steps=4 * 10**9) for _ in range(2))
    flags = {"reset_limit": "2/3600s"}
    healthy = second.start(**flags)
    second.advances(healthy)

    driver = simulate(faults=5, after_launches=10)
    failing = first.start(driver=driver, **flags)
    for run, supervisor in [(first, failing), (second, healthy)]:
        supervisor.reaches(lambda run=run: notices(run, "reset limit"), "the wait")
        run.command("stop")
        supervisor.ends(75)

    resumed = first.start_resume(driver=driver, reset_limit=None)
    resumed.reaches(lambda: len(notices(first, "reset limit")) == 2, "the wait after the resume")
    first.command("stop")
    assert len(driver.journal("reset")) == 2
    first.assert_finishes_counting(first.start_resume(reset_limit="2/10ms"))


def test_slot_of_a_worker_that_will_not_die_is_never_used_again(endless):
    supervisor = endless.start(**layered(unkillable=1), watchdog="1s")
    endless.advances(supervisor)
    files = [slot.open("r+b", buffering=0) for slot in (endless.folder / "checkpoints").glob("*.ckpt")]
    endless.signal_worker(supervisor, signal.SIGSTOP)
    endless.advances(supervisor)

    lost = {slot.stat().st_ino for slot in (endless.folder / "checkpoints").glob("*.lost")}
    assert lost
    for file in files:
        with file:
            if os.fstat(file.fileno()).st_ino in lost:
                file.write(b"late" * 10000)
    endless.command("verify")
    endless.assert_finishes_counting(supervisor)
