"""A program that is started again is answered from its history, and goes on from its checkpoint."""

import os
import shlex
import signal
import stat

import numpy as np
import pytest

from file_layer import layered
from host_runs import HostRun, python, said
from processes import is_alive
from program_runs import ProgramRun
from walks import small, steps_on, walk  # noqa: F401


def test_a_run_stopped_at_80_percent_does_only_the_rest(walk, simulate, stint):
    run = walk()
    first = run.stopped(flags=["--checkpoint-every", "1h"])
    assert "stint resume" in first.err and "stint resume" in run.command("status").out
    assert stat.S_IMODE(run.history().stat().st_mode) == 0o600
    run.command("verify")

    # The program needs walk.json, and so its own folder.
    driver = simulate(trace=True)
    ended = stint("resume", run.folder, environment={"PYOPENCL_NO_CACHE": "1", **driver.environment})
    assert ended.out == run.expected() and steps_on(driver, run) == 20
    # A program that tunes by its events' times sees the same times again.
    assert [line for line in first.err.splitlines() if line.endswith(" ns")][0] in ended.err.splitlines()
    assert run.status()["state"] == "done" and not (run.folder / "contexts").exists()
    assert "finished already" in run.resume().err


def test_exec_resumes_again_and_again_and_through_resets(walk, simulate):
    run = walk(hold=30)
    run.stopped()
    run.change(hold=60)
    faulty = simulate(faults=2, after_launches="3-9")
    assert "Resuming" in run.stopped(environment=faulty.environment, flags=["--reset-limit", "off"]).err
    assert len(faulty.journal("fault")) == 2
    run.change(hold=None)
    run.stopped("end")
    driver = simulate(trace=True)
    assert run.run(*run.words, environment=driver.environment).out == run.expected()
    assert not driver.trace("launch") and not driver.trace("build")


def test_the_times_of_two_queues_overlap_and_do_so_again_in_a_resume(stint, new_folder):
    program = python("""
        spin = build("kernel void spin(global uint* x) { for (int i = 0; i < 50000000; ++i) *x += *x * *x + 1; }").spin
        sides = [(cl.CommandQueue(context, properties=queue.properties), zeros(1)) for _ in range(2)]
        overlaps = []
        while sum(overlaps) < 3:
            events = [spin(on, (1,), (1,), x) for on, x in sides]
            cl.wait_for_events(events)
            first, second = (event.profile for event in events)
            overlaps.append(second.start < (first.start + first.end) / 2)
        say(overlaps)
        wait_for(Path("go").exists, "the test")
    """)
    run, two_cores = HostRun(stint, new_folder("program")), {"POCL_MAX_PTHREAD_COUNT": "2"}
    first = run.start(*program, environment=two_cores)
    first.reaches(lambda: said(first), "three rounds that overlap")
    run.command("stop")
    first.ends(75)
    (run.cwd / "go").touch()
    assert said(run.start(*program, environment=two_cores).ends(0)) == said(first)


def test_a_launch_goes_on_from_its_middle(walk, simulate):
    run = walk(steps=1, items=2**16, hold=None)
    done = 0
    for _ in range(2):
        slow = simulate(dear_item_ms=1)
        supervisor = run.start(*run.words, environment=slow.environment)
        run.reaches(supervisor, lambda status, done=done: (status["progress"] or 0) > done, "a part of the launch")
        run.command("stop")
        supervisor.ends(75)
        done = run.command("inspect", json=True).json()["progress"]
    assert "of a launch" in run.command("status").out.partition("resumable")[2].splitlines()[0]
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert 0 < done < 1 and steps_on(driver, run) == 1 - done


