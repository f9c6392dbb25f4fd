"""`set` and `import`: each takes effect exactly once, at the step that is recorded."""

import runpy
import shutil
import subprocess

import numpy as np
import pytest

from cases import CASES, EXAMPLES, Job
from make_fixtures import job_of
from processes import json_lines
from programs import DEVICE, ROOT
from runs import Run
from changed_runs import JOB, KERNELS, mix, mixed, replay, takes_effect

INK = runpy.run_path(str(CASES / "ink/expected.py"))


@pytest.fixture
def slow(simulate):
    """Few steps are done, so the replay is short."""
    return simulate(launch_ms=5, trace=True)


@pytest.fixture
def ink(stint, new_folder):
    folder = shutil.copytree(EXAMPLES / "ink", new_folder("ink"))
    return Run(stint, Job(folder, flags={"set": ["width=24", "height=16", "fade=0"]}))


@pytest.fixture
def run(written):
    return written(JOB, KERNELS)


def replayed_ink(run, steps):
    return replay(run, INK["start"](24, 16) | {"fade": 0}, "ink", INK["step"], steps)


def save(run, name, array):
    np.save(run.job.folder / name, array)
    return name


def stopped(run, driver, **flags):
    supervisor = run.start(driver=driver, **flags)
    run.stop_after_a_step(supervisor)


def test_endless_example_is_steered_while_export_follows(ink, slow):
    supervisor = ink.start(driver=slow)
    worker = ink.advances(supervisor)["worker_pids"]
    builds = len(slow.trace("build"))
    follower = ink.stint.start("export", ink.name, "ink", "seen.npy", follow=True, json=True, cwd=ink.job.folder)

    (ink.job.folder / "springs.csv").write_text("x,y\n5,5\n50,90\n90,20\n")
    plate = np.random.default_rng(1).integers(0, 10**6, (16, 24))
    for words in [
        ["set", "wind=60", "flow=777"],
        ["import", "springs", "springs.csv"],
        ["import", "ink", save(ink, "plate.npy", plate)],
        ["set", "fade=9"],
    ]:
        ink.command(*words)
        place = takes_effect(ink, supervisor)[-1]["step"]
        follower.reaches(
            lambda place=place: any(line["steps_done"] > place for line in json_lines(follower.out)), "an export"
        )
        assert np.array_equal(*exported_and_replayed(ink))

    status = ink.status()
    assert (status["worker_pids"], status["restarts"]) == (worker, 0)
    assert len(slow.trace("build")) == builds
    steps = ink.finish(supervisor)
    follower.ends(0)
    right = replayed_ink(ink, steps)
    assert ink.results()["ink"].tobytes() == np.load(ink.job.folder / "seen.npy").tobytes() == right.tobytes()
    assert ink.export("springs").tolist() == [[5, 5], [50, 90], [90, 20]]
    changes = ink.inspect()["changes"]
    assert changes[0]["params"] == {"wind": 60, "flow": 777}
    assert np.array_equal(np.load(ink.folder / changes[2]["files"]["ink"]), plate)

    # Nothing that reports the results may leave the changes out.
    line = f"Change 1 (set), from step {changes[0]['step']}:"
    assert line in supervisor.err and line in ink.command("inspect").out and line in ink.run().err
    assert "4 changes" in ink.status()["note"]
    ink.command("verify")
    assert "is finished" in ink.command("set", "wind=1", exits=2).err


def exported_and_replayed(run):
    steps = run.command("export", "ink", "now.npy", json=True).json()["steps_done"]
    return np.load(run.job.folder / "now.npy"), replayed_ink(run, steps)


