"""`clean` frees the disk, and never costs a result, a file of the user's, or work that was not named."""

import os

import numpy as np
import pytest

from program_runs import COUNTING, ProgramRun


def bytes_on_disk(folder):
    return sum(512 * os.lstat(file).st_blocks for file in folder.rglob("*") if file.is_file())


@pytest.mark.also_on_wine
def test_a_cleaned_run_is_still_read_and_can_go_on(case, system):
    run = case("counter", size=2**16, steps=2, effort=1)
    run.run()
    results, before = run.digests(), bytes_on_disk(run.folder)
    answer = run.command("clean", json=True).json()
    assert len(list(run.folder.glob("checkpoints/*"))) == 1
    assert answer["freed_bytes"] >= 3 * 2**18
    if system == "native":
        assert answer["freed_bytes"] == before - bytes_on_disk(run.folder)
    assert run.digests() == results and set(run.export("counts")) == {2}
    assert "Freed 0 B." in run.command("clean").out
    run.resume(steps=5)
    assert set(run.results()["counts"]) == {5}

    results = run.digests()
    (run.folder / "checkpoints/notes.txt").write_text("mine")
    run.command("clean", force=True)
    assert sorted(file.name for file in run.folder.rglob("*") if file.is_file()) == ["counts.npy", "notes.txt", "results.stint"]
    assert run.digests() == results


def test_unfinished_work_goes_only_by_name_and_by_force(case, stint):
    done, going_on = case("counter", steps=2), case("counter", steps=2)
    done.run()
    going_on.run()
    supervisor = going_on.start_resume(steps=4 * 10**9)
    going_on.advances(supervisor)
    going_on.command("clean", force=True, exits=6)
    supervisor.kill_now()

    kept, whole = going_on.digests(""), done.digests("")
    stint("clean", force=True, exits=2)
    assert "--force" in stint("clean", done.folder, going_on.folder, exits=2).err
    stint("clean", done.folder, done.job.folder, force=True, exits=2)
    assert done.digests("") == whole

    runs = {each["folder"]: each for each in stint("clean", json=True).json()["runs"]}
    assert runs[str(done.folder)]["freed_bytes"] > 0 and runs[str(done.folder)]["why_left"] is None
    assert runs[str(going_on.folder)]["why_left"] == "it is interrupted"
    assert going_on.digests("") == kept

    going_on.command("clean", force=True)
    assert set(going_on.export("counts")) == {2}
    going_on.command("verify")
    assert [each["folder"] for each in stint("list", json=True).json()] == [str(done.folder)]
    going_on.run(fresh=True, exits=2)
    assert set(going_on.results()["counts"]) == {2}


def test_cleaned_shards_still_merge(case, stint):
    whole = case("shard_rows")
    shards = [whole.beside(f"{number}.run") for number in range(2)]
    for number, shard in enumerate(shards):
        shard.run(shard=f"{number}/2")
    assert stint("clean", json=True).json()["freed_bytes"] > 0
    stint("merge", whole.folder, *(shard.folder for shard in shards))
    whole.assert_right()
    whole.command("clean", force=True)
    whole.command("verify")


def test_a_failed_program_is_kept_until_it_is_forced(stint, scratch):
    run = ProgramRun(stint, scratch / "work")
    run.run(*COUNTING, 3, 1, exits=1)
    files = run.files()
    assert "it is failed" in stint("clean").out and run.files() == files
    (run.folder / "saved-1").mkdir()
    np.save(run.folder / "saved-1/chain.npy", [1])
    run.command("clean", force=True)
    assert run.files() == ["saved-1", "saved-1/chain.npy"]
