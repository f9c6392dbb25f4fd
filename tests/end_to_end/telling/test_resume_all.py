"""`resume --all` goes on with what a shutdown or a crash has ended, and with nothing else."""

import signal
import subprocess

import pytest

from programs import NATIVE, WINDOWS, WINE


def ended_by(number, run):
    supervisor = run.start()
    run.advances(supervisor)
    supervisor.send_signal(number)
    supervisor.ends(None)
    return run


def states(stint):
    return {each["folder"]: each["state"] for each in stint("list", json=True).json()}


def test_jobs_take_turns_and_those_stopped_on_purpose_stay(endless, stint):
    names = {"killed.run": signal.SIGKILL, "shut down.run": signal.SIGTERM, "ctrl-c.run": signal.SIGINT}
    killed, shut_down, by_ctrl_c = (ended_by(number, endless.beside(name)) for name, number in names.items())
    before = by_ctrl_c.digests("")

    def one_waits():
        now = states(stint)
        return {now[str(killed.folder)], now[str(shut_down.folder)]} == {"running", "queued"}

    # A second shutdown reaches both, although only one has had its turn.
    everything = stint.start("resume", all=True)
    everything.reaches(one_waits, "a queue")
    everything.send_signal(signal.SIGTERM)
    everything.ends(75)

    everything = stint.start("resume", all=True, json=True)
    everything.reaches(one_waits, "a queue")
    first, second = sorted([killed, shut_down], key=lambda run: run.status()["state"] != "running")
    first.command("stop")
    second.advances(everything)
    second.command("stop", finish=True)
    answer = {each["folder"]: each for each in everything.ends(75).json()}
    assert set(second.results()["counts"]) == {second.status()["steps_done"]}
    assert [answer[str(run.folder)]["exit_code"] for run in (first, second, by_ctrl_c)] == [75, 0, None]
    assert by_ctrl_c.digests("") == before
    told = stint("resume", all=True).err
    assert told.count("stopped on purpose") == told.count("To go on with it: stint resume ") == 2


def test_a_stream_is_not_ended_for_want_of_its_producer(case, stint):
    run = case("stream_text")
    supervisor = run.start(stdin=subprocess.PIPE)
    run.reaches(supervisor, lambda status: status["worker_pids"], "the start")
    supervisor.kill_now()
    assert "needs its producer" in stint("resume", all=True).err
    assert run.status()["state"] == "interrupted"


def test_a_program_resumes_the_runs_that_it_started(endless, stint):
    here = endless.job.folder
    script = f"env -u OCL_ICD_VENDORS -u OPENCL_LAYERS {NATIVE} run job.toml --set steps=4000000000 --checkpoint-every 20ms; echo the end"
    supervisor = stint.start("exec", "--", "sh", "-c", script, cwd=here)
    endless.advances(supervisor)
    supervisor.kill_now()
    stint.start("status", endless.folder, watch=True).ends()
    everything = stint.start("resume", all=True, json=True)
    endless.assert_finishes_counting(everything)
    assert "the end" in everything.err
    assert {each["folder"]: each["exit_code"] for each in everything.json()} == {str(endless.folder): None, str(here / "sh.run"): 0}


@pytest.mark.also_on_wine
def test_a_job_goes_on_after_a_power_cut(endless, stint, scratch, system):
    if system == "wine":
        # Wine sets this variable itself, to a folder in which other tests' runs are listed.
        state, program, script = ("Z:" + str(path).replace("/", "\\") for path in (scratch, WINDOWS, scratch / "own.bat"))
        (scratch / "own.bat").write_text(f'@set "LOCALAPPDATA={state}"\r\n@"{program}" %*\r\n@exit %errorlevel%\r\n')
        stint.command = [WINE, "cmd", "/c", script]
    for words in [[], ["--all", endless.name], ["--all", "--quiet"]]:
        stint("resume", *words, exits=2)
    endless.run(stop_after="100ms", exits=75)
    # The status is never flushed.
    (endless.folder / "status.stint").unlink()
    endless.assert_finishes_counting(stint.start("resume", all=True))
