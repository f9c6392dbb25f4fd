"""Takes exec/living_program.py to its end through resets, kills, signals, stops and changed inputs.

Whatever it writes must be what it could have written without Stint, from the files as they were when it last started.
"""

import contextlib
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter

import numpy as np

from checked_drivers import meet_driver
from host_runs import TESTS, HostRun
from programs import Stint
from simulation import QUICK_RESETS, Driver
from soak_faults import while_alive, workers_of

sys.path.append(str(TESTS / "exec"))
from living_program import starting_point, stirred  # noqa: E402

# After this many supervisors a run is left in peace, so that it must end.
MOST_SITTINGS = 6


class LifeSoak:
    def __init__(self, scratch, seed, worker_kills_only=False, rounds=150):
        self.scratch, self.worker_kills_only, self.rounds = scratch, worker_kills_only, rounds
        self.random = random.Random(seed)
        self.faults, self.runs = Counter(), Counter()

    def run_next(self, habits=None):
        chance = self.random.random
        habits = habits or [self.random.choice(["plain", "saves", "carries_on"])] + [
            habit for habit in ("restarts", "races") if chance() < 0.4
        ]
        folder = self.scratch / "current"
        folder.mkdir()
        stint = Stint(folder)
        meet_driver(stint)
        run = HostRun(stint, folder / "program")
        salts = [self.random.getrandbits(32) for _ in range(self.rounds)]
        try:
            for sitting in range(MOST_SITTINGS + 1):
                if sitting > 0 and chance() < 0.4:
                    # What a racing kernel gave cannot be made again, so such a program differs from its first launch on.
                    first = starting_point(run.cwd)[0] if "races" in habits else self.random.randrange(self.rounds)
                    salts[min(first, self.rounds - 1)] ^= self.random.getrandbits(32) | 1
                    self.faults["changed input"] += 1
                if self.sit(run, habits, salts, folder / f"driver-{sitting}", is_last=sitting == MOST_SITTINGS):
                    break
        except AssertionError as error:
            raise AssertionError(f"A program that {habits}, with logs in {folder}: {error}") from error
        finally:
            stint.close()
        self.runs.update(habits)
        shutil.rmtree(folder)

    def sit(self, run, habits, salts, driver_folder, is_last):
        """One supervisor's life. Returns whether the program has finished."""
        (run.cwd / "input.txt").write_text(" ".join(map(str, salts)))
        first, start = starting_point(run.cwd)
        log = run.cwd / "log.txt"
        old_log = log.read_text() if log.exists() else ""
        old_stamp = log.stat().st_mtime_ns if log.exists() else 0
        resets = {"faults": 12, "kinds": QUICK_RESETS, "places": ["launch", "download"], "after_launches": "6-25"}
        driver = None if self.worker_kills_only or is_last else Driver(driver_folder, seed=self.random.getrandbits(32), launch_ms=1, **resets)
        program = [sys.executable, TESTS / "exec/living_program.py", *habits]
        every = self.random.choice(["5ms", "20ms", "100ms"])
        supervisor = run.start(*program, driver=driver, checkpoint_every=every, watchdog="none")

        def reach(rounds):
            is_there = lambda: log.exists() and log.stat().st_mtime_ns != old_stamp and log.read_text().count("\n") >= rounds
            return while_alive(supervisor, is_there)

        ending = "none" if is_last else self.random.choice(["signal", "signal", "stop", "supervisor kill"])
        rounds = sorted(self.random.randint(1, self.rounds * 2 // 3) for _ in range(4))
        for count in [] if is_last else rounds[:-1]:
            if reach(count) and (workers := workers_of(run, supervisor)):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(workers[0], signal.SIGKILL)
                    self.faults["worker kill"] += 1
        has_struck = ending != "none" and reach(rounds[-1])
        if has_struck:
            self.faults[ending] += 1
            pid = run.status()["program_pid"] if ending == "supervisor kill" else None
            if ending == "stop":
                run.command("stop", force=True, exits=None)
            else:
                supervisor.send_signal(signal.SIGKILL if pid else self.random.choice([signal.SIGINT, signal.SIGTERM]))
            while pid and os.path.exists(f"/proc/{pid}/cwd"):
                time.sleep(0.01)
        code = supervisor.ends(None).returncode
        # Three faults in a row at one work-group look like a kernel's own. Stint keeps the run, and says so.
        gave_up = code == 125 and "this one work-group fails every time" in supervisor.err and not is_last
        allowed = [0, 75, -signal.SIGKILL, -signal.SIGINT, -signal.SIGTERM] if has_struck else [0]
        assert gave_up or code in allowed, f"exit {code}:\n{supervisor.err[-3000:]}"
        self.faults.update(fault["kind"] for fault in (driver.journal("fault") if driver else []))

        self.check_files(run, first, start, salts)
        # An earlier log that this start could not write again is kept.
        if "differs" in supervisor.err and code >= 0 and not log.read_text().startswith(old_log):
            assert any(copy.read_text() == old_log for copy in run.folder.glob("saved-*/log.txt")), "a log is lost"
        if code == 0:
            with np.load(run.cwd / "result.npz") as result:
                assert np.array_equal(result["state"], stirred(start, salts[first:])), "the result is wrong"
                assert np.array_equal(result["seen"], result["folded"]), "program and device saw different races"
                assert result["signals"] <= 1, "a signal came twice"
        return code == 0

    @staticmethod
    def check_files(run, first, start, salts):
        saved_round, saved = starting_point(run.cwd)
        assert np.array_equal(saved, stirred(start, salts[first:saved_round])), "the restart file is wrong"
        state = start
        for line, salt in zip((run.cwd / "log.txt").read_text().splitlines(), salts[first:]):
            state = stirred(state, [salt])
            assert int(line.split()[1]) == state[-1], "the log is wrong"

    def totals(self):
        def listed(counts):
            return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))

        return f"{self.faults.total()} faults, every output right\n  faults: {listed(self.faults)}\n  habits: {listed(self.runs)}"
