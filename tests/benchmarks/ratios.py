"""The rows that compare a job's time with the baseline's, from command to exit."""

import subprocess
from dataclasses import dataclass
from statistics import median

import numpy as np

from programs import Timing
from report import Row, counters, spread
from workloads import example


@dataclass
class Pairs:
    """Each of Stint's runs followed the baseline's run of the same index."""

    base: list
    stint: list
    equal: bool
    other: list  # These are the runs of the build that --against names.

    def each(self, figure):
        return [figure(theirs, ours) for theirs, ours in zip(self.base, self.stint)]


def alternate(bench, first, second, full, warm_up, same):
    pairs = Pairs([], [], True, [])
    for run in (first, second):
        run(warm_up)  # This fills the driver's cache of programs.
    if bench.against:
        with bench.programs.using(bench.against):
            second(warm_up)
    for _ in bench.repeats():
        if bench.against:
            with bench.programs.using(bench.against):
                pairs.other.append(second(full))
        pairs.base.append(first(full))
        pairs.stint.append(second(full))
        pairs.equal = same() and pairs.equal
    return pairs


def ratio_row(pairs, most):
    ratios = pairs.each(lambda theirs, ours: ours.wall / theirs.wall)
    unflushed = pairs.each(lambda theirs, ours: ours.wall / (theirs.wall - theirs.details.get("flush", 0)))
    against = [ours.wall / other.wall for ours, other in zip(pairs.stint, pairs.other)]
    return Row(
        spread(ratios) + (f"; {spread(against)} of the other build's time" if against else ""),
        median(ratios) <= most,
        *(f"{median(timing.wall for timing in side):.2f} s" for side in (pairs.base, pairs.stint)),
        unflushed=f"{median(unflushed):.3f}",
        equal=pairs.equal,
        plotted=(median(ratios), most),
        notes=[f"baseline: {pairs.base[-1].details}", counters(pairs.stint[-1])]
        + [f"the other build: {counters(timing)}" for timing in pairs.other[-1:]],
    )


def compare(bench, workload, most):
    programs = bench.programs
    runs = programs.time_baseline, programs.time_stint
    pairs = alternate(bench, *runs, workload.full, workload.warm_up, lambda: not programs.differences())
    row = ratio_row(pairs, most)
    row.notes.append(str(workload.full.params))
    if bench.by_hand and workload.has_hand_mode:
        by_hand = programs.time_baseline(workload.full, "hand").wall
        row.measured += f"; by hand {by_hand / median(timing.wall for timing in pairs.base):.3f}"
        row.equal = row.equal and not programs.differences()
    return row, pairs


def under_watchdog(bench, workload):
    """The limit is 2 s, so no launch may take over 500 ms."""
    row, pairs = compare(bench, workload.with_flags("--watchdog", "2s"), 1.1)
    restarts = sum(timing.details["restarts"] for timing in pairs.stint)
    row.measured += f"; {restarts} restarts"
    row.met = row.met and restarts == 0 and max(timing.details["longest_slice_ms"] for timing in pairs.stint) <= 500
    return row


def blocks(bench):
    row, pairs = compare(bench, bench.workloads.blocks(), 1.1)
    ratios = pairs.each(lambda theirs, ours: ours.details["kernel_s"] / theirs.details["compute"])
    row.measured += f"; kernels alone {median(ratios):.3f}"
    return row


def fed(bench, points, consume):
    command = [bench.programs.baseline, "produce", f"points={points}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as producer:
        return consume(producer.stdout)


def stream_to_cat(bench, points):
    wall = fed(bench, points, lambda pipe: bench.programs.wall_time(["cat"], stdin=pipe))
    bench.programs.output.replace(bench.folder / "points")
    return Timing(wall, {})


def stream_to_stint(bench, points):
    return fed(bench, points, lambda pipe: bench.programs.time_stint(example("stream"), stdin=pipe))


def density_of(path):
    points = np.memmap(path, "<f4", "r").reshape(-1, 2)
    density = np.zeros(256 * 256, np.int64)
    for first in range(0, len(points), 1 << 20):
        bins = ((points[first : first + (1 << 20)] + np.float32(4)) * np.float32(32)).astype(np.int32).clip(0, 255)
        density += np.bincount(bins[:, 1] * 256 + bins[:, 0], minlength=density.size)
    return density


def stream(bench):
    pairs = alternate(
        bench,
        lambda points: stream_to_cat(bench, points),
        lambda points: stream_to_stint(bench, points),
        bench.workloads.stated(50_000_000),
        20,
        lambda: np.array_equal(bench.programs.result("density"), density_of(bench.folder / "points")),
    )
    return ratio_row(pairs, 1.1)


def devices(bench):
    """Here the baseline is Stint on the one device."""
    programs, results = bench.programs, []
    cpus = [device for device in programs.devices if device["type"] == "CPU" and device != programs.device]
    if not cpus:
        return Row("needs a CPU device beside this one")

    def run(case, chosen):
        timing = programs.time_stint(case, chosen)
        results.append(programs.result("counts").tobytes())
        return timing

    workload = bench.workloads.even()
    pairs = alternate(
        bench,
        lambda case: run(case, [programs.device]),
        lambda case: run(case, [programs.device, cpus[0]]),
        workload.full,
        workload.warm_up,
        lambda: results[-1] == results[-2],
    )
    row = ratio_row(pairs, 1.03)
    row.notes = row.notes[1:]
    return row
