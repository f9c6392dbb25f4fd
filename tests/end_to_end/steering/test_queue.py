"""`list` and `--queue`, which keep their state in the test's own state folder."""

import shlex
import shutil
import signal

import pytest

from program_runs import ProgramRun
from changed_runs import JOB, KERNELS


@pytest.fixture
def run(written):
    return written(JOB, KERNELS)


@pytest.fixture
def slow(simulate):
    return simulate(launch_ms=20)


def listed(stint):
    return {each["folder"]: each for each in stint("list", json=True).json()}


def waits(run, supervisor):
    supervisor.reaches(lambda: "Waiting in the queue" in supervisor.err, "the wait")
    supervisor.reaches(lambda: run.status()["state"] == "queued", "the state")
    return supervisor


def test_list_shows_each_run_as_it_stands(stint, run, slow, new_folder):
    assert listed(stint) == {} and "no runs" in stint("list").out
    done, damaged, gone = (run.beside(f"{name}.run") for name in ["done", "damaged", "gone"])
    for each in [done, damaged, gone]:
        each.run(set="steps=2")
    (damaged.folder / "plan.stint").write_text("rot")
    shutil.rmtree(gone.folder)
    program = ProgramRun(stint, new_folder("program"))
    program.run("true")
    supervisor = run.start(driver=slow)
    run.reaches(supervisor, lambda status: status["time_left_s"], "a time left")

    runs = listed(stint)
    assert {folder: each["state"] for folder, each in runs.items()} == {
        str(run.folder): "running",
        str(done.folder): "done",
        str(damaged.folder): "unreadable",
        str(program.folder): "done",
    }
    assert (runs[str(done.folder)]["progress"], runs[str(done.folder)]["steps_done"]) == (1, 2)
    header, first, *_ = stint("list").out.splitlines()
    assert "time left" in header and first.startswith("running") and first.endswith(str(run.folder))
    supervisor.kill_now()
    assert listed(stint)[str(run.folder)]["state"] == "interrupted"


def test_turns_come_in_order_of_arrival_whatever_is_killed(stint, run, slow, new_folder):
    resumed, killed, stopped, last = (run.beside(f"{name}.run") for name in ["resumed", "killed", "stopped", "last"])
    resumed.run(set="steps=50", stop_after="1us", exits=75)
    program = ProgramRun(stint, new_folder("program"))
    holder = run.start(driver=slow)
    run.advances(holder)

    before = len(resumed.events())
    first = waits(resumed, resumed.start_resume(queue=True))
    doomed = waits(killed, killed.start(queue=True))
    second = waits(program, program.start("touch", "ran", flags=["--queue"]))
    asked = waits(stopped, stopped.start(queue=True))
    third = waits(last, last.start(queue=True, set="steps=3"))
    assert listed(stint)[str(last.folder)]["state"] == "queued" and last.status()["worker_pids"] == []

    doomed.kill_now()
    stopped.command("stop")
    asked.ends(75)
    last.command("set", "gain=1")
    run.advances(holder)
    assert not (program.cwd / "ran").exists() and len(resumed.events()) == before + 1
    holder.kill_now()
    for supervisor in [first, second, third]:
        supervisor.ends(0)
    times = [each.events(kind)[-1]["time"] for each in [resumed, program, last] for kind in ["started", "done"]]
    assert times == sorted(times) and (program.cwd / "ran").exists()
    assert (killed.status()["state"], stopped.status()["state"]) == ("interrupted", "stopped")
    assert not list((stint.logs.parent / "state/stint/queue").iterdir())


def test_only_the_same_device_is_waited_for(stint, run, slow, new_folder):
    stint.environment |= {"POCL_DEVICES": "pthread pthread"}
    holder = run.start(driver=slow, device=0)
    run.advances(holder)
    assert "Waiting" not in run.beside("other.run").run(device=1, queue=True, set="steps=2").err
    run.beside("unqueued.run").run(device=0, set="steps=2")

    # A program that is stopped while it waits has not begun, so the next `exec` needs no --fresh.
    program = ProgramRun(stint, new_folder("program"))
    waiting = waits(program, program.start("touch", "ran", flags=["--queue"]))
    waiting.send_signal(signal.SIGINT)
    waiting.ends(75)
    assert not (program.cwd / "ran").exists()
    program.run("true")


def test_a_program_shares_its_turn_with_the_runs_that_it_starts(stint, run, new_folder):
    program = ProgramRun(stint, new_folder("program"))
    # They go straight to the real driver, which Stint has checked already.
    vendors = shlex.quote(stint.environment.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    inner = f'OCL_ICD_VENDORS={vendors} "$0" run "$1/job.toml" --queue --set steps=3 --dir "$1/$name.run"'
    script = f"until [ -e go ]; do sleep 0.05; done; for name in a b; do {inner} & done; wait"
    outer = program.start("sh", "-c", script, *stint.command, run.job.folder, flags=["--queue"])
    program.reaches(outer, lambda status: True, "the start")
    # This one comes before the inner runs, and waits for the program, which waits for them.
    behind = waits(run, run.start(queue=True, set="steps=3"))
    (program.cwd / "go").touch()
    outer.ends(0)
    behind.ends(0)
    spans = [[each.events(kind)[-1]["time"] for kind in ["started", "done"]] for each in map(run.beside, ["a.run", "b.run"])]
    times = [*sum(sorted(spans), []), run.events("started")[-1]["time"]]
    assert times == sorted(times) and run.beside("a.run").digests() == run.digests()


def test_without_a_state_folder_only_the_queue_fails(run, scratch):
    (scratch / "file").touch()
    nowhere = {"XDG_STATE_HOME": str(scratch / "file")}
    assert "--queue needs the folder" in run.run(queue=True, environment=nowhere, exits=5).err
    run.run(set="steps=2", environment=nowhere)


def test_a_queued_job_under_exec_runs_through_its_parent(stint, run, new_folder):
    program = ProgramRun(stint, new_folder("program"))
    program.run(*stint.command, "run", run.job.folder / "job.toml", "--queue", "--set", "steps=3", "--dir", run.folder)
    assert program.status()["state"] == "done" and program.status()["slices"] > 0
    direct = run.beside("direct.run")
    direct.run(set="steps=3")
    assert run.digests() == direct.digests()
