"""A finished run that has lost its last checkpoint shows its results, and goes on from the step that it had reached."""

import numpy as np
import pytest

from changed_runs import JOB, KERNELS, mixed
from file_layer import layered
from power_cuts import History, slot_header, write_out

LARGE = 2**22  # A smaller job waits for its last checkpoint to be flushed.
SCRATCH = '[buffers.scratch]\ntype = "uint"\nshape = [4]\naccess = "write"\nsave = false\n[[stage]]'


def tear(slot):
    with slot.open("r+b") as contents:
        contents.seek(slot_header(slot.read_bytes())["snapshot"]["layout"]["payloads"][0]["offset"])
        contents.write(bytes(64))


def after_power_cut(run, new_folder, **flags):
    """Runs the job to its end, and returns the run that a power cut just then is sure to leave."""
    disk, log = run.job.folder / "disk", new_folder("history")
    disk.mkdir()
    log.mkdir()
    run.beside("disk/job.run").run(checkpoint_every="1h", **layered(watched=disk.resolve(), history=log), **flags)
    history = History(log)
    write_out(history.safe(len(history.moments) - 1), run.job.folder / "after")
    return run.beside("after/job.run")


def finished_in_two_parts(run):
    """Leaves flushed checkpoints at steps 2 and 4."""
    run.run(set="steps=2", checkpoint_every="1h")
    run.resume(steps=4, checkpoint_every="1h")
    return run


@pytest.mark.parametrize("size, kept_step", [(64, 4), (LARGE, 0)], ids=["small", "large"])
def test_power_cut_at_the_exit(written, new_folder, size, kept_step):
    run = after_power_cut(written(JOB, KERNELS), new_folder, set=["steps=4", f"size={size}"])
    assert slot_header(run.newest_slot().read_bytes())["snapshot"]["cursor"]["step"] == kept_step
    start = np.ones(size, np.uint32)
    assert np.array_equal(run.results()["state"], mixed(run, 4, state=start))
    assert np.array_equal(run.export("state"), run.results()["state"])
    assert {"state": "done", "steps_done": 4, "progress": 1}.items() <= run.status().items()

    run.run(set=["steps=6", f"size={size}", "gain=1"], amend=True)
    assert [change["step"] for change in run.inspect()["changes"]] == [4]
    assert np.array_equal(run.results()["state"], mixed(run, 6, state=start))


@pytest.mark.parametrize("lose", [tear, lambda slot: slot.unlink()], ids=["torn", "deleted"])
def test_changes_come_after_the_results(written, lose):
    run = finished_in_two_parts(written(JOB, KERNELS))
    lose(run.newest_slot())
    assert "done again" not in run.resume(steps=4).err
    assert "has begun 4 steps" in run.run(set="steps=3", amend=True, exits=2).err
    assert "up to 4 steps is done again" in run.run(set=["steps=7", "gain=1"], amend=True).err
    assert [change["step"] for change in run.inspect()["changes"]] == [4]
    assert np.array_equal(run.results()["state"], mixed(run, 7))


def test_readers_are_given_the_results_and_no_earlier_step(written):
    run = finished_in_two_parts(written(JOB.replace("[[stage]]", SCRATCH), KERNELS))
    tear(run.newest_slot())
    assert run.inspect()["steps_done"] == 4
    assert np.array_equal(run.export("state"), mixed(run, 4))
    assert run.export("weights").tolist() == [1, 2, 3, 4]
    assert "last checkpoint is lost" in run.command("export", "scratch", "scratch.npy", exits=5).err

    with (run.folder / "results/state.npy").open("r+b") as result:
        result.seek(4096)
        result.write(b"????")
    assert "fails its checksum" in run.command("export", "state", "state.npy", exits=5).err


def test_results_are_read_when_no_checkpoint_is_left(written):
    run = finished_in_two_parts(written(JOB, KERNELS))
    run.command("clean")
    run.newest_slot().unlink()
    assert run.status()["steps_done"] == 4
    assert np.array_equal(run.export("state"), mixed(run, 4))


def test_a_change_with_no_step_after_it_is_not_lost(written):
    run = written(JOB, KERNELS)
    supervisor = run.start()
    run.stop_after_a_step(supervisor)
    np.save(run.job.folder / "sevens.npy", np.full(64, 7))
    run.command("import", "state", "sevens.npy")
    run.command("stop", finish=True)
    ended = run.results()["state"]
    assert np.array_equal(ended, mixed(run, run.status()["steps_done"]))
    run.newest_slot().unlink()
    assert np.array_equal(run.export("state"), ended)

    run.resume(steps=10**12, stop_after="1us", checkpoint_every="1h", exits=75)
    run.command("stop", finish=True)
    assert np.array_equal(run.results()["state"], mixed(run, run.status()["steps_done"]))


@pytest.mark.parametrize("has_change", [False, True], ids=["plain", "changed"])
def test_finish_waits_for_the_lost_work(written, has_change):
    """No checkpoint is due for an hour, and the steps would take longer."""
    run = written(JOB, KERNELS)
    run.run(set="steps=2", checkpoint_every="1h")
    run.resume(steps=3000, checkpoint_every="1h")
    tear(run.newest_slot())
    run.resume(steps=10**12, stop_after="1us", checkpoint_every="1h", exits=75)
    note = "up to 3,000 steps is done again"
    assert note in run.status()["note"]
    assert note in run.command("export", "state", "state.npy").err
    assert not has_change or note in run.command("set", "gain=1").err
    run.command("stop", finish=True)
    steps = run.status()["steps_done"]
    assert steps >= 3000
    assert np.array_equal(run.results()["state"], mixed(run, steps))