@pytest.mark.parametrize("victim", ["worker", "supervisor"])
def test_kills_around_each_change(ink, slow, victim):
    supervisor = ink.start(driver=slow)
    ink.advances(supervisor)
    random = np.random.default_rng(2)

    def kill():
        nonlocal supervisor
        if victim == "worker":
            return ink.signal_worker(supervisor)
        supervisor.kill_now()
        supervisor = ink.start_resume(driver=slow)

    def has_place():
        return ink.inspect()["changes"][-1]["step"] is not None

    changes = [
        ["import", "ink", save(ink, "plate.npy", random.integers(0, 10**6, (16, 24)))],
        ["set", "wind=33"],
        ["import", "springs", save(ink, "springs.npy", random.integers(0, 100, (3, 2)))],
    ]
    for words in changes:
        kill()
        ink.command(*words)
        kill()
        supervisor.reaches(has_place, "the change")
        kill()
        takes_effect(ink, supervisor)
    steps = ink.finish(supervisor)
    assert [change["command"] for change in ink.inspect()["changes"]] == [words[0] for words in changes]
    assert ink.results()["ink"].tobytes() == replayed_ink(ink, steps).tobytes()


@pytest.mark.also_on_wine
def test_changes_to_a_stopped_run_wait_for_its_next_step(run):
    run.run(stop_after="1us", exits=75)
    run.command("set", "gain=7")
    run.command("import", "state", save(run, "state.npy", np.arange(64)))
    (run.job.folder / "state.npy").unlink()
    answer = run.command("set", "bias=gain * 100", json=True).json()
    assert (answer["number"], answer["step"], answer["params"]) == (3, None, {"bias": 700})
    run.job.edit("job.toml", "1000000000", "9")
    run.run(amend=True)
    assert [change["step"] for change in run.inspect()["changes"]] == [0, 0, 0, 0]
    assert run.inspect()["changes"][0]["params"] == {"gain": 7, "twice": 14}
    assert np.array_equal(run.results()["state"], mixed(run, 9))

    run.run(fresh=True)
    assert run.inspect()["changes"] == [] and not (run.folder / "changes").exists()
    assert np.array_equal(run.results()["state"], mixed(run, 9))


def test_commands_at_once_all_count(run):
    run.run(stop_after="1us", exits=75)
    commands = [run.stint.start("set", run.folder, f"gain={gain}") for gain in range(10, 16)]
    for command in commands:
        command.ends(0)
    assert sorted(change["params"]["gain"] for change in run.inspect()["changes"]) == list(range(10, 16))


def test_fallback_to_an_older_checkpoint_meets_each_change_at_its_step(run, slow, scratch):
    stopped(run, slow)
    old = shutil.copytree(run.folder / "checkpoints", scratch / "old")
    supervisor = run.start_resume(driver=slow)
    run.advances(supervisor)
    for words in [["import", "state", save(run, "state.npy", np.arange(64))], ["set", "gain=9", "bias=0"]]:
        run.command(*words)
        places = [change["step"] for change in takes_effect(run, supervisor)]
    run.command("stop")
    supervisor.ends(75)

    # Only a checkpoint from before both changes is still sound.
    for slot in (run.folder / "checkpoints").iterdir():
        slot.write_bytes(b"rot" + slot.read_bytes()[3:])
    for number, slot in enumerate(old.iterdir(), 10):
        shutil.copy(slot, run.folder / f"checkpoints/{number}.ckpt")
    assert run.inspect()["steps_done"] < places[0]
    supervisor = run.start_resume(driver=slow, recheck=100)
    assert [change["step"] for change in takes_effect(run, supervisor)] == places
    run.command("import", "weights", save(run, "weights.npy", [9, 8, 7, 6]))
    takes_effect(run, supervisor)
    steps = run.finish(supervisor)
    assert "the newest that is sound" in supervisor.err and run.status()["restarts"] == 0
    assert np.array_equal(run.results()["state"], mixed(run, steps))


def test_lost_or_damaged_changes_are_errors(run, slow):
    run.run(stop_after="1us", exits=75)
    run.command("import", "weights", save(run, "weights.npy", [9, 8, 7, 6]))
    stopped(run, slow)
    # The first release must refuse such a checkpoint.
    assert (run.job.folder / run.inspect()["file"]).read_bytes()[8] == 2

    copy = run.folder / run.inspect()["changes"][0]["files"]["weights"]
    copy.write_bytes(copy.read_bytes()[:-1] + b"!")
    assert copy.name in run.command("verify", exits=1).out
    assert "--input weights=FILE" in run.resume(exits=5).err
    run.resume(input="weights=weights.npy", stop_after="1us", exits=75)
    run.command("verify")

    shutil.rmtree(run.folder / "changes")
    assert "1.stint is missing" in run.command("verify", exits=1).out
    for refused in [run.resume(exits=5), run.run(exits=5), run.command("inspect", exits=5)]:
        assert "1.stint is missing" in refused.err


