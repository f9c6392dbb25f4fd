"""A real file system that fills up: exit 5, never a signal, and the run goes on once there is room."""

import os
import subprocess
from pathlib import Path

import pytest

from kinds import prepare_kind
from programs import NATIVE
from runs import Run
from waiting import wait_for
from walks import Walk, small  # noqa: F401

PAGE = 4096
MOUNT = 'mount -t tmpfs -o size="$1" stint "$0" && echo mounted && exec cat'


class Disk:
    """It is mounted for one process, `holder`. Stint joins that process's view, and the test looks through it."""

    def __init__(self, stint, holder, mount):
        self.stint, self.mount, self.path = stint, mount, Path(f"/proc/{holder}/root{mount}")
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]

    def run_of(self, job, name="job.run"):
        self.stint.command = [*self.enter, "env", f"--chdir={job.folder}", NATIVE]
        run = Run(self.stint, job, str(self.mount / name))
        run.folder = self.path / name
        return run

    def leave(self, pages):
        """Fills all but this much of what the runs on it do not use."""
        self.clear()
        with (self.path / "ballast").open("wb") as ballast:
            if (spare := os.statvfs(self.path).f_bavail - pages) > 0:
                os.posix_fallocate(ballast.fileno(), 0, spare * PAGE)

    def clear(self):
        (self.path / "ballast").unlink(missing_ok=True)


@pytest.fixture
def disk(stint, scratch, request):
    """The mount is private to a process that ends with the test, so none can be left behind."""
    (scratch / "disk").mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, scratch / "disk", getattr(request, "param", "4m")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("mounting is not permitted here")
        yield Disk(stint, holder.pid, scratch / "disk")


@pytest.mark.parametrize("kind", ["plain", "recorded", "selected", "streamed"])
def test_too_little_room_at_each_stage(new_folder, disk, kind):
    job = prepare_kind(kind, new_folder(kind), steps=8)
    run = disk.run_of(job)
    run.run()
    needed = sum(file.stat().st_blocks for file in run.folder.rglob("*")) * 512 // PAGE

    for pages in [0, needed // 2, needed - 5, needed - 3]:
        run = disk.run_of(job, f"{pages}.run")
        disk.leave(pages)
        supervisor = run.run(exits=None)
        # The log and the status file can be done without.
        assert supervisor.returncode in ([5] if pages <= needed // 2 else [0, 5]), supervisor.err
        if supervisor.returncode == 5:
            assert "full" in supervisor.err and "signal" not in supervisor.err
            assert not (run.folder / "results").exists()
        disk.clear()
        run.run()
        run.assert_right()


def test_room_for_the_results_is_taken_at_the_start(endless, disk):
    run = disk.run_of(endless.job)
    supervisor = run.start()
    run.advances(supervisor)
    assert (run.folder / "pending/counts.npy").stat().st_blocks * 512 >= PAGE + 4 * 4096
    disk.leave(0)
    run.advances(supervisor)
    supervisor.terminate()
    supervisor.ends(75)

    disk.leave(4)  # for the few small files that are replaced by renaming
    steps = run.finish(run.start_resume())
    assert set(run.results()["counts"]) == {steps}


def test_records_that_fill_the_disk(new_folder, disk):
    job = prepare_kind("recorded", new_folder("recorded"), steps=800)
    job.edit("job.toml", "count = 800", 'count = "forever"')
    run = disk.run_of(job)
    disk.leave(200)
    assert "full" in run.run(exits=5).err
    disk.clear()
    assert run.status()["restarts"] == 0
    run.resume(steps=800)
    run.assert_right()


def test_stream_that_fills_the_disk(new_folder, disk):
    job = prepare_kind("streamed", new_folder("streamed"), rows=300_000, steps=1)
    run = disk.run_of(job)
    disk.leave(200)
    assert "full" in run.run(exits=5).err
    disk.clear()
    run.run()
    run.assert_right()


def walk_on(disk, folder, **inputs):
    run = Walk(disk.stint, folder, **inputs)
    (folder / "program.run").symlink_to(disk.mount)
    disk.stint.command = [*disk.enter, "env", f"--chdir={folder}", NATIVE]
    return run


@pytest.mark.parametrize("disk", ["32m"], indirect=True)
def test_a_history_waits_for_room_on_the_disk(small, disk, simulate):
    run, command = small
    (run.cwd / "program.run").symlink_to(disk.mount)
    disk.stint.command = [*disk.enter, "env", f"--chdir={run.cwd}", NATIVE]
    words = command("""
def wait_for(name):
    while not os.path.exists(name):
        time.sleep(0.01)
context = Context(2)
print(context.square(), flush=True)
wait_for("full")
print(context.square(), flush=True)
wait_for("enough")
print(context.square())
""")
    supervisor = run.start(*words, flags=["--checkpoint-every", "1h"])
    supervisor.reaches(lambda: supervisor.out, "the first result")
    disk.leave(0)
    (run.cwd / "full").touch()
    supervisor.reaches(lambda: "too full for a history" in supervisor.err and "16" in supervisor.out, "the notice")
    disk.clear()
    supervisor.reaches(lambda: "whole again" in supervisor.err, "the room")
    run.reaches(supervisor, lambda status: not status["history_is_short"], "the status")
    run.command("stop")
    supervisor.ends(75)
    (run.cwd / "enough").touch()
    driver = simulate(trace=True)
    assert run.command("resume", environment=driver.environment).out == "4\n16\n256\n"
    assert [each["kernel"] for each in driver.trace("launch")].count("square") == 1


@pytest.mark.parametrize("disk", ["32m"], indirect=True)
def test_no_room_for_a_journal_keeps_the_run(new_folder, disk):
    run = walk_on(disk, new_folder("walk"))
    run.stopped()
    for name in ["journal", "journal-0", "replies"]:
        (disk.path / "contexts/0" / name).unlink()
    # Their room comes back only once the killed worker has gone.
    wait_for(lambda: os.statvfs(disk.path).f_bavail * PAGE > 30 * 2**20, "the room")
    disk.leave(200)
    refused = run.resume(exits=125)
    assert "journal" in refused.err and "kept" in refused.err and refused.out == ""
    disk.clear()
    assert "Resuming" in run.run(*run.words).err
