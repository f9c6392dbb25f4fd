"""Puts seeded faults through real processes, over every kind of job, and checks every result.

The seed decides the jobs, flags and faults. Where a kill lands also depends on the machine's timing.
"""

import argparse
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

from cases import prepare_case
from checked_drivers import meet_driver
from exec_soak import ExecSoak
from kinds import DIVISIBLE, KINDS, TILED, TWO_DEVICES, prepare_kind
from life_soak import LifeSoak
from programs import DEVICE, Stint
from runs import Run
from soak_faults import Tormentor

# Beside the kinds: swaps, batched steps, a flag, local memory, strides and a text stream.
CASES = {
    "atomics": {"count": 20011},
    "batches": {"steps": 3001},
    "until": {"last": 203},
    "reduction": {},
    "step_order": {"count": 2000},
    "tiles_steps": {"steps": 2},
    "tiles_strides": {},
    "stream_text": {},
}


class Soak:
    def __init__(self, scratch, seed, device=DEVICE, worker_kills_only=False):
        self.scratch, self.device, self.worker_kills_only = scratch, device, worker_kills_only
        self.random = random.Random(seed)
        self.faults, self.runs, self.jobs, self.queue = Counter(), Counter(), {}, []
        self.gave_up = 0

    def job(self, name):
        if name not in self.jobs:
            folder = self.scratch / name
            if name in CASES:
                self.jobs[name] = prepare_case(name, folder, **CASES[name])
            else:
                rows = 1_000_003 if name == "range" else 5003
                steps = 1 if name == "range" else 12 if name in TILED else 200
                self.jobs[name] = prepare_kind(name, folder, rows, steps, tiles=16)
        return self.jobs[name]

    def next_run(self):
        """Every job and way of running it comes once before any comes again."""
        if not self.queue:
            # Two devices are made by a setting of PoCL's.
            ways = ["shards"] if self.device or self.worker_kills_only else ["shards", "devices"]
            self.queue = [(name, "whole") for name in [*KINDS, *CASES]]
            self.queue += [(name, way) for name in DIVISIBLE for way in ways]
            self.random.shuffle(self.queue)
        return self.queue.pop()

    def run_one(self, name, way):
        job, folder = self.job(name), self.scratch / "current"
        folder.mkdir()
        stint = Stint(folder)
        meet_driver(stint)
        stint.environment |= TWO_DEVICES if way == "devices" else {}
        seed = self.random.getrandbits(32)
        tormentor = Tormentor(random.Random(seed), folder, self.worker_kills_only)
        whole = Run(stint, job, f"{seed}.run")
        parts = [whole.beside(f"{seed}-{k}.run") for k in range(2)] if way == "shards" else [whole]
        try:
            for k, part in enumerate(parts):
                tormentor.see_through(
                    part,
                    device="all" if way == "devices" else self.device,
                    shard=f"{k}/2" if way == "shards" else None,
                    replay=job.stdin is not None,
                )
            if way == "shards":
                whole.command("merge", *[part.name for part in parts])
            whole.assert_right()
            whole.command("verify")
        except AssertionError as error:
            raise AssertionError(f"{whole.folder} ({way}), with logs in {folder}: {error}") from error
        finally:
            stint.close()
        self.faults += tormentor.struck
        self.gave_up += tormentor.gave_up
        self.runs[name if way == "whole" else way] += 1
        for path in {folder, whole.folder, *[part.folder for part in parts]}:
            shutil.rmtree(path)

    def run_next(self):
        self.run_one(*self.next_run())

    def totals(self):
        def listed(counts):
            return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))

        return (
            f"{self.faults.total()} faults in {self.runs.total()} runs, every result right; "
            f"resumed after exit 4: {self.gave_up}\n  faults: {listed(self.faults)}\n  runs: {listed(self.runs)}"
        )


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="faults that must strike (10000)")
    parser.add_argument("--seed", type=int, default=1, help="(1)")
    parser.add_argument("--device", default=DEVICE, help="as for stint run")
    parser.add_argument("--worker-kills-only", action="store_true", help="needs no simulated driver")
    parser.add_argument("--exec", action="store_true", help="runs generated OpenCL calls under stint exec, and no jobs")
    parser.add_argument("--lives", action="store_true", help="runs programs that catch signals, restart and race, and no jobs")
    options = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its runs end with it
    scratch = Path(tempfile.mkdtemp(prefix="stint-soak-"))
    if options.exec:
        soak = ExecSoak(scratch, options.seed, options.worker_kills_only)
    elif options.lives:
        soak = LifeSoak(scratch, options.seed, options.worker_kills_only)
    else:
        soak = Soak(scratch, options.seed, options.device, options.worker_kills_only)
    began = printed = time.monotonic()
    while soak.faults.total() < options.count:
        soak.run_next()
        if time.monotonic() - printed > 30:
            printed = time.monotonic()
            print(f"{printed - began:.0f} s: {soak.totals()}", flush=True)
    print(f"Passed with seed {options.seed} in {time.monotonic() - began:.0f} s: {soak.totals()}")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