def test_refusals_give_the_reason_and_touch_nothing(run):
    run.job.edit("job.toml", "[params]", 'options = "-DUNUSED={flag}"\n[params]\nflag = 0\ngroup = 8\nidle = 0')
    run.job.edit("job.toml", '"state.size"', '"state.size"\nlocal = "group"')
    run.run(stop_after="1us", exits=75)
    (run.job.folder / "bad.csv").write_text("1\n2\n-3\n4\n")
    before = run.digests("")
    for words, reason in [
        (["set", "size=32"], "the shape of 'state' depends on it"),
        (["set", "gain=1", "steps=5"], "the count of steps depends on it"),
        (["set", "flag=1"], "a build option depends on it"),
        (["set", "group=4"], "the work-group size of kernel 'stir' depends on it"),
        (["set", "gain=step.index"], "belongs in a host program, which `stint exec` runs"),
        (["set", "seed=2"], "stint import DIR state FILE"),
        (["set", "idle=2"], "would change nothing"),
        (["set", "gain=-1"], "cannot hold -1"),
        (["set", "gain=3000000000"], "'twice' has type uint"),
        (["set", "bias=0.5"], "cannot hold 0.5"),
        (["set", "gain=twice"], "in terms of itself"),
        (["set", "gian=1"], "gain"),
        (["set", "gain"], "NAME=VALUE"),
        (["set", "gain=1", "gain=2"], "given twice"),
        (["set", "state=1"], "is a buffer"),
        (["import", "stat", "bad.csv"], "state"),
        (["import", "weights", "bad.csv"], "bad.csv"),
        (["import", "weights", "none.npy"], "none.npy"),
        (["import", "weights", save(run, "five.npy", np.arange(5))], "keeps its size"),
    ]:
        assert reason in run.command(*words, exits=2).err, words
    assert run.digests("") == before


def test_stage_that_is_switched_on_is_checked_then(written):
    run = written(
        JOB.replace("[params]", "[params]\nwide = 0\nstale = 0\nflip = 0").replace("1000000000", "3")
        + """
        [[stage]]
        kernel = "read_wide"
        global = 1
        when = "wide"
        [[stage]]
        kernel = "read_value"
        global = 1
        repeat = "stale"
        [[stage]]
        kernel = "invert"
        global = "size"
        when = "weights[flip] == 2"
        """,
        KERNELS
        + """
        typedef struct { uint all[64]; } State;
        kernel void read_wide(global const uint8* weights) {}
        kernel void read_value(State state) {}
        kernel void invert(global uint* state) { state[get_global_id(0)] ^= 0xFFFFFFFF; }
        """,
    )
    run.run(stop_after="1us", exits=75)
    assert "read_wide" in run.command("set", "wide=1", exits=2).err
    assert "is passed by value" in run.command("set", "stale=1", exits=2).err
    assert "numbered from 0 to 3" in run.command("set", "flip=4", exits=2).err
    run.command("set", "flip=1")
    run.resume()
    assert np.array_equal(run.results()["state"], mixed(run, 3, lambda **values: ~mix(**values)))