@pytest.mark.parametrize("how", ["ctrl-c", "supervisor killed", "program killed", "program interrupted"])
def test_any_ending_can_be_resumed(walk, simulate, how):
    """On SIGINT the program reads its buffer and releases it, which it will not do at that place again."""
    run = walk()
    supervisor = run.held()
    saved = lambda _: run.command("inspect", json=True).json()["steps_done"] > 160  # noqa: E731
    program = run.reaches(supervisor, saved, "a checkpoint at the hold")["program_pid"]
    action, target, number, exits = {
        "ctrl-c": (os.killpg, supervisor.pid, signal.SIGINT, 75),
        "supervisor killed": (os.kill, supervisor.pid, signal.SIGKILL, None),
        "program killed": (os.kill, program, signal.SIGKILL, 137),
        "program interrupted": (os.kill, program, signal.SIGINT, 130),
    }[how]
    action(target, number)
    supervisor.ends(exits)
    run.let_go()
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert number == signal.SIGINT or steps_on(driver, run) <= 25


def test_a_header_that_has_not_changed_costs_no_work(walk, simulate):
    run = walk(remark='#define NAME "outer.h"\n# include NAME', hold=1, steps=2)
    (run.cwd / "outer.h").write_text("#define UNUSED 1\n")
    run.stopped()
    (run.cwd / "notes.h").write_text("This has a name that the source cannot spell.")
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert steps_on(driver, run) == 1


def test_ignore_padding_takes_the_first_bytes_of_an_upload_for_one_resume(walk, simulate):
    run = walk(steps=10, hold=4)
    run.stopped()
    expected = run.expected()
    run.change(first=6, hold=8)
    assert "uploads other bytes than before" in run.stopped(flags=["--ignore-padding"]).err
    run.change(hold=2)
    assert "differs from its history" in run.stopped().err
    run.change(first=5)
    driver = simulate(trace=True)
    assert run.resume(driver=driver).out == expected and steps_on(driver, run) == 2


def test_ignore_padding_never_gives_a_finished_context_the_results_of_the_next(small):
    run, command = small
    words = command("""
first = Context(2, padding=os.getpid()).square()
time.sleep(1.5)  # Stint now knows that this context is finished.
second = Context(3, padding=os.getpid())
second.square()
stop_once()
print(first, second.square())
""")
    run.run(*words, exits=75)
    assert run.command("resume", ignore_padding=True).out == "4 81\n"


def test_ignore_padding_leads_back_to_a_run_with_other_padding_in_a_struct(small):
    run, command = small
    words = command("""
context = Context(3)
context.program.add(context.queue, (1,), None, context.buffer, np.uint32([2, os.getpid(), 0, 0]).tobytes())
result = context.square()
stop_once("early")
later = context.square()
stop_once()
print(result, later)
""")
    (run.cwd / "early").touch()
    run.run(*words, exits=75)
    (run.cwd / "early").unlink()
    assert "kernel 'add' a struct" in run.command("resume", exits=75).err
    ended = run.command("resume", ignore_padding=True)
    assert ended.out == "25 625\n" and "gone back" in ended.err


def test_a_process_may_end_with_a_read_under_way(small):
    run, command = small
    first = command("""
context = Context(3)
print(context.square(), flush=True)
context.program.spin(context.queue, (1,), None, context.buffer)
read = cl.enqueue_copy(context.queue, np.empty(1, np.uint32), context.buffer, is_blocking=False)
os._exit(0)
""")
    second = command("context = Context(2); context.square(); stop_once(); print(context.square())")
    run.run("sh", "-c", f"{shlex.join(first)} && {shlex.join(second)}", exits=75)
    assert run.command("resume").out == "9\n16\n"


def test_a_context_that_has_gone_on_does_not_cost_another_its_checkpoint(small):
    run, command = small
    words = command("""
first = Context(2)
first.square()
second = Context(3) if os.path.exists("input") else None
if second:
    second.square()
stop_once()
print(first.square(), second and second.square())
""")
    (run.cwd / "input").touch()
    run.run(*words, exits=75)
    (run.cwd / "input").unlink()
    short = run.command("resume")
    assert short.out == "16 None\n" and "before it had caught up" in short.err
    (run.cwd / "input").touch()
    assert run.command("resume").out == "16 81\n"


