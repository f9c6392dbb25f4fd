"""The format is as docs/contributors/formats.md says, runs in older formats resume, and a newer one is refused."""

import shutil
import struct

import numpy as np
import pytest
import xxhash

from kinds import prepare_kind
from make_fixtures import job_of
from processes import json_lines
from programs import DEVICE, ROOT
from runs import Run
from walks import Walk, steps_on

FIXTURES = sorted(path.parent for path in (ROOT / "tests/fixtures").glob("format-*/*/plan.stint"))


def newest(page, run):
    slots = {slot: page["read_slot"](slot) for slot in run.folder.glob("checkpoints/*.ckpt")}
    slot = max(filter(slots.get, slots), key=lambda slot: slots[slot][0]["sequence"])
    return slot, *slots[slot]


def seal(version, body):
    return f"stint {version} {xxhash.xxh3_64_hexdigest(body, seed=version)}\n".encode() + body


def test_checkpoint_is_read_from_the_page_alone(stint, new_folder, page):
    run = Run(stint, prepare_kind("recorded", new_folder("recorded"), rows=300_001, steps=8))
    run.run()
    slot, header, arrays = newest(page, run)
    assert header["snapshot"]["cursor"]["step"] == 8
    assert np.array_equal(arrays["values"], run.job.expected["values"][-1])
    assert arrays["total"] == run.job.expected["total"]
    (count,) = header["snapshot"]["row_files"]
    rows = page["read_rows"](run.folder / "results/values.npy", run.folder / "rows/values.sum", count)
    assert rows == run.job.expected["values"].tobytes()
    for file in run.folder.glob("*.stint"):
        assert file.read_bytes() == seal(1, file.read_bytes().partition(b"\n")[2])

    with slot.open("r+b") as file:
        file.seek(2**20 + 2**16)
        file.write(b"rot!")
    with pytest.raises(ValueError):
        page["read_slot"](slot)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_fixture_resumes(stint, new_folder, fixture):
    run = Run(stint, job_of(fixture.name, new_folder(fixture.name)))
    shutil.copytree(fixture, run.folder)
    run.command("verify")
    assert run.status()["state"] == "stopped"
    stream = {"stdin": run.job.stdin, "replay": True} if run.job.stdin else {}
    events = json_lines(run.resume(device=DEVICE or "cpu", slice="20ms", json=True, **stream).out)
    assert events[0]["message"].startswith("Resuming")
    if fixture.name == "shard":
        run.beside("first.run").run(shard="0/2")
        run = run.beside("merged.run")
        run.command("merge", "first.run", "job.run")
    run.assert_right()


@pytest.mark.parametrize("version", [1, 3])
def test_stored_program_is_read_from_the_page_and_resumes(stint, new_folder, simulate, page, version):
    run = Walk(stint, new_folder("walk"))
    shutil.copytree(ROOT / f"tests/fixtures/format-{version}/program", run.folder)
    run.command("verify")
    assert run.status()["state"] == "stopped"
    contents = run.history().read_bytes()
    entries = list(page["read_history"](contents))
    reads = [int.from_bytes(entry["replies"][0][1], "little") for entry in entries if entry["type"] == 11]
    assert len(reads) == 80 and reads[0] == 5 * 1664525 + 7

    # A history names its devices, so this one gets those of a run that is made here.
    here = Walk(stint, new_folder("walk"), hold=0)
    here.stopped()
    run.history().write_bytes(here.history().read_bytes()[:32] + contents[32:])
    # The folder that it ran in has gone.
    assert "stint exec" in run.resume(exits=125).err
    driver = simulate(trace=True)
    assert run.run(*run.words, environment=driver.environment).out == run.expected()
    assert steps_on(driver, run) == 20


def test_programs_checkpoint_has_named_keys_and_a_version_that_format_1_refuses(stint, new_folder, page):
    run = Walk(stint, new_folder("walk"), hold=3)
    run.stopped()
    assert (run.folder / "exec.stint").read_bytes().startswith(b"stint 3 ")
    slots = {slot: found for slot in run.folder.glob("contexts/0/checkpoints/*") if (found := page["read_slot"](slot))}
    assert {struct.unpack_from("<I", slot.read_bytes(), 8)[0] for slot in slots} == {3}

    header, arrays = max(slots.values(), key=lambda found: found[0]["sequence"])
    stored, read_keys = arrays["0 "].tobytes(), page["read_keys"]
    assert stored[:8] == b"STNTKEYS"
    runner = read_keys(read_keys(stored[8:])["runner"])
    assert int.from_bytes(runner["next"], "little") == header["snapshot"]["cursor"]["step"]
    (program,) = page["read_parts"](read_keys(runner["objects"])["programs"])
    assert b"void walk(" in read_keys(read_keys(program)["recipe"])["source"]


@pytest.mark.parametrize("what", ["plan", "slot"])
def test_newer_format_is_refused_by_name(case, page, what):
    run = case("counter")
    run.run()
    (run.folder / "results").rename(run.folder / "pending")
    file = run.folder / "plan.stint" if what == "plan" else newest(page, run)[0]
    contents = bytearray(file.read_bytes())
    if what == "plan":
        contents = seal(77, bytes(contents.partition(b"\n")[2]))
    else:
        struct.pack_into("<I", contents, 8, 77)
        struct.pack_into("<Q", contents, 24, xxhash.xxh3_64_intdigest(bytes(contents[:24])))
    file.write_bytes(contents)

    before = run.digests(under="checkpoints")
    for refused in (run.resume(exits=2), run.run(exits=2), run.command("verify", exits=2)):
        assert file.name in refused.err and "version 77" in refused.err
    assert run.digests(under="checkpoints") == before