@pytest.mark.parametrize("first_step", [0, 1])
def test_change_that_makes_a_step_fail_can_be_corrected(written, simulate, first_step):
    """The second stage fails on a negative range. Its step has been checkpointed by then."""
    run = written(
        """
        source = "kernels.cl"
        buffers.counts = { type = "uint", shape = [2] }
        buffers.extent = { type = "int", values = [1] }
        stage = [{ kernel = "count", global = 2, repeat = 20 }, { kernel = "count", global = "extent[0]" }]
        steps = { count = 4 }
        """,
        "kernel void count(global uint* counts) { ++counts[get_global_id(0)]; }",
    )
    slowly = {"driver": simulate(launch_ms=50), "checkpoint_every": "1ms", "slice": "1ms"}
    run.run(stop_after="1us", exits=75)
    if first_step > 0:
        supervisor = run.start(**slowly)
        supervisor.reaches(lambda: run.events("checkpoint"), "a checkpoint")
        supervisor.kill_now()
    (run.job.folder / "extent.csv").write_text("-1\n")
    run.command("import", "extent", "extent.csv")
    run.resume(exits=2, **slowly)
    assert run.inspect()["cursor"]["stage"] > 0
    (run.job.folder / "extent.csv").write_text("2\n")
    run.command("import", "extent", "extent.csv")
    assert "Going back" in run.resume().err
    failed, corrected = (change["step"] for change in run.inspect()["changes"])
    assert failed == corrected >= first_step
    assert run.results()["counts"].tolist() == [84, 84 - corrected]