def test_an_emptied_cache_of_binaries_is_named(walk):
    run = walk("cache", hold=1, steps=2)
    run.run(*run.words)
    run.stopped()
    (run.cwd / "cached").unlink()
    assert "cache of binaries that has been emptied" in run.assert_resumes().err


def test_a_cache_of_binaries_and_a_garbage_collector_make_no_difference(walk, simulate):
    run = walk("cache", releases=[10, 90, 70])
    run.stopped()
    run.change(releases=[95, 20, 30])
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert steps_on(driver, run) == 20


def test_what_kernels_printed_is_printed_again_once(walk):
    run = walk("printf", hold=50)
    assert run.stopped().out == "kernel at 0\nkernel at 40\n"
    assert run.resume().out == "kernel at 0\nkernel at 40\nkernel at 80\n" + run.expected()


@pytest.mark.parametrize("apart", [1000, 0], ids=["different", "identical"])
def test_a_released_context_needs_no_device(walk, simulate, apart):
    run = walk("sequence", apart=apart)
    run.stopped()
    assert len(list(run.folder.glob("contexts/*/history"))) == 2
    assert len(list(run.folder.glob("contexts/*/checkpoints"))) == 1
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert steps_on(driver, run) == 20


@pytest.mark.parametrize("apart", [1000, 0], ids=["different", "identical"])
def test_threads_may_make_their_contexts_in_another_order(walk, simulate, apart):
    run = walk("threads", apart=apart)
    run.stopped("a", "b")
    run.change(leader="b")
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert steps_on(driver, run) == 40


def test_a_context_that_the_first_run_never_made_starts_afresh(walk, simulate):
    run = walk("threads", late="b")
    run.stopped("a")
    driver = simulate(trace=True)
    run.assert_resumes(driver=driver)
    assert steps_on(driver, run) == 120


def test_the_processes_of_a_script_are_resumed(walk, simulate):
    """The first is killed once it has its result, and so releases nothing."""
    run = walk()
    words = shlex.join(run.words)
    first = "import os, runpy, pyopencl as cl; kept = []; made = cl.Context; " \
        "cl.Context = lambda *given: kept.append(made(*given)) or kept[-1]; " \
        "runpy.run_path('../walking_program.py'); print(flush=True, end=''); os._exit(0)"  # fmt: skip
    (run.cwd / "first").mkdir()
    (run.cwd / "first/walk.json").write_text((run.cwd / "walk.json").read_text())
    run.words = ["sh", "-c", f"(cd first; /usr/bin/python3 -c {shlex.quote(first)}); {words}"]
    assert run.stopped().out == run.expected()
    driver = simulate(trace=True)
    assert run.resume(driver=driver).out == 2 * run.expected() and steps_on(driver, run) == 20


def test_reads_that_are_larger_than_the_ring_are_kept(walk):
    run = walk(items=5 * 2**20, read=5 * 2**20, steps=3, hold=2)
    run.stopped()
    assert run.history().stat().st_size > 40 * 2**20
    run.assert_resumes()


@pytest.mark.parametrize("size", ["0", "5KiB"])
def test_past_the_limit_a_resume_gets_as_far_as_the_history_and_a_stop_needs_force(walk, simulate, size):
    run = walk(hold=20)
    if size != "0":
        run.stopped()
    run.change(hold=80)
    supervisor = run.held(flags=["--history", size])
    status = run.reaches(supervisor, lambda status: status["history_is_short"] and status["steps_done"] > 160, "the limit")
    assert "stint pause" in run.command("stop", exits=2).err and run.status()["state"] == "running"
    run.command("stop", force=True)
    assert supervisor.ends(75).err.count("can grow no more") == (size != "0")
    run.let_go()
    run.command("verify")
    # The program has four commands, and then a launch and a read in each step.
    resumable = run.status()["resumable"]
    assert resumable == 0 if size == "0" else 44 <= resumable < status["steps_done"]
    assert (f"after {resumable} commands" if resumable else "at the start") in run.stint("list").out
    driver = simulate(trace=True)
    assert "damaged" not in run.assert_resumes(driver=driver).err
    assert steps_on(driver, run) <= 100 - max(0, resumable - 3) // 2


