"""`log`, `list`, and the commands that find the one run in a folder."""

import os
import re
import signal

import pytest

from processes import json_lines

DATE = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d  "


def test_log_tells_of_a_runs_life_in_order(endless, stint):
    supervisor = endless.start()
    endless.advances(supervisor)
    endless.signal_worker(supervisor)
    endless.advances(supervisor)
    supervisor.kill_now()
    assert "cut off" in endless.command("log").out.splitlines()[-1]

    supervisor = endless.start_resume()
    endless.advances(supervisor)
    follower = stint.start("log", endless.folder, follow=True)
    follower.reaches(lambda: "Resuming" in follower.out, "the start")
    assert follower.out.count("cut off") == 1
    endless.finish(supervisor)
    text = endless.command("log").out
    assert re.search("Running.*Took.*killed.*Took.*cut off.*Resuming.*Took.*Done in", text, re.DOTALL)
    assert all(re.match(DATE + "| {21}", line) for line in text.splitlines())
    counts = re.findall(r"Took (a|[\d,]+) checkpoint", text)
    assert sum(1 if each == "a" else int(each.replace(",", "")) for each in counts) == len(endless.events("checkpoint"))
    assert follower.ends().out.splitlines()[-3:] == text.splitlines()[-3:]


@pytest.mark.also_on_wine
def test_readers_find_the_one_run_and_list_gives_its_size(case, stint):
    run = case("counter", size=2**16, steps=2, effort=1)
    here = {"cwd": run.job.folder}
    assert "no run" in stint("status", exits=2, **here).err
    run.run()
    assert stint("status", json=True, **here).json()["state"] == "done"
    assert stint("inspect", json=True, cwd=run.folder).json()["steps_done"] == 2
    stint("verify", **here)
    assert stint("export", "counts", "-", **here).out == "2\n" * 2**16
    assert "OUT" in stint("export", "job.run", "counts", exits=2, **here).err
    stint("stop", exits=2, **here)

    events = run.events()
    with (run.folder / "events.jsonl").open("a") as log:
        log.write('not JSON\n{"event": "notice", "time": 1, "message": "half a li')
    assert json_lines(stint("log", json=True, **here).out) == events

    (run.folder / "my notes").write_bytes(os.urandom(2**22))
    # Under Wine, all tests share one list.
    (listed,) = [each for each in stint("list", json=True).json() if str(run.folder) in each["folder"].replace("\\", "/")]
    # There are four slots and one result, of 256 KiB each.
    assert 5 * 2**18 <= listed["size_bytes"] < 6 * 2**18
    assert re.search(r"1\.\d MiB +job\.toml ", stint("list").out)

    (run.job.folder / "other.run").mkdir()
    (run.job.folder / "other.run/plan.stint").touch()
    assert "job.run other.run" in stint("log", exits=2, **here).err
    assert "not a run" in stint("log", ".", exits=2, **here).err


def test_list_shows_a_programs_command_on_one_line(stint):
    command = ["/bin/sh", "-c", "true\n# " + "é" * 50]
    stint("exec", "--", *command)
    assert stint("list", json=True).json()[0]["command"] == command
    _, line = stint("list").out.splitlines()
    assert re.search(r" sh -c true # é+\.\.\. ", line)


def test_log_of_a_stopped_program_says_so(stint):
    supervisor = stint.start("exec", "--quiet", "--", "sleep", "1000")
    supervisor.reaches(lambda: "Running sleep" in stint("log", exits=None).out, "the start")
    supervisor.send_signal(signal.SIGINT)
    supervisor.ends(75)
    assert "Stopped sleep" in stint("log").out.splitlines()[-1]
