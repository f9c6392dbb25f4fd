"""Runs generated kernels directly, and under Stint with their work-items stopping at every chance, and compares.

Workers are killed, and runs are stopped and resumed, in the middle of some launches. The seed and the device decide each
kernel. It exits 1 if a kernel gave other bytes or failed under Stint, or if none was rewritten and compared.
"""

import argparse
import contextlib
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from drivers import BUILD, DRIVERS, is_installed
from generated_host import results
from kernel_generator import Device, generate
from processes import Process
from soak_faults import workers_of

HOST = [sys.executable, "-S", str(Path(__file__).resolve().with_name("generated_host.py"))]
QUICK = {"POCL_WORK_GROUP_SPECIALIZATION": "0", "OCLGRIND_NUM_THREADS": "1"}
REWRITTEN = re.compile(r"Kernel '(\w+)' now stops inside its work-items")
REFUSED = re.compile(r"Kernel '(\w+)' cannot stop inside its work-items: (.*)")
OUTCOMES = ["same", "different", "failed", "refused", "not rewritten", "driver failed", "driver wrong"]
# In a batch with faults, a launch has this chance of one. Other batches are spared the cost of checkpoints.
FAULTS_IN_A_ROUGH_BATCH = 0.5


def write_plan(folder, kernels, per_program, options):
    """Puts kernels that are built alike into one program, and returns the names in the order of their launches."""
    folder.mkdir(parents=True)
    alike, plan = defaultdict(list), []
    for kernel in kernels:
        alike[kernel.options, len(kernel.units), kernel.embeds_headers].append(kernel)
    for (standard, unit_count, embeds), group in alike.items():
        for first in range(0, len(group), per_program):
            members = group[first : first + per_program]
            headers = {name: text for member in members for name, text in member.headers.items()}
            units = {f"{members[0].name}-{k}.cl": "\n".join(each.units[k] for each in members) for k in range(unit_count)}
            for name, text in (units | headers).items():
                (folder / name).write_text(text)
            words = [standard, options, f"-I {folder}" if headers and not embeds else ""]
            plan.append(
                {
                    "units": list(units),
                    "embedded": list(headers) if embeds else [],
                    "options": " ".join(filter(None, words)),
                    "launches": [member.launch for member in members],
                }
            )
    (folder / "plan.json").write_text(json.dumps(plan))
    return [launch["name"] for program in plan for launch in program["launches"]]


@dataclass
class Sitting:
    """One process of the host or of Stint, watched until it ends or has been silent for too long."""

    process: Process
    patience: float
    folder: Path | None = None  # Stint's
    timed_out: bool = False

    def watch(self, interval, look=lambda: None):
        size, since = -1, 0
        try:
            while self.process.poll() is None and not self.timed_out:
                look()
                if size != (size := self.process.out_file.stat().st_size):
                    since = time.monotonic()
                self.timed_out = time.monotonic() - since > self.patience
                time.sleep(interval)
        finally:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)  # It leads a session of its own.
                self.process.wait()
        return self

    def ending(self):
        how = f"no progress for {self.patience:g} s" if self.timed_out else f"exit {self.process.returncode}"
        return f"{how}: {' '.join(self.process.err.split())[-300:]}"

    def checkpoints(self):
        with contextlib.suppress(OSError, IndexError):
            return json.loads((self.folder / "status.stint").read_text().splitlines()[1])["counters"]["checkpoints"]
        return 0


class Striker:
    """Strikes a chosen launch once it has had some checkpoints and has not ended, so that the last lies in its middle."""

    def __init__(self, chosen):
        self.chosen = chosen  # For a kernel's name: the fault, and how many checkpoints come before it.
        self.launch, self.first_checkpoint, self.stopped = None, 0, False

    def look(self, sitting):
        checkpoints = sitting.checkpoints()
        steps = re.findall(r"^(k\d+) (begins|gave|failed)", sitting.process.out, re.MULTILINE)
        if self.stopped or not steps or steps[-1][1] != "begins" or (name := steps[-1][0]) not in self.chosen:
            return
        if name != self.launch:
            self.launch, self.first_checkpoint = name, sitting.checkpoints()
        fault, wanted = self.chosen[name]
        if checkpoints - self.first_checkpoint < wanted:
            return
        del self.chosen[name]
        if fault == "stop":
            self.stopped = True
            sitting.process.send_signal(signal.SIGTERM)
        else:
            for worker in workers_of(sitting, sitting.process):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)


