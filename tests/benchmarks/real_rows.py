"""The rows of programs that do what real ones do: they use libraries, several queues, pinned memory and small waits."""

from dataclasses import replace
from statistics import median

import exec_rows
from programs import Case
from ratios import ratio_row
from report import spread
from workloads import EXAMPLES, Workload, mix_case


def rounds_for(workloads, items, seconds):
    """The rounds for which one launch of that many items takes this long."""
    rounds = max(4, (2**34 if workloads.on_gpu else 2**24) // max(items, 2**17 if workloads.on_gpu else 256))

    def took(each):
        return workloads.laps(mix_case("frames", dataset_size=items, rounds=each, count=4))["compute"] / 4

    # The time of the read after each launch varies by half, so the launch must take far longer.
    bare = took(1)
    while (whole := took(rounds)) < 8 * bare:
        rounds *= 4
    return max(1, round(rounds * seconds / (whole - bare)))


def counted(workloads, case, trial):
    """`case` takes a count of repetitions. `trial` is a count that is enough to time."""
    count = round(trial * workloads.seconds / workloads.laps(case(trial))["compute"])
    return Workload(case, max(1, count), case(1))


def with_launches_of(name, items, seconds, trial):
    def make(workloads):
        # A small launch must leave most of a CPU idle too.
        size = workloads.stated(items, 256) if items > 4096 else items if workloads.on_gpu else 256
        rounds = rounds_for(workloads, size, seconds)
        return counted(workloads, lambda count: mix_case(name, dataset_size=size, rounds=rounds, count=count), trial)

    return make


pipeline = with_launches_of("pipeline", 1 << 24, 5e-3, 10)
chains = with_launches_of("chains", 4096, 200e-6, 200)


def exchanges(workloads):
    rounds = rounds_for(workloads, 256, 20e-6)
    return counted(workloads, lambda count: mix_case("exchanges", rounds=rounds, count=count), 2000)


def contexts(workloads):
    count = 10 if workloads.on_gpu else 60
    return Workload(lambda size: mix_case("contexts", count=size), count, mix_case("contexts", count=1))


def uneven_launch(workloads):
    side, job = 8192 if workloads.on_gpu else 1024, EXAMPLES / "mandelbrot" / "job.toml"
    workload = workloads.calibrated(
        lambda size: Case("uneven_launch", job, dict(side=side, iterations=size)), 1, 40_000, 10**7, False
    )
    return workload.with_flags("--watchdog", "2s")


def library_case(library, workload, **params):
    return replace(mix_case(workload, **params), program=f"stint-bench-{library}")


def opencv(workloads):
    width, height = (3840, 2160) if workloads.on_gpu else (320, 180)

    def case(count):
        return library_case("opencv", "video", width=width, height=height, count=count)

    workloads.laps(case(1))  # The first frame builds the kernels.
    return counted(workloads, case, 2)


def water(workloads):
    molecules, trial = (9000, 1000) if workloads.on_gpu else (343, 10)
    return counted(workloads, lambda steps: library_case("openmm", "water", molecules=molecules, steps=steps), trial)


def openmm(bench):
    """The ratio is that of the steps alone."""
    workload = water(bench.workloads)
    pairs = exec_rows.pairs_of(bench, workload.full, workload.warm_up)
    ratios = pairs.each(lambda theirs, ours: ours.details["compute"] / theirs.details["compute"])
    row = ratio_row(pairs, 0)
    row.notes.append(str(workload.full.params))
    measured = f"{spread(ratios)}; {row.measured} to exit"
    return replace(row, measured=measured, met=median(ratios) <= 1.1, unflushed="", plotted=(median(ratios), 1.1))


def program(make, most):
    return str(most), lambda bench: exec_rows.ratio(bench, make(bench.workloads), most)


ROWS = {
    "exec-openmm": ("1.1", openmm),
    "exec-opencv": program(opencv, 1.05),
    "exec-pipeline": program(pipeline, 1.5),
    "exec-chains": program(chains, 1.1),
    "exec-exchanges": program(exchanges, 1.3),
    "exec-frames": program(with_launches_of("frames", 1 << 24, 30e-3, 5), 1.0),
    "exec-uneven": program(uneven_launch, 1.08),
    "exec-contexts": program(contexts, 3),
}
