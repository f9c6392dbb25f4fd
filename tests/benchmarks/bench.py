"""Measures Stint against a plain host program. Exits 1 if a row fails or results differ, not for a missed target."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import exec_rows
import growth
import overheads
import ratios
import real_rows
import suspension_rows
from programs import Programs
from report import Row, line, table
from workloads import Workloads

ROOT = Path(__file__).resolve().parents[2]


def workload(bench, name):
    return getattr(bench.workloads, name)()


def job(name, on_gpu, *flags, on_cpu=1.05):
    def measure(bench):
        most = on_gpu if bench.workloads.on_gpu else on_cpu
        return ratios.compare(bench, workload(bench, name).with_flags(*flags), most)[0]

    return f"{on_gpu}; {on_cpu} on a CPU", measure


def program(name, most):
    return str(most), lambda bench: exec_rows.ratio(bench, workload(bench, name), most)


def watched(make):
    return "1.10; 500 ms", lambda bench: ratios.under_watchdog(bench, make(bench.workloads))


def killed(make):
    return "the same bytes", lambda bench: exec_rows.killed_workers(bench, make(bench.workloads))


def tenfold(name):
    return "as the baseline", lambda bench: growth.tenfold(bench, workload(bench, name))


def tenfold_program(make):
    return "as the baseline", lambda bench: growth.tenfold(bench, make(bench.workloads), is_program=True)


# Each row has a target, and a function that measures it.
ROWS = {
    "even": job("even", 1.005),
    "even-2ms": job("even", 1.02, "--slice", "2ms"),
    "collatz": job("collatz", 1.01),
    "steps": job("steps", 1.02),
    "mandelbrot": job("mandelbrot", 1.03),
    "cube": job("cube", 1.03),
    "stencil": job("stencil", 1.03),
    "matrices": job("matrices", 1.05),
    "tiles": job("tiles", 0.7, on_cpu=1.2),
    "periods": job("periods", 0.5),
    "sweep": job("sweep", 1.0),
    "blocks": ("1.1", ratios.blocks),
    "stream": ("1.1", ratios.stream),
    "devices": ("1.03", ratios.devices),
    "long-items": watched(lambda workloads: workloads.darts(1 << 20, 0.2, 0.2)),
    "medium-items": watched(lambda workloads: workloads.darts(1 << 20, 0.02, 0.02)),
    "rising-cost": watched(lambda workloads: workloads.darts(6_000_000, 0, 0.06)),
    "uneven-items": watched(lambda workloads: workloads.mandelbrot()),
    "start-up": ("+0.15 s", overheads.start_up),
    "cpu": ("5% of a core", overheads.host_cpu),
    "kill": ("1 s; 0.5 s on a CPU", overheads.killed_worker),
    "stop": ("0.3 s", overheads.stop),
    "change": ("0.2 s", overheads.change),
    "memory": ("64 MiB; +512 MiB", overheads.memory),
    "exec-long": program("one_long_launch", 1.02),
    "exec-stencil": program("stencil", 1.02),
    "exec-search": program("search", 1.05),
    "exec-steps": program("steps", 1.05),
    "exec-transfers": program("transfers", 0.9),
    **real_rows.ROWS,
    "exec-round-trip": ("+25 µs", exec_rows.round_trip),
    "exec-start-up": ("+0.15 s", exec_rows.start_up),
    "exec-memory": ("64 MiB each; flat", exec_rows.memory),
    "exec-replay": ("2 s", exec_rows.replay),
    "exec-kills-search": killed(Workloads.search),
    "exec-kills-steps": killed(Workloads.steps),
    "exec-kills-chains": killed(real_rows.chains),
    "exec-kills-pipeline": killed(real_rows.pipeline),
    "exec-kills-openmm": killed(real_rows.water),
    **suspension_rows.ROWS,
}
SIZED = "even collatz steps mandelbrot cube stencil matrices tiles periods sweep blocks".split()
TENFOLD_ROWS = {name: tenfold(name) for name in SIZED}
TENFOLD_ROWS |= {name: tenfold_program(make) for name, make in growth.PROGRAMS.items()}


class Bench:
    """What one row works with."""

    def __init__(self, options, programs, folder, seconds_allowed):
        self.programs, self.folder, self.count = programs, folder, options.repeats
        self.by_hand, self.against, self.learn = options.by_hand, options.against, options.learn
        self.workloads = Workloads(programs, folder, options.seconds, options.share)
        self.deadline = time.monotonic() + seconds_allowed

    def repeats(self):
        """At least one, and no more than the row's time allows."""
        for index in range(self.count):
            began = time.monotonic()
            yield index
            if 2 * time.monotonic() - began > self.deadline:
                return


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"default: all of {' '.join(ROWS)}")
    add("--device", help="number or part of a name; default: the best GPU")
    add("--repeats", type=int, default=3, help="default: 3")
    add("--seconds", type=float, default=5, help="how long a run of a calibrated size takes; default: 5")
    add("--share", type=float, default=1, help="scales the sizes that the targets state, such as 1 GiB")
    add("--limit", type=float, default=float("inf"), help="seconds for the table; rows repeat less to keep to it")
    add("--timeout", type=float, help="seconds before one run counts as failed")
    add("--tenfold", action="store_true", help="instead, time each workload at its size and at ten times that")
    add("--by-hand", action="store_true", help="also time the baseline with hand-written slices and checkpoints")
    add("--learn", action="store_true", help="the suspend- rows use a warm-up run in place of --suspend")
    add("--plot", type=Path, help="draws the ratios in this .png file")
    add("--work", type=Path, default=ROOT / "build", help="a folder on the disk to measure")
    add("--programs", type=Path, default=ROOT / "build/release/bin", help="the folder of stint and stint-baseline")
    add("--against", type=Path, help="the folder of another build of stint, to time in turn with this one")
    options = parser.parse_args()
    known = TENFOLD_ROWS if options.tenfold else ROWS
    for name in set(options.rows) - set(known):
        parser.error(f"there is no row {name}; choose from {' '.join(known)}")
    options.rows = {name: known[name] for name in options.rows or known}
    options.timeout = options.timeout or (min(options.limit / 8, 600) * (10 if options.tenfold else 1))
    return options


def measure_rows(options, programs, work):
    end = time.monotonic() + options.limit
    for done, (name, (target, measure)) in enumerate(options.rows.items()):
        began, failed = time.monotonic(), False
        programs.longest_launch_ms = None
        try:
            if began > end:
                raise TimeoutError("The time limit was reached before this row.")
            with tempfile.TemporaryDirectory(dir=work) as folder:
                row = measure(Bench(options, programs, Path(folder), (end - began) / (len(options.rows) - done)))
        except Exception as error:  # the other rows are still worth having
            row, failed = Row(f"FAILED: {type(error).__name__}: {error}"), True
        text = line(name, target, row, programs.longest_launch_ms)
        print(f"{text} [{time.monotonic() - began:.0f} s]", *row.notes, sep="\n    ", flush=True)
        yield text, failed or row.equal is False, row.plotted


def main():
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.work.resolve()) as work:
        programs = Programs(options.programs.resolve(), Path(work), options.device, options.timeout)
        lines, faults, plotted = zip(*measure_rows(options, programs, Path(work)))
    print("\n{name}, {platform} {driver}\n".format(**programs.device))
    print(table(lines))
    if options.plot:
        from plot import draw  # Only this needs Matplotlib.

        draw({name: bar for name, bar in zip(options.rows, plotted) if bar}, programs.device["name"], options.plot)
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main())