def test_import_refuses_data_in_another_layout(written):
    run = written(
        """
        source = "kernels.cl"
        buffers.grid = { type = "uint", shape = [2, 3] }
        buffers.waves = { file = "waves.npy" }
        stage = [{ kernel = "use", global = 1 }]
        steps = { count = 2 }
        """,
        "kernel void use(global uint* grid, global float2* waves) {}",
    )
    np.save(run.job.folder / "waves.npy", np.zeros(3, np.complex64))
    run.run(stop_after="1us", exits=75)
    assert "Transpose" in run.command("import", "grid", save(run, "grid.npy", np.zeros((3, 2))), exits=2).err
    assert "complex" in run.command("import", "waves", save(run, "real.npy", np.zeros(6)), exits=2).err
    run.command("import", "grid", save(run, "grid.npy", range(6)))
    run.resume()
    assert run.results()["grid"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_param_that_is_set_to_the_count_keeps_it_from_being_raised(run):
    run.run(stop_after="1us", exits=75)
    run.command("set", "gain=steps")
    assert "old count" in run.resume(steps=2 * 10**9, exits=2).err


def test_image_is_imported(written):
    run = written(
        """
        source = "kernels.cl"
        buffers.picture = { type = "uint", values = [[1, 2], [3, 4]] }
        buffers.sums = { type = "uint", shape = [2] }
        stage = [{ kernel = "add", global = 2 }]
        steps = { count = 1000000000 }
        """,
        """kernel void add(read_only image2d_t picture, global uint* sums) {
          sums[get_global_id(0)] += read_imageui(picture, (int2)(get_global_id(0), 1)).x;
        }""",
    )
    supervisor = run.start()
    run.advances(supervisor)
    run.command("import", "picture", save(run, "picture.npy", [[0, 0], [5, 1]]))
    (change,) = takes_effect(run, supervisor)
    steps = run.finish(supervisor)
    right = change["step"] * np.array([3, 4]) + (steps - change["step"]) * np.array([5, 1])
    assert np.array_equal(run.results()["sums"], right)


def test_shards_and_several_devices_refuse(case, run):
    run.stint.environment |= {"POCL_DEVICES": "pthread pthread"}
    split = case("tiles_rows")
    for name, flags, reason in [("shard.run", {"shard": "0/2"}, "a shard"), ("two.run", {"device": "0,1"}, "split")]:
        split.beside(name).run(stop_after="1us", exits=75, **flags)
        assert reason in split.beside(name).command("set", "any=1", exits=2).err

    changed = run.beside("items.run")
    changed.run(stop_after="1us", exits=75, set="steps=1")
    changed.command("set", "gain=2")
    assert "A changed run cannot be split" in changed.resume(device="0,1", exits=2).err
    changed.resume()
    assert np.array_equal(changed.results()["state"], mixed(changed, 1))


def test_batched_steps_and_a_table(written, slow):
    batched = written(
        JOB.replace('"state.size"', '"state.size"\nargs = { steps = "step.batch" }'),
        KERNELS.replace("uint twice", "uint twice, int steps").replace("state[i] =", "while (steps--) state[i] ="),
    )
    supervisor = batched.start(driver=slow, slice="1ms")
    batched.advances(supervisor)
    batched.command("set", "gain=11")
    takes_effect(batched, supervisor)
    steps = batched.finish(supervisor)
    assert np.array_equal(batched.results()["state"], mixed(batched, steps))

    table = written(JOB.replace('count = "steps"', 'table = "t.csv"').replace('"2 * gain"', '"gain * k"'), KERNELS)
    (table.job.folder / "t.csv").write_text("j,k\n0,1\n0,1000\n")
    table.run(stop_after="1us", exits=75)
    assert "at step 1" in table.command("set", "gain=5000000", exits=2).err
    table.command("set", "gain=2")
    table.resume()
    weights = np.tile([1, 2, 3, 4], 16)
    assert np.array_equal(table.results()["state"], (3 + 2 * weights + 2) * 3 + 2 * weights + 2000)


def test_stream_changes_between_tiles_and_records_the_row(written):
    run = written(
        """
        source = "kernels.cl"
        params = { gain = 2 }
        buffers.given = { type = "uint", shape = ["*"], stream = "raw" }
        buffers.offset = { type = "uint", values = [0] }
        buffers.out = { type = "uint", shape = ["*"] }
        stage = [{ kernel = "scale", global = "tile.rows" }]
        tiles = { buffers = ["given", "out"] }
        """,
        """kernel void scale(global const uint* given, global const uint* offset, global uint* out, uint gain) {
          out[get_global_id(0)] = given[get_global_id(0)] * gain + *offset;
        }""",
    )
    rows = np.arange(30, dtype=np.uint32)
    supervisor = run.start(stdin=subprocess.PIPE)
    for done, words in [(10, ["set", "gain=3"]), (20, ["import", "offset", save(run, "offset.npy", [100])])]:
        supervisor.stdin.write(rows[done - 10 : done].tobytes())
        run.reaches(supervisor, lambda status, done=done: status["rows_done"] == done, "the rows")
        run.command(*words)
        supervisor.reaches(lambda done=done: run.inspect()["changes"][-1]["row"] == done, "the change")
    assert "is tiled" in run.command("import", "out", "offset.npy", exits=2).err
    supervisor.stdin.write(rows[20:].tobytes())
    supervisor.stdin.close()
    supervisor.ends(0)
    assert np.array_equal(run.results()["out"], rows * np.repeat([2, 3, 3], 10) + np.repeat([0, 0, 100], 10))


def test_import_of_a_reset_buffer_gives_what_it_is_reset_to(run):
    run.job.edit("job.toml", 'count = "steps"', 'count = 3\nreset = ["state"]')
    run.run(stop_after="1us", exits=75)
    run.command("import", "state", save(run, "state.npy", np.arange(64)))
    run.resume()
    assert np.array_equal(run.results()["state"], mixed(run, 1))


def test_change_in_the_last_step_is_too_late_and_says_so(run, simulate):
    run.job.edit("job.toml", '"state.size"', '"state.size"\nrepeat = 200')
    supervisor = run.start(driver=simulate(launch_ms=500), set="steps=1")
    supervisor.reaches(lambda: run.events("checkpoint"), "a checkpoint")
    supervisor.kill_now()
    run.command("set", "gain=1")
    assert "too late to have any effect" in run.resume().err
    assert np.array_equal(run.results()["state"], mixed(run, 200))


def test_run_of_the_first_release_takes_an_import(stint, new_folder):
    run = Run(stint, job_of("plain", new_folder("plain")))
    shutil.copytree(ROOT / "tests/fixtures/format-1/plain", run.folder)
    run.command("import", "given", save(run, "zeros.npy", np.zeros_like(run.export("given"))))
    run.resume(device=DEVICE or "cpu", slice="20ms")
    assert run.inspect()["changes"][0]["step"] is not None and not run.export("given").any()
    run.command("verify")
