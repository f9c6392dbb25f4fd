"""Runs seeded sequences of OpenCL calls directly and under `stint exec` with faults, and compares all they read."""

import random
import shutil
import time
from collections import Counter

from checked_drivers import meet_driver
from host_runs import TESTS, HostRun
from programs import Stint
from simulation import DISCRETE_GPU, QUICK_RESETS, Driver


class ExecSoak:
    def __init__(self, scratch, seed, worker_kills_only=False, calls=1000):
        self.scratch, self.worker_kills_only, self.calls = scratch, worker_kills_only, calls
        self.random = random.Random(seed)
        self.faults, self.runs, self.reads = Counter(), 0, 0

    def driver(self, folder, hangs):
        return Driver(
            folder / "driver",
            **self.random.choice([DISCRETE_GPU, {}]),
            # Launches are stretched, so that most are cut.
            dear_item_ms=self.random.choice([0.0005, 0.002]),
            seed=self.random.getrandbits(32),
            faults=self.calls // 20,
            kinds=QUICK_RESETS * 4 + ["hang", "stall"] * hangs,
            places=["launch", "launch", "download", "download", "upload"],
            after_launches=self.random.choice(["5-15", "8-40"]),
        )

    def run_next(self):
        folder = self.scratch / "current"
        folder.mkdir()
        stint, seed, hangs = Stint(folder), self.random.getrandbits(32), self.random.random() < 0.15
        meet_driver(stint)
        run = HostRun(stint, folder / "program")
        program = ["/usr/bin/python3", TESTS / "exec/random_calls_program.py", seed, self.calls]
        driver = None if self.worker_kills_only else self.driver(folder, hangs)
        try:
            expected = run.directly(*program).out
            supervisor = run.start(
                *program,
                driver=driver,
                slice=self.random.choice(["1ms", "3ms"]),
                checkpoint_every=self.random.choice(["2ms", "20ms", "100ms"]),
                watchdog="500ms" if hangs else "none",
            )
            kills = self.calls // (200 if driver else 20)
            killed = run.kill_workers(supervisor, kills, lambda: time.sleep(self.random.uniform(0, 0.02)))
            assert supervisor.ends(0).out == expected, "the program read other bytes"
        except AssertionError as error:
            raise AssertionError(f"Sequence {seed}, with logs in {folder}: {error}") from error
        finally:
            stint.close()
        self.faults += Counter(fault["kind"] for fault in (driver.journal("fault") if driver else []))
        self.faults += Counter({"worker kill": killed})
        self.runs += 1
        self.reads += expected.count("\n")
        shutil.rmtree(folder)

    def totals(self):
        listed = ", ".join(f"{name} {count}" for name, count in sorted(self.faults.items()))
        return f"{self.faults.total()} faults in {self.runs} sequences, all {self.reads} reads right\n  faults: {listed}"
