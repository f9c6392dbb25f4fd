"""The rows that compare a host program under `stint exec` with the same program run directly."""

import json
import random
import time
from contextlib import suppress
from statistics import median

import psutil

from programs import Timing
from ratios import alternate, ratio_row
from report import Row, spread
from workloads import FOLD, even_case, mix_case


def pairs_of(bench, full, warm_up, time_exec=None):
    programs = bench.programs
    return alternate(
        bench, programs.time_baseline, time_exec or programs.time_exec, full, warm_up, programs.exec_is_equal
    )


def ratio(bench, workload, most):
    row = ratio_row(pairs_of(bench, workload.full, workload.warm_up), most)
    if bench.programs.longest_launch_ms > 1000:
        raise RuntimeError("A long launch was not cut, so the program was not protected.")
    row.unflushed = ""  # It is the same program, so both sides flush.
    row.notes.append(str(workload.full.params))
    return row


def extra_time(bench, full, warm_up, most, unit, in_units):
    pairs = pairs_of(bench, full, warm_up)
    extra = pairs.each(lambda theirs, ours: in_units(ours.wall - theirs.wall))
    row = ratio_row(pairs, 0)
    return Row(spread(extra, unit), median(extra) <= most, row.baseline, row.stint, equal=row.equal, notes=row.notes)


def round_trip(bench):
    workload = bench.workloads.round_trips()
    return extra_time(bench, workload.full, workload.warm_up, 25, " µs", lambda more: more / workload.size * 1e6)


def start_up(bench):
    trivial = even_case(FOLD, rounds=1)
    return extra_time(bench, trivial, trivial, 0.15, " s", lambda more: more)


def memory(bench):
    programs, workload = bench.programs, bench.workloads.steps()
    few, many = (programs.peak_mib(programs.exec_command(workload.case(workload.size * n))) for n in (1, 10))
    # The program has no driver in it under Stint, so all of its memory is counted as the client's.
    client, supervisor = (many[name] for name in ("stint-baseline", "stint"))
    rise = max(many[name] - few[name] for name in many.keys() & few.keys())
    return Row(
        f"client {client:.0f} MiB; supervisor {supervisor:.0f} MiB; {rise:+.1f} MiB at most for ten times the commands",
        max(client, supervisor) <= 64 and rise <= 8,
        notes=[f"{workload.size} commands: {few}", f"ten times: {many}"],
    )


def replay(bench):
    """A script is stopped after its program has sent a million commands. The time is that of the whole resume."""
    programs, hold, held = bench.programs, bench.folder / "hold", bench.folder / "held"
    count = bench.workloads.stated(500_000)
    command = programs.exec_command(mix_case("round_trips", count=count))
    split = command.index("--") + 1
    script = 'hold=$1 held=$2; shift 2; "$@" && touch "$held"; while [ -e "$hold" ]; do sleep 0.1; done'
    hold.touch()
    with programs.started([*command[:split], "sh", "-c", script, "sh", hold, held, *command[split:]]) as run:
        programs.poll(held.exists, 0.1)
        programs.ask("stop", programs.run_folder)
        programs.wait(run, 75)
    hold.unlink()
    result = programs.exec_folder / "counter.raw"
    result.unlink()
    slices = programs.status()["slices"]
    took = programs.wall_time([programs.stint, "resume", programs.run_folder])
    return Row(
        f"{took:.2f} s for {2 * count} commands; {programs.status()['slices'] - slices} slices",
        took <= 2,
        equal=int.from_bytes(result.read_bytes(), "little") == count,
    )


def killed_workers(bench, workload):
    """Each of the first 25 workers is killed, at a random moment soon after its first checkpoint."""
    programs, moments = bench.programs, random.Random(1)

    def events():
        log = programs.run_folder / "events.jsonl"
        return [json.loads(line)["event"] for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    def has_new_checkpoint(kills):
        kinds = [kind for kind in events() if kind in ("failure", "checkpoint")]
        return kinds.count("failure") >= kills and kinds[-1:] == ["checkpoint"]

    def run_with_kills(case):
        began, kills = time.perf_counter(), 0
        with programs.started(programs.exec_command(case, "--checkpoint-every", "50ms", "--reset-limit", "off")) as run:
            while kills < 25 and case != workload.warm_up and run.poll() is None:
                time.sleep(moments.uniform(0.005, 0.05))
                for worker in programs.status()["worker_pids"] if has_new_checkpoint(kills) else []:
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(worker).kill()
                        kills += 1
            programs.wait(run)
        return Timing(time.perf_counter() - began, programs.status())

    pairs = pairs_of(bench, workload.full, workload.warm_up, run_with_kills)
    kills = sum(timing.details["restarts"] for timing in pairs.stint)
    return Row(f"{kills} kills", pairs.equal and kills > 0, equal=pairs.equal)
