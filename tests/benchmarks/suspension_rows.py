"""The rows whose work-items are too long for a watchdog of 2 s, so that Stint must stop inside them."""

import shutil
from dataclasses import replace
from struct import pack

from launch_times import MOST_ROUNDS, Probe, in_own_process
from programs import Case
from ratios import alternate, ratio_row
from workloads import EXAMPLES, JOBS, example

GROUP = 256
CHAIN_ITEM_S = 0.2
LEARNING_S = 1.2
# Sizes come from launches of a few hundredths of a second, and a run must not fall short of --seconds.
MARGIN = 1.08


def darts_per_round(probe, count):
    return probe.seconds_per_round([count], [GROUP], lambda rounds: [pack("Q", count), pack("I", rounds), pack("I", 0)])


def size_long_items(device, source, items_per_unit):
    """The items, and the seconds for each round."""
    probe = Probe(device, source, "darts")
    count = probe.compute_units * items_per_unit or 1024
    return count, darts_per_round(probe, count)


def size_chain(device, source, seconds):
    """As many items as take these seconds, and the rounds for which one group alone takes CHAIN_ITEM_S."""
    probe = Probe(device, source, "darts")
    rounds, full = CHAIN_ITEM_S / darts_per_round(probe, GROUP), probe.compute_units * 2048
    return max(1, round(full * seconds / (darts_per_round(probe, full) * rounds) / GROUP)) * GROUP, round(rounds)


def mandelbrot_per_round(device, side):
    probe = Probe(device, EXAMPLES / "mandelbrot/mandelbrot.cl", "mandelbrot")
    view = [pack("f", value) for value in (-0.65, 0, 3.2 / side)]
    return probe.seconds_per_round([side, side], None, lambda rounds: [pack("I", rounds), *view])


def rounds_for(seconds, per_round):
    return max(1, min(MOST_ROUNDS, round(seconds * MARGIN / per_round)))


def kernel_case(bench, macro):
    folder = shutil.copytree(JOBS / "long_items", bench.folder / "long_items")
    source = folder / "long_items.cl"
    source.write_text(f"#define {macro}\n{source.read_text()}")
    return Case("darts", folder / "job.toml", {})


def compare(bench, case, kernel, most, as_job):
    """`case` gives a run of so many seconds. For 0, it has next to no work."""
    programs = bench.programs
    time_stint, is_equal = programs.time_exec, programs.exec_is_equal
    if as_job:
        time_stint, is_equal = programs.time_stint, lambda: not programs.differences()

    def watched(seconds):
        return replace(case(seconds), flags=("--watchdog", "2s", *(() if bench.learn else ("--suspend", kernel))))

    if bench.learn:
        time_stint(watched(LEARNING_S))
        programs.longest_launch_ms = None
    full = watched(bench.workloads.seconds)
    pairs = alternate(bench, programs.time_baseline, time_stint, full, watched(0), is_equal)
    row = ratio_row(pairs, most)
    restarts = sum(timing.details["restarts"] for timing in pairs.stint)
    row.measured += f"; {restarts} restarts"
    row.met = row.met and restarts == 0 and max(timing.details["longest_slice_ms"] for timing in pairs.stint) <= 500
    row.unflushed = row.unflushed if as_job else ""
    row.notes.append(str(full.params))
    if min(timing.wall for timing in pairs.base) < bench.workloads.seconds:
        row.measured += "; shorter than --seconds"
    return row


def long_items(macro, items_per_unit, most=1.1):
    """A program with one launch. Without `items_per_unit` it has 1,024 items."""

    def measure(bench):
        base = kernel_case(bench, macro)
        count, per_round = in_own_process(size_long_items, bench.programs.device["name"], base.source, items_per_unit)

        def case(seconds):
            return replace(base, params=dict(count=count, first=rounds_for(seconds, per_round), rise=0))

        return compare(bench, case, "darts", most, as_job=False)

    return f"{most:.2f}; 500 ms", measure


def chain(bench):
    base, full_s = kernel_case(bench, "CHAIN"), bench.workloads.seconds
    count, rounds = in_own_process(size_chain, bench.programs.device["name"], base.source, full_s * MARGIN)

    def case(seconds):
        groups = max(1, round(count * seconds / full_s / GROUP))
        return replace(base, params=dict(count=groups * GROUP, first=rounds if seconds else 1, rise=0))

    return compare(bench, case, "darts", 1.1, as_job=True)


def uneven(bench):
    """The job of the row `uneven-items`."""
    side = 8192 if bench.workloads.on_gpu else 1024
    per_round = in_own_process(mandelbrot_per_round, bench.programs.device["name"], side)

    def case(seconds):
        # The baseline writes the size into its source, so the warm-up must have the same one.
        return example("mandelbrot", width=side, height=side, iterations=rounds_for(seconds, per_round))

    return compare(bench, case, "mandelbrot", 1.1, as_job=True)


ROWS = {
    **{
        f"suspend-{macro.lower()}-{size}": long_items(macro, items_per_unit)
        for macro in ("HASH", "ODE", "DOUBLES", "TIGHT", "PRODUCT")
        for size, items_per_unit in (("1024", 0), ("full", 2048))
    },
    # So few that all are resident at once, although each needs many registers.
    "suspend-photons": long_items("PHOTONS", 512, 1.15),
    "suspend-uneven": ("1.10; 500 ms", uneven),
    "suspend-chain": ("1.10; 500 ms", chain),
}
