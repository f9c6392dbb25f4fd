"""How time and private memory grow when a workload is ten times as large."""

from statistics import median

import real_rows
from report import Row
from workloads import Workload, mix_case


def growing(name, param, size, **fixed):
    def case(value):
        return mix_case(name, **{param: value}, **fixed)

    return Workload(case, size, case(1))


# In each of these programs, one thing grows.
PROGRAMS = {
    "exec-commands": lambda workloads: growing("round_trips", "count", 10_000),
    "exec-queues": real_rows.chains,
    "exec-buffers": lambda workloads: growing("buffers", "count", 5000),
    "exec-contexts": lambda workloads: growing("contexts", "count", 10),
    "exec-bytes": lambda workloads: growing("transfers", "dataset_size", workloads.stated(1 << 28, 256), count=4),
}


def tenfold(bench, workload, is_program=False):
    programs = bench.programs

    def measure(command_for, case):
        # Sampling the memory takes the longer the more is mapped, so it has a run of its own.
        mib = sum(programs.peak_mib(command_for(case)).values())
        return median(programs.wall_time(command_for(case)) for _ in bench.repeats()), mib

    def growth(command_for):
        programs.wall_time(command_for(workload.warm_up))
        small, large = (measure(command_for, workload.case(workload.size * n)) for n in (1, 10))
        text = f"{small[0]:.2f} to {large[0]:.2f} s, {small[1]:.0f} to {large[1]:.0f} MiB"
        return (large[0] / small[0], large[1] / small[1]), text

    theirs, their_text = growth(programs.baseline_command)
    ours, our_text = growth(programs.exec_command if is_program else programs.stint_command)
    # These cover the noise of the runs. A small process's memory moves by a tenth from sample to sample.
    time_noise, memory_noise = 1.05, 1.2
    return Row(
        "time {:.1f} against {:.1f}; memory {:.1f} against {:.1f}".format(ours[0], theirs[0], ours[1], theirs[1]),
        ours[0] <= time_noise * theirs[0] and ours[1] <= memory_noise * theirs[1],
        their_text,
        our_text,
        equal=programs.exec_is_equal() if is_program else not programs.differences(),
    )