@pytest.mark.parametrize("size", [None, "1GiB"])
def test_a_history_that_holds_the_program_up_ends_unless_it_was_given_a_size(stint, new_folder, size):
    # A stopped supervisor stands for a slow disk. The program reads more than can wait for it in memory.
    program = python("""
        import threading
        cells, array = upload(np.arange(2**21, dtype=np.uint32)), np.empty(2**21, np.uint32)
        cl.enqueue_copy(queue, array, cells)
        supervisor = int(Path(f'/proc/{live_worker()}/stat').read_text().split()[3])
        os.kill(supervisor, signal.SIGSTOP)
        reads = []

        def go_on_when_held_up():
            for seen in iter(lambda: len(reads), None):
                time.sleep(0.5 + (time.monotonic() - began) / 10)
                if len(reads) == seen:
                    return os.kill(supervisor, signal.SIGCONT)

        began = time.monotonic()
        threading.Thread(target=go_on_when_held_up).start()
        for _ in range(40):
            reads.append(cl.enqueue_copy(queue, array, cells))
        say(int(array.sum()))
        wait_for(Path('enough').exists, 'the test')
    """)
    run = HostRun(stint, new_folder("program"))
    supervisor = run.start(*program, history=size)
    supervisor.reaches(lambda: supervisor.out, "the last read")
    if size is None:
        run.reaches(supervisor, lambda status: status["history_is_short"], "the history's end")
    else:
        supervisor.reaches(lambda: (run.folder / "contexts/0/history").stat().st_size > 41 * 2**23, "a whole history")
    (run.cwd / "enough").touch()
    ended = supervisor.ends(0)
    assert said(ended) == [sum(range(2**21))] and ("--history" in ended.err) == (size is None)


def test_a_program_goes_on_while_a_checkpoint_waits_for_its_history(stint, new_folder):
    # The worker reports twice in each round, which is more in all than its pipe holds.
    program = python("""
        cells = upload(np.arange(4, dtype=np.uint32))
        Path('stalled').write_text('history')
        total = 0
        for _ in range(150):
            total += int(read(cells).sum())
            time.sleep(0.015)
        Path('stalled').unlink()
        say(total)
    """)
    run = HostRun(stint, new_folder("program"))
    supervisor = run.start(*program, checkpoint_every="100ms", **layered(stalled=run.cwd / "stalled"))
    assert said(supervisor.ends(0)) == [900]


def test_a_slice_keeps_its_deadline_while_a_checkpoint_waits_for_its_history(stint, new_folder, simulate):
    program = python("""
        add, counts = build(ADD).add, zeros(8)
        Path('worker').write_text(str(live_worker()))
        Path('stalled').write_text('history')
        for _ in range(80):
            add(queue, (8,), (8,), counts, np.uint32(1)).wait()
            time.sleep(0.015)
        say(values(counts))
    """)
    run, driver = HostRun(stint, new_folder("program")), simulate(faults=1, kinds="stall", after_launches=60)
    stalled = run.cwd / "stalled"
    supervisor = run.start(*program, checkpoint_every="100ms", watchdog="1s", **layered(driver, stalled=stalled))
    supervisor.reaches(lambda: driver.journal("fault"), "the fault")
    supervisor.reaches(lambda: not is_alive((run.cwd / "worker").read_text()), "the worker's end")
    stalled.unlink()
    assert said(supervisor.ends(0)) == [[80]]


