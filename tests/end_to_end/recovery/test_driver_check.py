"""Stint checks itself on a driver that it has not met."""

import json
import shutil

import pytest

from checked_drivers import passes_folder
from host_runs import HostRun, python, said

ADDING = python("counts = zeros(8); build(ADD).add(queue, (8,), None, counts, np.uint32(3)); say(values(counts))")


def stored(stint):
    return passes_folder(stint.environment["XDG_STATE_HOME"])


@pytest.fixture
def unmet(stint):
    shutil.rmtree(stored(stint))


def passes(stint):
    return [json.loads(file.read_text().splitlines()[1]) for file in stored(stint).glob("*")]


def was_checked(driver):
    return any(launch["kernel"] == "stint_tell" for launch in driver.trace("own_launch"))


def test_check_outlasts_a_reset_and_is_made_once(stint, unmet, case, simulate, new_folder):
    run = case("counter", steps=3)
    first = simulate(trace=True, flawed_kernel="stint_digest", flaw="error", flaws=1)
    assert "running stint_digest" in run.run(driver=first).err
    run.assert_right()
    assert was_checked(first) and len(first.journal("reset")) == run.status()["restarts"] == 1

    (passed,) = passes(stint)
    listed = [[each[key] for key in ("platform", "name", "driver")] for each in stint("devices", json=True).json()]
    assert [passed["platform"], passed["device"], passed["driver"]] in listed
    assert f"stint {passed['stint']}" == stint("--version").out.strip()

    second = simulate(trace=True)
    run.run(driver=second, fresh=True)
    assert second.trace("launch") and not was_checked(second)

    # A file that a power cut has emptied is no pass.
    for file in stored(stint).glob("*"):
        file.write_text("")
    third = simulate(trace=True)
    assert said(HostRun(stint, new_folder("program")).run(*ADDING, driver=third)) == [[3]]
    assert was_checked(third) and passes(stint)


def test_failure_is_told_as_stints_to_jobs_and_programs(stint, unmet, case, simulate, new_folder):
    device = stint("devices", json=True).json()[0]
    version = stint("--version").out.split()[1]
    run, program = case("counter", steps=3), HostRun(stint, new_folder("program"))
    miscompiling = simulate(trace=True, flawed_kernel="stint_note", flaw="twice")
    crashing = simulate(trace=True, flawed_kernel="stint_tell", flaw="abort")
    for ended, step in [
        (run.run(driver=miscompiling, device=0, exits=70), "running stint_note"),
        (program.run(*ADDING, driver=crashing, exits=125), "cutting a launch in 1 dimension"),
    ]:
        for words in "bug in Stint", f"step:   {step}", device["name"], device["driver"], f"Stint:  {version}":
            assert words in ended.err
        assert "Check the device" not in ended.err and "outside a buffer" not in ended.err
    for driver in miscompiling, crashing:
        assert len(driver.journal("flaw")) == 2 and not driver.trace("launch")

    # The failure is not held against the driver.
    assert not passes(stint)
    run.run()
    run.assert_right()


@pytest.mark.parametrize(
    "kernel, flaw, words",
    [
        ("stint_digest", "twice", "running stint_digest"),
        ("stint_transpose", "skip", "running stint_transpose"),
        ("stint_tell", "twice", "the number of runs was 2 for work-item 0"),
        ("stint_tell", "offsets", "cutting a launch"),
    ],
)
def test_devices_check_finds_a_wrong_answer_and_drops_the_pass(stint, simulate, kernel, flaw, words):
    assert passes(stint)
    driver = simulate(flawed_kernel=kernel, flaw=flaw)
    for device in stint("devices", check=True, json=True, environment=driver.environment, exits=1).json():
        assert device["check_ok"] is False and words in device["check_message"]
    assert not passes(stint)


@pytest.mark.also_on_wine
def test_devices_check_passes(stint):
    for device in stint("devices", check=True, json=True).json():
        assert device["check_ok"] is True and device["check_message"] is None
    assert "check_ok" not in stint("devices", json=True).json()[0]