class SuspensionSoak:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        own = {"XDG_STATE_HOME": str(scratch / "state"), "POCL_CACHE_DIR": str(scratch / "pocl")}
        self.environment = QUICK | os.environ | own | DRIVERS.get(options.driver, {})
        described = json.loads(subprocess.run(HOST, env=self.environment, stdout=subprocess.PIPE, check=True).stdout)
        self.device_name, self.device = described.pop("name"), Device(**described)
        self.outcomes, self.faults, self.constructs, self.refusals = Counter(), Counter(), Counter(), Counter()
        self.lock, self.began, self.is_ending = threading.Lock(), time.monotonic(), False
        self.printed = self.began

    def start(self, command, folder, log, variables=None):
        environment = self.environment | (variables or {})
        process = Process([str(word) for word in command], folder / log, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
        return Sitting(process, self.options.timeout, folder / "run")

    def planned(self, parent, kernels):
        folder = Path(tempfile.mkdtemp(dir=parent)) / "batch"
        return folder, write_plan(folder, kernels, self.options.per_program, self.options.build_options)

    def directly(self, parent, kernels, variables=None):
        """Each kernel's result. One that shared a failed build or a crash is tried again alone."""
        found = {}
        while kernels:
            folder, order = self.planned(parent, kernels)
            sitting = self.start([*HOST, "plan.json"], folder, "direct", variables).watch(0.02)
            now = results(sitting.process.out)
            if unended := [name for name in order if name not in now]:
                now[unended[0]] = ("failed", sitting.ending())
            for kernel in kernels:
                if len(kernels) > 1 and now.get(kernel.name, [""])[0] == "failed":
                    now |= self.directly(parent, [kernel], variables)
            found |= now
            kernels = [kernel for kernel in kernels if kernel.name not in found]
        return found

    def choose_faults(self, kernels):
        chance, share = random.Random(kernels[0].seed), self.options.faults
        if chance.random() >= share / FAULTS_IN_A_ROUGH_BATCH:
            return {}
        return {
            kernel.name: ("stop" if chance.random() < self.options.stops else "kill", chance.choice([1, 1, 2, 3, 5]))
            for kernel in kernels
            if chance.random() < max(share, FAULTS_IN_A_ROUGH_BATCH)
        }

    def under_stint(self, folder, kernels):
        """Returns the last sitting, whose output is whole since a resumed program starts again, and all notices."""
        stint, striker, notices = self.options.stint, Striker(self.choose_faults(kernels)), ""
        flags = ["--dir", "run", "--slice", "1us", "--reset-limit", "off", *shlex.split(self.options.flags)]
        flags += ["--checkpoint-every", "1us" if striker.chosen else "1h"]
        command = [stint, "exec", *flags, "--", *HOST, "plan.json"]
        for count in range(len(kernels) + 1):
            sitting = self.start(command, folder, f"stint-{count}")
            if striker.chosen:
                sitting.watch(0.001, lambda: striker.look(sitting))
            else:
                sitting.watch(0.02)
            notices += sitting.process.err
            is_stopped = striker.stopped and sitting.process.returncode == 75
            with self.lock:
                self.faults.update({"kills": sitting.process.err.count("signal 9"), "stops": int(is_stopped)})
            if not is_stopped:
                break
            command, striker.stopped = [stint, "resume", "run"], False
        return sitting, notices

    def driver_is_wrong(self, parent, kernel, expected, got):
        """Whether another driver sides with Stint against this one, on the results that no driver may choose."""
        other = "pocl3" if kernel.options else "oclgrind"  # Oclgrind knows only OpenCL C 1.2.
        if self.options.driver not in set(DRIVERS) - {other} or not is_installed(other) or expected[1::2] == got[1::2]:
            return False
        return self.directly(parent, [kernel], DRIVERS[other])[kernel.name][1::2] == got[1::2]

    def judge(self, folder, kernel, expected, got, notices):
        if got[0] == "failed":
            return "failed", got[1]
        if got != expected:
            is_theirs = self.driver_is_wrong(folder.parent, kernel, expected, got)
            return "driver wrong" if is_theirs else "different", f"directly {expected[1:]}, under Stint {got[1:]}"
        if refusal := dict(REFUSED.findall(notices)).get(kernel.name):
            return "refused", refusal
        return "same" if kernel.name in REWRITTEN.findall(notices) else "not rewritten", ""

    def run_batch(self, seeds):
        if self.is_ending or time.monotonic() - self.began > self.options.limit:
            return
        parent = Path(tempfile.mkdtemp(dir=self.scratch))
        kernels = [generate(seed, self.device) for seed in seeds]
        expected = self.directly(parent, kernels)
        for kernel in kernels:
            if expected[kernel.name][0] == "failed":
                self.record(kernel, "driver failed", expected[kernel.name][1])
        kernels = [kernel for kernel in kernels if expected[kernel.name][0] == "gave"]
        while kernels and not self.is_ending:
            folder, order = self.planned(parent, kernels)
            sitting, notices = self.under_stint(folder, kernels)
            got = results(sitting.process.out)
            unended = [name for name in order if name not in got]
            if unended or sitting.process.returncode:
                got[(unended or order[-1:])[0]] = ("failed", sitting.ending())
            for kernel in kernels:
                if kernel.name in got:
                    self.record(kernel, *self.judge(folder, kernel, expected[kernel.name], got[kernel.name], notices), folder)
            kernels = [kernel for kernel in kernels if kernel.name not in got]
        shutil.rmtree(parent, ignore_errors=True)

    def save(self, kernel, outcome, why, batch):
        """Keeps the kernel alone, and the sources and logs of its batch. Returns the command that repeats it."""
        options = self.options
        folder = options.keep.resolve() / f"{options.driver}-{kernel.seed}"
        shutil.rmtree(folder, ignore_errors=True)
        write_plan(folder, [kernel], 1, options.build_options)
        if batch and outcome != "refused":
            shutil.copytree(batch, folder / "batch", ignore=shutil.ignore_patterns("run"))
        words = ["scripts/soak", "--suspend", "--driver", options.driver, "--seed", kernel.seed, "--count", 1]
        words += ["--faults", 0, "--stint", options.stint, f"--flags={options.flags}"]
        words += [f"--build-options={options.build_options}"] * bool(options.build_options)
        command = shlex.join(map(str, words))
        (folder / "repeat.txt").write_text(f"{command}\n{outcome}: {why}\n")
        return f"{command}  # {folder}"

    def record(self, kernel, outcome, why, batch=None):
        with self.lock:
            self.outcomes[outcome] += 1
            if outcome == "same":
                self.constructs.update(kernel.constructs)
            elif outcome != "not rewritten":
                print(f"{kernel.name} {outcome}: {why}\n  {self.save(kernel, outcome, why, batch)}", flush=True)
            if outcome == "refused":
                self.refusals[re.sub(r"^.*?:\d+: |(?<=[a-z_])\d+", "", why)] += 1
            if time.monotonic() - self.printed > 30:
                self.printed = time.monotonic()
                print(self.totals(), flush=True)

    def run(self):
        options = self.options
        # Stint checks a driver when it first meets it. The batches share this one check.
        self.start([options.stint, "devices", "--check"], self.scratch, "check").watch(0.02)
        seeds = range(options.seed, options.seed + options.count)
        with ThreadPoolExecutor(options.processes) as pool:
            try:
                list(pool.map(self.run_batch, [seeds[at : at + options.batch] for at in range(0, len(seeds), options.batch)]))
            finally:
                self.is_ending = True

    def totals(self):
        counts = ", ".join(f"{name} {self.outcomes[name]}" for name in OUTCOMES)
        faults = f"kills {self.faults['kills']}, stops {self.faults['stops']}"
        return f"{self.outcomes.total()} kernels in {time.monotonic() - self.began:.0f} s: {counts}; {faults}"

    def report(self):
        constructs = ", ".join(f"{name}: {count}" for name, count in sorted(self.constructs.items()))
        refusals = [f"Refused {count} times: {why}" for why, count in self.refusals.most_common()]
        return "\n".join([f"Constructs of those that were the same: {constructs}", *refusals, self.device_name, self.totals()])


def parse_options(arguments=None):
    parser = argparse.ArgumentParser(prog="scripts/soak --suspend", description=__doc__)
    add = parser.add_argument
    add("--suspend", action="store_true", help=argparse.SUPPRESS)
    add("--driver", choices=[*DRIVERS, "environment"], default="environment", help="(the environment's)")
    add("--seed", type=int, default=1, help="the first kernel's (1)")
    add("--count", type=int, default=1000, help="kernels (1000)")
    add("--processes", type=int, default=1, help="batches at a time (1)")
    add("--batch", type=int, default=40, help="kernels in one run of the host program (40)")
    add("--per-program", type=int, default=8, help="the most kernels in one OpenCL program (8)")
    add("--limit", type=float, default=float("inf"), help="seconds after which no batch begins")
    add("--timeout", type=float, default=60, help="seconds that one kernel may take (60)")
    add("--faults", type=float, default=0.1, help="the share of launches chosen for a kill or a stop (0.1)")
    add("--stops", type=float, default=0.1, help="the share of those that are stopped and resumed (0.1)")
    add("--build-options", default="", help="for every program, as in --build-options=-cl-opt-disable")
    add("--flags", default="--suspend all", help="for stint exec (--suspend all)")
    add("--stint", type=lambda text: Path(text).absolute(), default=BUILD / "release/bin/stint", help="the program")
    add("--keep", type=Path, default=BUILD / "suspension-soak", help="the folder for kernels that did not pass")
    options = parser.parse_args(arguments)
    if min(options.count, options.processes, options.batch, options.per_program) < 1 or options.seed < 0:
        parser.error("counts must be 1 or more, and the seed 0 or more")
    if options.driver in DRIVERS and not is_installed(options.driver):
        parser.error(f"{options.driver} is not installed; `scripts/test drivers` installs it")
    if not options.stint.is_file():
        parser.error(f"there is no {options.stint}; build it, or name it with --stint")
    return options


def main():
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="stint-soak-", ignore_cleanup_errors=True) as scratch:
        soak = SuspensionSoak(options, Path(scratch))
        try:
            soak.run()
        finally:
            print(soak.report())
    return 1 if soak.outcomes["different"] or soak.outcomes["failed"] or not soak.outcomes["same"] else 0


if __name__ == "__main__":
    sys.exit(main())
