"""A reset, crash, hang or kill costs some work and changes no byte."""

import signal

import pytest

from processes import is_alive
from programs import DEVICE, Stint
from runs import Run
from simulation import DISCRETE_GPU, QUICK_RESETS
from waiting import wait_for


def assert_survives_resets(run, driver, resets, **flags):
    run.run(driver=driver, **flags)
    run.assert_right()
    assert len(driver.journal("reset")) == resets
    status = run.status()
    assert status["restarts"] >= resets and status["last_failure"]
    assert len(run.events("failure")) >= resets


@pytest.mark.parametrize("kind", QUICK_RESETS)
@pytest.mark.parametrize("place", ["launch", "download"])
def test_reset(case, simulate, kind, place):
    driver = simulate(**DISCRETE_GPU, faults=2, kinds=kind, places=place, after_launches="10-40", launch_ms=1)
    assert_survives_resets(case("counter", steps=300), driver, 2)


def test_reset_in_an_upload(case, simulate):
    driver = simulate(**DISCRETE_GPU, faults=6, kinds=QUICK_RESETS, places="upload", after_launches=0)
    assert_survives_resets(case("atomics"), driver, 6)


@pytest.mark.also_on_wine
@pytest.mark.parametrize("kind", ["hang", "stall"])
def test_reset_that_hangs(case, simulate, kind):
    driver = simulate(**DISCRETE_GPU, faults=1, kinds=kind, after_launches=100)
    assert_survives_resets(case("counter", steps=200), driver, 1, watchdog="1s")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_lost_worker(endless, number):
    supervisor = endless.start(watchdog="1s")
    endless.advances(supervisor)
    endless.signal_worker(supervisor, number)
    endless.assert_finishes_counting(supervisor)


@pytest.mark.also_on_wine
def test_killed_supervisor(endless, simulate):
    driver = simulate(trace=True)
    supervisor = endless.start(driver=driver)
    before = endless.advances(supervisor)
    supervisor.kill_now()
    worker = driver.trace("launch")[-1]["pid"]
    wait_for(lambda: not is_alive(worker), "the worker to die with its supervisor")

    after = endless.status()
    assert (after["state"], after["worker_pids"]) == ("interrupted", [])
    assert after["steps_done"] >= before["steps_done"]
    endless.assert_finishes_counting(endless.start())


def test_slow_lazy_compile_is_not_a_hang(case, simulate):
    run, driver = case("counter", size=1), simulate(compile_ms=1500, trace=True)
    run.run(driver=driver, watchdog="1s")
    run.assert_right()
    assert driver.trace("compile") and run.status()["restarts"] == 0


def test_waits_for_a_device_that_is_absent_after_a_reset(case, simulate):
    driver = simulate(faults=1, after_launches=20, absent_ms=1500)
    assert_survives_resets(case("counter"), driver, 1)


def test_cost_that_jumps_along_the_range(case, simulate):
    cheap_items, dear_item_ms, watchdog_ms = 8_000_000, 0.04, 600
    run = case("cost_jump", cheap_items=cheap_items, dear_items=40_000, rounds=1)
    driver = simulate(
        **DISCRETE_GPU, watchdog_ms=watchdog_ms, dear_from=cheap_items, dear_item_ms=dear_item_ms, trace=True
    )
    run.run(driver=driver, watchdog=f"{watchdog_ms}ms")
    run.assert_right()

    # A busy machine can make any launch late, so this counts the workers whose launch was too large in itself.
    def cost_ms(launch):
        first, items = launch["offset"][0], launch["global"][0]
        return dear_item_ms * (first + items - max(first, cheap_items))

    assert len({launch["pid"] for launch in driver.trace("launch") if cost_ms(launch) > 0.75 * watchdog_ms}) <= 2


def test_collatz_with_killed_workers(case, simulate):
    run = case("collatz", limit=10**10 if DEVICE else 10**6)
    # The CPU's short search is stretched, so that there is time for the kills.
    supervisor = run.start() if DEVICE else run.start(driver=simulate(slowdown=60))
    for _ in range(3):
        seen = len(run.events("checkpoint"))
        supervisor.reaches(lambda seen=seen: len(run.events("checkpoint")) > seen, "a checkpoint")
        run.signal_worker(supervisor)
    supervisor.ends(0)
    run.assert_right()
    assert run.status()["restarts"] >= 3


def test_photograph_through_50_resets_and_10_kills(case, simulate):
    size = {"width": 7 * 512, "height": 7 * 512}
    shaken = case("heat_photograph", **size, steps=0)
    # Enough steps for any device. The run is finished once it has had all its faults.
    shaken.job.flags["set"] = [text.replace("steps=0", f"steps={10**9}") for text in shaken.job.flags["set"]]
    driver = simulate(**DISCRETE_GPU, faults=50, kinds=QUICK_RESETS, after_ms="0-500")
    for kill in range(1, 11):
        supervisor = shaken.start(driver=driver)
        supervisor.reaches(lambda kill=kill: len(driver.journal("reset")) >= 5 * kill - 2, "more resets")
        supervisor.kill_now()
    supervisor = shaken.start_resume(driver=driver)
    supervisor.reaches(lambda: len(driver.journal("reset")) == 50, "the last reset")

    plain = case("heat_photograph", **size, steps=shaken.finish(supervisor))
    plain.run(checkpoint_every=None)
    plain.assert_right()
    assert shaken.digests() == plain.digests()


def test_begun_on_a_gpu_and_finished_on_a_cpu(endless, simulate, stint):
    processors = [device for device in stint("devices", json=True).json() if device["type"].lower() == "cpu"]
    if not processors:
        pytest.skip("needs a CPU device")
    supervisor = endless.start(driver=simulate(**DISCRETE_GPU))
    endless.stop_after_a_step(supervisor)
    endless.assert_finishes_counting(endless.start_resume(device=processors[0]["number"]))
    assert processors[0]["name"] in endless.inspect()["device"]


@pytest.mark.wine
def test_stopped_on_linux_and_finished_on_windows(endless, simulate, scratch, request):
    supervisor = endless.start()
    endless.stop_after_a_step(supervisor)

    windows = Run(Stint(scratch, wine=True), endless.job)
    request.addfinalizer(windows.stint.close)
    driver = simulate(**DISCRETE_GPU, faults=6, kinds=QUICK_RESETS, after_ms="20-200")
    supervisor = windows.start_resume(driver=driver)
    supervisor.reaches(lambda: len(driver.journal("reset")) == 6, "the last reset")
    windows.assert_finishes_counting(supervisor)