def test_a_stop_reaches_the_program_while_a_checkpoint_waits_for_its_history(stint, new_folder):
    # The history needs 7 s for the reads, and the program says how much of it there was when the signal came.
    program = python("""
        asked = []
        signal.signal(signal.SIGTERM, lambda *_: asked.append(next(Path().rglob('history')).stat().st_size))
        cells = upload(np.arange(2**18, dtype=np.uint32))
        Path('slowed').write_text('history')
        for _ in range(140):
            read(cells)
        time.sleep(1.2)
        Path('behind').touch()
        wait_for(lambda: asked, 'the signal')
        Path('slowed').unlink()
        say(asked[0] < 130 * 2**20)
    """)
    run = HostRun(stint, new_folder("program"))
    supervisor = run.start(*program, checkpoint_every="1s", **layered(slowed=run.cwd / "slowed"))
    supervisor.reaches((run.cwd / "behind").exists, "the last read")
    stint("stop", run.folder)
    assert said(supervisor.ends(75)) == [True]


def test_a_stop_reaches_the_program_while_a_write_of_its_history_does_not_end(stint, new_folder):
    program = python("""
        asked = []
        signal.signal(signal.SIGTERM, lambda *_: asked.append(True))
        cells = upload(np.arange(4, dtype=np.uint32))
        Path('stalled').write_text('history')
        say(values(cells))
        time.sleep(0.2)
        Path('behind').touch()
        wait_for(lambda: asked, 'the signal')
        Path('stalled').unlink()
        say(values(cells))
    """)
    run = HostRun(stint, new_folder("program"))
    supervisor = run.start(*program, **layered(stalled=run.cwd / "stalled"))
    supervisor.reaches((run.cwd / "behind").exists, "the read")
    stint("stop", run.folder)
    assert said(supervisor.ends(75)) == [[0, 1, 2, 3]] * 2


def test_flags_of_the_other_kind_of_run_are_refused(stint, new_folder, case):
    run = ProgramRun(stint, new_folder("program"))
    run.run("sleep", "600", flags=["--stop-after", "1ms"], exits=75)
    assert "flags of `exec`" in run.command("resume", steps=5, exits=125).err
    assert "--history" in run.run("true", flags=["--history", "lots"], exits=125).err
    assert "a program" in case("counter").resume(inexact=True, exits=2).err


UNCHANGING = """
import os, sys, time, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = '''kernel void look(global const ulong* table, global ulong* steps, int casts) {
  steps[0]++;
  if (casts) { ((global ulong*)table)[1] ^= 1ul << 63; ((global ulong*)table)[2] ^= 1ul << 63; }
}'''
look = cl.Program(context, source).build().look
table = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.arange(2**18, dtype=np.uint64))
steps = cl.Buffer(context, 0, 8)
while True:
    casts = os.path.exists("cast")
    look(queue, (1,), None, table, steps, np.int32(casts))
    queue.finish()
    if casts:
        os.rename("cast", "has cast")
    time.sleep(0.01)
"""


def test_an_upload_is_not_copied_again_until_it_changes_even_through_a_cast(stint, new_folder, simulate):
    run, driver = ProgramRun(stint, new_folder("program")), simulate(trace=True)
    supervisor = run.start("/usr/bin/python3", "-c", UNCHANGING, environment=driver.environment)
    run.has_saved(supervisor, "look.table")
    first = run.status()["checkpoints"]
    run.reaches(supervisor, lambda status: status["checkpoints"] > first + 30, "many checkpoints")
    # Each slot needs its own copy.
    copies = sum(each["bytes"] for each in driver.trace("download")) // 2**21
    assert copies <= 2 + len(list(run.folder.glob("contexts/0/checkpoints/*"))) < 15
    run.command("export", "look.table", "before.npy")
    (run.cwd / "cast").touch()
    supervisor.reaches((run.cwd / "has cast").exists, "the cast")
    run.command("stop")
    run.command("verify")
    run.command("export", "look.table", "after.npy")
    table = np.arange(2**18, dtype=np.uint64)
    assert np.array_equal(np.load(run.cwd / "before.npy"), table)
    table[1:3] ^= np.uint64(2**63)
    assert np.array_equal(np.load(run.cwd / "after.npy"), table)
