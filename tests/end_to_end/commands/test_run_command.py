"""`stint run`, `stint devices` and the command line."""

import os
import pty
import re
import select

import numpy as np
import pytest

from cases import prepare_case
from processes import json_lines
from programs import DEVICE
from runs import Run, digest
from simulation import DISCRETE_GPU

COMMANDS = ["run", "resume", "stop", "status", "inspect", "export", "verify", "check", "devices"]

GREETING_JOB = """
source = "kernels.cl"
buffers.out = { type = "int", shape = [1] }
stage = [{ kernel = "greet", global = 1 }]
"""
GREETING = 'kernel void greet(global int* out) { printf("hello %d\\n", 42); *out = 1; }'


@pytest.mark.also_on_wine
def test_help_and_version(stint):
    overview = stint("--help").out
    for command in COMMANDS:
        assert command in overview
        assert command in stint(command, "--help").out
    assert re.search(r"\d+\.\d+\.\d+", stint("--version").out)


@pytest.mark.parametrize(
    "arguments", [["frobnicate"], ["run"], ["run", "absent.toml"], ["resume", "."]], ids=str
)
def test_bad_command_line(stint, arguments):
    assert stint(*arguments, exits=2).err


@pytest.mark.parametrize(
    "flag, value",
    [
        ("slice", "quick"),
        ("watchdog", "-1s"),
        ("checkpoint_every", "5 parsecs"),
        ("reset_limit", "3"),
        ("device_memory", "lots"),
        ("set", "steps"),
        ("set", "stpes=3"),
        ("input", "absent=file.npy"),
        ("turbo", True),
    ],
)
def test_bad_flag(case, flag, value):
    run = case("counter")
    assert run.run(exits=2, **{flag: value}).err
    assert not run.folder.exists()


@pytest.mark.also_on_wine
def test_devices(stint, simulate):
    devices = stint("devices", json=True).json()
    assert devices and len({device["number"] for device in devices}) == len(devices)
    for device in devices:
        assert device["memory_bytes"] > 0 and device["name"] in stint("devices").out
        assert device["type"].lower() != "cpu" or device["watchdog_s"] is None

    gpu = stint("devices", json=True, environment=simulate(**DISCRETE_GPU).environment).json()[0]
    assert (gpu["type"].lower(), gpu["memory_bytes"]) == ("gpu", DISCRETE_GPU["memory"])
    assert not gpu["watchdog_assumed"] or gpu["watchdog_s"] == 2


@pytest.mark.parametrize("key", ["number", "name"])
def test_device_by_number_or_part_of_its_name(stint, case, key):
    device, run = stint("devices", json=True).json()[0], case("counter")
    run.run(device=device["number"] if key == "number" else device["name"][1:-1])
    assert device["name"] in run.inspect()["device"]


def test_no_usable_device(stint, case, scratch):
    run, no_runtime = case("counter"), {"OCL_ICD_VENDORS": str(scratch / "vendors")}
    (scratch / "vendors").mkdir()
    assert "OpenCL" in run.run(exits=3, environment=no_runtime).err
    stint("devices", exits=3, environment=no_runtime)
    assert "abacus" in run.run(exits=3, device="abacus").err
    assert not run.folder.exists()


def test_default_folder_is_beside_the_job(stint, case):
    run = case("counter")
    (run.job.folder / "job.toml").rename(run.job.folder / "tally.toml")
    stint("run", run.job.folder / "tally.toml", device=DEVICE)
    run.beside("tally.run").assert_right()


@pytest.mark.also_on_wine
def test_paths_with_spaces_and_other_scripts(stint, scratch):
    job = prepare_case("atomics", scratch / "мои данные 数据 ü")
    (job.folder / "values.npy").rename(job.folder / "τιμές 値.npy")
    (job.folder / "atomics.cl").rename(job.folder / "ядро один.cl")
    job.edit("job.toml", "values.npy", "τιμές 値.npy")
    job.edit("job.toml", "atomics.cl", "ядро один.cl")
    run = Run(stint, job, "실행 하나.run")
    run.run()
    run.assert_right()
    run.command("export", "totals", "סכום כולל.npy")
    assert np.array_equal(np.load(job.folder / "סכום כולל.npy"), job.expected["totals"])


