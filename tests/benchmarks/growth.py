"""How time and private memory grow when a workload is ten times as large."""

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

    def growth(command_for):
        programs.time_and_memory(command_for(workload.warm_up))
        small, large = (programs.time_and_memory(command_for(workload.case(workload.size * n))) for n in (1, 10))
        return large.wall / small.wall, large.wall - small.wall, large.total_mib() - small.total_mib()

    theirs = growth(programs.baseline_command)
    ours = growth(programs.exec_command if is_program else programs.stint_command)
    return Row(
        f"{ours[1] / theirs[1]:.3f} of the baseline's added time; {ours[2] - theirs[2]:+.0f} MiB",
        # These margins cover the noise of a single run.
        ours[1] <= 1.05 * theirs[1] and ours[2] <= theirs[2] + 64,
        *(f"{times:.1f} times, {mib:+.0f} MiB" for times, _, mib in (theirs, ours)),
        equal=programs.exec_is_equal() if is_program else not programs.differences(),
    )
