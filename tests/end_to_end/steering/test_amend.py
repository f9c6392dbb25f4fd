"""`run --amend` goes on from a run's state with an edited job."""

import numpy as np
import pytest

from changed_runs import JOB, KERNELS, mix, mixed, takes_effect

FLIP = "kernel void flip(global uint* state) { state[get_global_id(0)] ^= 0x5555; }"


@pytest.fixture
def run(written):
    return written(JOB, KERNELS)


def test_old_job_finishes_its_step_and_the_edited_one_goes_on(run, simulate):
    run.job.edit("job.toml", '"state.size"', '"state.size"\nrepeat = 40')
    supervisor = run.start(driver=simulate(launch_ms=1000))
    supervisor.reaches(lambda: run.events("checkpoint"), "a checkpoint")
    supervisor.kill_now()
    assert run.inspect()["cursor"]["stage"] == 1
    run.command("set", "gain=6", "bias=9")

    run.job.edit("kernels.cl", "* 3 +", "* FACTOR +")
    run.job.edit("kernels.cl", "kernel void stir", FLIP + "\nkernel void stir")
    run.job.edit("job.toml", "[params]", 'options = "-DFACTOR=7"\n[params]')
    run.job.edit("job.toml", "bias = 4", "bias = 8")
    run.job.edit("job.toml", "repeat = 40", '[[stage]]\nkernel = "flip"\nglobal = "size"')
    assert "--amend" in run.run(exits=2).err

    # The amendment is on the disk before the old job has finished its step.
    said = run.run(amend=True, stop_after="1us", exits=75).err
    for line in ["source kernels.cl has other contents", "stage 2.kernel is new", "gain=6 from `set` still holds"]:
        assert line in said
    assert "bias=9 from `set` no longer holds" in said
    slow = simulate(launch_ms=5)
    supervisor = run.start(driver=slow, amend=True)
    assert [change["step"] for change in takes_effect(run, supervisor)] == [1, 1]
    supervisor.kill_now()

    supervisor = run.start_resume(driver=slow)
    run.command("set", "gain=2")
    takes_effect(run, supervisor)
    steps = run.finish(supervisor)
    assert "Edited since" not in supervisor.err

    def step(state, amended=False, **values):
        if amended:
            return mix(state, factor=7, **values) ^ np.uint32(0x5555)
        for _ in range(40):
            state = mix(state, **values)
        return state

    assert run.inspect()["changes"][1]["params"].items() >= {"gain": 6, "twice": 12, "bias": 8}.items()
    assert np.array_equal(run.results()["state"], mixed(run, steps, step))
    assert "Change 2 (amend), from step 1:" in run.run().err
    run.command("verify")
    (run.folder / "changes/2/job/kernels.cl").write_text("rot")
    run.command("verify", exits=1)

    # The job that the run began with is no longer its job.
    (run.job.folder / "job.toml").write_text((run.folder / "job/job.toml").read_text())
    (run.job.folder / "kernels.cl").write_text(KERNELS)
    assert "holds a different job" in run.run(exits=2).err


def test_finished_run_goes_on_with_more_steps_and_other_data(run):
    run.run(set="steps=4")
    assert "is finished" in run.run(set=["steps=4", "gain=1"], amend=True, exits=2).err
    assert "has begun 4 steps" in run.run(set="steps=3", amend=True, exits=2).err

    np.save(run.job.folder / "weights.npy", [7, 7, 1, 0])
    flags = {"set": ["steps=10", "gain=1", "seed=99"], "input": "weights=weights.npy"}
    run.run(amend=True, **flags)
    assert np.array_equal(run.results()["state"], mixed(run, 10))
    (change,) = run.inspect()["changes"]
    assert (change["step"], list(change["files"])) == (4, ["weights"])
    assert "another number of steps" not in run.run(amend=True, **flags).err
    assert len(run.inspect()["changes"]) == 1

    run.resume(steps=12)
    assert np.array_equal(run.results()["state"], mixed(run, 12))
    assert "12 steps in place of 10" in run.run(**flags).err


def test_refusals_give_the_reason_and_touch_nothing(run):
    assert "no run of a job to amend" in run.run(amend=True, exits=2).err
    run.job.edit("job.toml", '"2 * gain"', '"steps"')
    job = (run.job.folder / "job.toml").read_text()
    run.run(stop_after="1us", exits=75)
    before = run.digests("")
    for old, new, reason in [
        ("size = 64", "size = 32", "'state' was uint [64], writable, saved, and is now uint [32]"),
        ("[[stage]]", '[buffers.more]\ntype = "int"\nshape = [1]\n[[stage]]', "'more' is new"),
        ("[buffers.weights]", '[buffers.weights]\naccess = "write"', "read-only"),
        ("1000000000", "2000000000", "kernel 'stir' was given the old count"),
        ('kernel = "stir"', 'kernel = "stirer"', "no kernel 'stirer'"),
    ]:
        (run.job.folder / "job.toml").write_text(job.replace(old, new))
        assert reason in run.run(amend=True, exits=2).err
    run.run(amend=True, fresh=True, exits=2)
    assert run.digests("") == before


def test_a_flag_counts_as_an_edit_although_the_job_has_that_value(run):
    run.job.edit("job.toml", 'values = [1, 2, 3, "bias"]', 'file = "weights.npy"')
    run.job.edit("job.toml", "1000000000", "3")
    for name, values in ("weights.npy", [1, 2, 3, 4]), ("other.npy", [9, 9, 9, 9]):
        np.save(run.job.folder / name, np.uint32(values))
    run.run(stop_after="1us", exits=75)
    run.command("set", "gain=6")
    run.command("import", "weights", "other.npy")
    run.run(amend=True, set="gain=5", input="weights=weights.npy")
    state = np.ones(64, np.uint32)
    for _ in range(3):
        state = mix(state, None, gain=5, twice=10, bias=4)
    assert np.array_equal(run.results()["state"], state)


def test_set_outlasts_an_edit_of_what_its_param_was_defined_by(run):
    run.run(stop_after="1us", exits=75)
    run.command("set", "twice=100")
    for old, new, twice, verdict in [
        ("gain = 5", "gain = 2", 100, "still holds"),
        ("gain = 2", "gain = 3", 100, "still holds"),
        ('"2 * gain"', '"4 * gain"', 12, "no longer holds"),
    ]:
        run.job.edit("job.toml", old, new)
        assert f"twice=100 from `set` {verdict}" in run.run(amend=True, stop_after="1us", exits=75).err
        assert run.inspect()["changes"][-1]["params"]["twice"] == twice