@pytest.mark.also_on_wine
def test_json_events_and_printf(written, system):
    run = written(GREETING_JOB, GREETING)
    supervisor = run.run(json=True)
    # Under Wine the driver is a Linux library, whose output does not follow the Windows handles.
    assert "hello 42" in supervisor.err or system == "wine"
    for events in [json_lines(supervisor.out), run.events()]:
        kinds = [event["event"] for event in events]
        assert "started" in kinds and "checkpoint" in kinds and kinds[-1] == "done"
        assert all({"time", "message"} <= set(event) for event in events)
    checkpoint = run.events("checkpoint")[-1]
    assert (checkpoint["steps_done"], checkpoint["progress"]) == (1, 1)
    assert set(checkpoint["cursor"]) == {"first_row", "rows", "step", "batch", "stage", "repeat", "item", "fuel", "begun"}


def test_standard_output_stays_empty(written):
    assert written(GREETING_JOB, GREETING).run().out == ""


def test_progress_line_on_a_terminal_only(endless):
    reader, terminal = pty.openpty()
    supervisor, shown = endless.start(stderr=terminal, environment={"TERM": "xterm"}), bytearray()

    def line_was_redrawn():
        while select.select([reader], [], [], 0)[0]:
            shown.extend(os.read(reader, 4096))
        return len(re.findall(rb"\r[^\r\n]*%", shown)) > 1

    supervisor.reaches(line_was_redrawn, "a progress line")
    supervisor.kill_now()
    os.close(terminal)
    os.close(reader)
    assert b"\r" not in endless.run(stop_after="1s", exits=75).err_file.read_bytes()


def test_same_job_is_done_already_whatever_its_comments_and_flags(case):
    run = case("atomics")
    given = digest(run.job.folder / "values.npy")
    run.run()
    results, slices = run.digests(), run.status()["slices"]
    run.job.edit("job.toml", "[params]", "# A remark.\n\n[params]")
    run.run(slice="1ms")
    run.resume()
    assert (run.digests(), run.status()["slices"]) == (results, slices)
    assert digest(run.job.folder / "values.npy") == given


@pytest.mark.parametrize("changed", ["steps", "atomics.cl", "values"])
def test_different_job_is_named_and_needs_fresh(case, changed):
    run = case("atomics")
    run.run()
    results = run.digests()
    if changed == "steps":
        run.job.flags["set"] = ["count=100003", "steps=13"]
    elif changed == "values":
        np.save(run.job.folder / "values.npy", np.ones(100003, np.uint32))
    else:
        run.job.edit("atomics.cl", "1664525u", "69069u")

    refusal = run.run(exits=2).err
    assert changed in refusal and "--fresh" in refusal
    assert run.digests() == results
    run.run(fresh=True)
    assert run.digests() != results


def test_input_gives_a_buffer_another_file(case):
    run = case("atomics")
    (run.job.folder / "values.npy").rename(run.job.folder / "elsewhere.npy")
    run.run(input="values=elsewhere.npy")
    run.assert_right()


def test_dry_run(case, simulate):
    run, driver = case("heat"), simulate(trace=True)
    shown = run.run(dry_run=True, driver=driver)
    for word in ["diffuse", "alpha", "301", "203", "memory", "checkpoint"]:
        assert word in (shown.out + shown.err).lower()
    assert not run.folder.exists() and not driver.trace("launch")


def test_results_that_are_not_finite_are_named(written):
    run = written(
        """
        source = "kernels.cl"
        params.bad = 1
        buffers.rows = { type = "double", shape = [3000] }
        buffers.wide = { type = "float", shape = [300001], fill = 3.4e38, merge = "min" }
        buffers.bits = { type = "int", shape = [4], fill = -1, access = "write" }
        stage = [{ kernel = "spoil", global = "tile.rows", when = "bad", args.first = "tile.first" }]
        tiles.buffers = ["rows"]
        """,
        """kernel void spoil(global double* rows, global float* wide, int first) {
             const size_t row = first + get_global_id(0);
             rows[get_global_id(0)] = row % 1000 == 0 ? -NAN : row == 2999 ? INFINITY : 1e308;
             if (row == 0) wide[270000] = wide[300000] = -INFINITY;
           }""",
    )
    warning = "rows.npy has 3 NaNs and 1 value of infinity; wide.npy has 2 values of infinity."
    assert warning in run.run().err and warning in run.events("done")[0]["message"]
    assert warning in run.run().err
    for index in range(2):
        run.beside(f"{index}.run").run(shard=f"{index}/2")
    assert warning in run.beside("merged").command("merge", "0.run", "1.run").out
    assert "finite" not in run.beside("sound.run").run(set="bad=0").err
