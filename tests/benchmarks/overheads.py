"""The rows that measure a delay, or what Stint takes of the host."""

import subprocess
import time
from dataclasses import replace
from statistics import median

import psutil

from ratios import alternate, ratio_row
from report import Row, spread
from workloads import FOLD, even_case, example


def host_cpu(bench):
    """Over a stretch of a run with little state, so its checkpoints count too."""
    programs, shares = bench.programs, []
    with programs.started(programs.stint_command(even_case(1 << 44))) as run:
        programs.await_event(run, "checkpoint")
        processes = [psutil.Process(run.pid), programs.worker()]
        for _ in bench.repeats():
            for process in processes:
                process.cpu_percent()
            time.sleep(max(1, bench.workloads.seconds))
            shares.append([process.cpu_percent() for process in processes])
    supervisor, worker = (median(column) for column in zip(*shares))
    if not bench.workloads.on_gpu:
        return Row(f"supervisor {supervisor:.1f}%; the worker runs the kernels here")
    totals = [sum(share) for share in shares]
    notes = [f"supervisor {supervisor:.1f}%, worker {worker:.1f}%"]
    return Row(spread(totals, "%", 1), median(totals) <= 5, notes=notes)


def killed_worker(bench):
    """Until the new worker's first checkpoint, which is the first event to prove a slice."""
    programs, delays = bench.programs, []
    flags = ("--checkpoint-every", "20ms", "--reset-limit", "off")
    case = replace(bench.workloads.churn(50_000_000, 1 << 20), flags=flags)
    for _ in bench.repeats():
        with programs.started(programs.stint_command(case)) as run:
            programs.await_event(run, "checkpoint")
            worker = programs.worker()
            time.sleep(3)  # A spare worker is ready by then.
            killed = time.time()
            worker.kill()
            noticed = programs.await_event(run, "failure", killed)
            delays.append(programs.await_event(run, "checkpoint", noticed) - killed)
    most = 1 if bench.workloads.on_gpu else 0.5
    return Row(spread(delays, " s"), median(delays) <= most, notes=[f"noticed after {noticed - killed:.3f} s"])


def stop(bench):
    programs, delays = bench.programs, []
    case = bench.workloads.churn(4, 50_000_000)
    for _ in bench.repeats():
        with programs.started(programs.stint_command(case)) as run:
            programs.await_event(run, "checkpoint")
            asked = time.time()
            command = [programs.stint, "stop", programs.run_folder]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
                programs.wait(run, expected=75)
                delays.append(time.time() - asked)
    notes = [f"last checkpoint after {programs.event_times('checkpoint')[-1] - asked:.3f} s"]
    return Row(spread(delays, " s"), median(delays) <= 0.3, notes=notes)


def change(bench):
    """From the start of `stint set` until a checkpoint holds a step with the new value, in the same worker."""
    programs, delays = bench.programs, []
    case = replace(example("ink"), flags=("--checkpoint-every", "20ms"))
    with programs.started(programs.stint_command(case)) as run:
        programs.await_event(run, "checkpoint")
        worker = programs.worker()
        for wind, _ in enumerate(bench.repeats()):
            time.sleep(0.3)
            asked = time.time()
            programs.ask("set", programs.run_folder, f"wind={wind}")
            returned = time.time()
            applied = programs.await_event(run, "notice", asked)
            delays.append(programs.await_event(run, "checkpoint", applied) - asked)
        if programs.worker() != worker:
            raise RuntimeError("A change started a new worker.")
    notes = [f"`set` returned after {returned - asked:.3f} s; its step began after {applied - asked:.3f} s"]
    return Row(spread(delays, " s"), median(delays) <= 0.2, notes=notes)


def start_up(bench):
    programs, trivial = bench.programs, even_case(FOLD, rounds=1)
    pairs = alternate(
        bench, programs.time_baseline, programs.time_stint, trivial, trivial, lambda: not programs.differences()
    )
    extra = pairs.each(lambda theirs, ours: ours.wall - theirs.wall)
    row = ratio_row(pairs, 0)
    return Row(spread(extra, " s"), median(extra) <= 0.15, row.baseline, row.stint, equal=row.equal, notes=row.notes)


def memory(bench):
    programs, workloads, peaks, notes = bench.programs, bench.workloads, [], []
    heat = example("heat", width=16384, height=workloads.stated(8192, 64), steps=1000 if workloads.on_gpu else 10)
    for case in (heat, workloads.tiles_case(workloads.stated(1 << 18))):
        base = sum(programs.peak_mib(programs.baseline_command(case)).values())
        ours = programs.peak_mib(programs.stint_command(case))
        supervisor, worker = ours["stint"], ours["stint-worker"]
        if min(base, supervisor, worker) == 0:
            raise RuntimeError("A process's private memory could not be sampled.")
        peaks.append((supervisor, worker - base))
        notes.append(f"{case.workload}: baseline {base:.0f}, supervisor {supervisor:.0f}, worker {worker:.0f} MiB")
    supervisor, extra = (max(column) for column in zip(*peaks))
    measured = f"supervisor {supervisor:.0f} MiB; worker {extra:+.0f} MiB"
    return Row(measured, supervisor <= 64 and extra <= 512, notes=notes)
