"""Stopping a run, and going on with it."""

import os
import shutil
import signal

import numpy as np
import pytest

from cases import Job
from runs import Run


def stopped(run):
    supervisor = run.start()
    run.stop_after_a_step(supervisor)
    return run.status()


def assert_counts(run, steps):
    assert np.unique(run.results()["counts"]).tolist() == [steps]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl_c", "sigterm"])
def test_signal_checkpoints_and_exits_75(endless, simulate, number):
    driver = simulate(trace=True)
    supervisor = endless.start(driver=driver, checkpoint_every="1h")
    supervisor.reaches(lambda: len(driver.trace("launch")) > 100, "some launches")
    # A terminal, and many service managers, signal the worker too.
    os.killpg(supervisor.pid, number)
    supervisor.ends(75)

    status = endless.status()
    assert (status["state"], status["restarts"], status["worker_pids"]) == ("stopped", 0, [])
    assert status["slices"] > 0 and endless.export("counts").any()
    endless.assert_finishes_counting(endless.start_resume())


@pytest.mark.also_on_wine
def test_stop_returns_once_the_run_has_stopped(endless):
    supervisor = endless.start()
    running = endless.advances(supervisor)
    endless.command("stop")
    status = endless.status()
    assert status["state"] == "stopped" and status["steps_done"] >= running["steps_done"]
    supervisor.ends(75)
    assert endless.events()[-1]["event"] == "stopped"
    assert not (endless.folder / "results").exists()


@pytest.mark.also_on_wine
def test_finish_ends_a_job_that_runs_forever(case):
    run = case("counter")
    run.job.edit("job.toml", 'count = "steps"', 'count = "forever"')
    supervisor = run.start(slice="100us")
    assert run.advances(supervisor)["progress"] is None
    run.assert_finishes_counting(supervisor)
    assert run.status()["state"] == "done"


def test_stop_after_is_not_kept_for_the_resume(case, simulate):
    run = case("counter", steps=400)
    run.run(driver=simulate(launch_ms=5), stop_after="300ms", exits=75)
    assert run.status()["state"] == "stopped"
    run.resume(driver=simulate(launch_ms=2))
    run.assert_right()


def test_timing_flags_are_kept_for_the_resume(endless):
    endless.run(checkpoint_every="7s", stop_after="200ms", exits=75)
    endless.resume(checkpoint_every=None, stop_after="200ms", exits=75)
    assert endless.status()["checkpoint_interval_s"] == 7


def test_counts_cover_the_whole_life_of_a_run(endless):
    first, second = stopped(endless), stopped(endless)
    for key in ["steps_done", "progress", "checkpoints", "slices", "elapsed_s", "kernel_s"]:
        assert second[key] > first[key] > 0, key


@pytest.mark.also_on_wine
def test_moved_folder_resumes_without_the_job(case, stint, scratch):
    run = case("grid_stride")
    run.job.edit("job.toml", 'type = "uint"\nshape = ["count"]\nfill = "index"', 'file = "values.npy"')
    np.save(run.job.folder / "values.npy", np.arange(1000003, dtype=np.uint32))
    with (run.job.folder / "job.toml").open("a") as job:
        job.write("[steps]\ncount = 1000000000\n")
    stopped(run)

    moved = Run(stint, Job(scratch), "moved.run")
    run.folder.rename(moved.folder)
    shutil.rmtree(run.job.folder)
    steps = moved.finish(moved.start_resume())
    assert np.array_equal(moved.results()["owners"], run.job.expected["owners"] * np.uint16(steps % 2**16))


@pytest.mark.also_on_wine
def test_more_steps_for_a_finished_run(case):
    run = case("counter", steps=10)
    run.run()
    run.resume(steps=25)
    assert_counts(run, 25)
    run.resume(steps=5, exits=2)
    assert_counts(run, 25)


def test_more_steps_add_records(case):
    short, whole = case("nbody", steps=20), case("nbody")
    short.run()
    short.resume(steps=45)
    whole.run()
    assert short.digests() == whole.digests()


def test_resume_refuses_params(endless):
    stopped(endless)
    endless.resume(set="effort=1", exits=2)


@pytest.mark.also_on_wine
def test_second_supervisor_exits_6(endless):
    supervisor = endless.start()
    endless.advances(supervisor)
    endless.run(exits=6)
    endless.run(fresh=True, exits=6)
    endless.resume(exits=6)
    endless.assert_finishes_counting(supervisor)


def test_stopped_run_has_a_time_left(endless):
    supervisor = endless.start()
    endless.stop_after_a_step(supervisor)
    status = endless.status()
    assert status["time_left_s"] > status["elapsed_s"] and status["steps_per_s"] is None
    assert "time left" in endless.command("status").out
    endless.finish(endless.start_resume())
    assert endless.status()["time_left_s"] is None
