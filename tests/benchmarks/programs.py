"""Runs the baseline and Stint on one case, and times them."""

import filecmp
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil


@dataclass
class Case:
    workload: str  # the baseline's name for it
    job: Path
    params: dict
    inputs: dict = field(default_factory=dict)
    table: Path | None = None  # one that the job file names
    flags: tuple = ()
    program: str = "stint-baseline"

    @property
    def source(self):
        (source,) = self.job.parent.glob("*.cl")
        return source


@dataclass
class Timing:
    wall: float
    details: dict


def private_mib(process):
    """Memory that no file backs."""
    sizes = re.findall(r"^Anonymous: +(\d+)", Path(f"/proc/{process.pid}/smaps").read_text(), re.MULTILINE)
    return sum(map(int, sizes)) / 1024


def words(settings):
    return [f"{name}={value}" for name, value in settings.items()]


class Programs:
    def __init__(self, programs, work, device, patience):
        self.stint, self.baseline = programs / "stint", programs / "stint-baseline"
        self.run_folder, self.baseline_folder = work / "run", work / "baseline"
        self.exec_folder = work / "exec"  # This is where the baseline writes when it runs under `stint exec`.
        self.output, self.errors = work / "output", work / "errors"
        self.patience = patience
        os.environ["XDG_STATE_HOME"] = str((work / "state").resolve())  # These runs are not for `stint list`.
        # Stint remembers there how a binary was made, so a cache of binaries must not outlast it.
        os.environ["OPENCV_OPENCL_CACHE_DIR"] = str((work / "opencv").resolve())
        self.longest_launch_ms = None  # of Stint's runs, since it was last cleared
        self.devices = self.ask("devices")
        self.device = self.choose(device)

    @contextmanager
    def using(self, folder):
        """Meanwhile, runs the `stint` of that folder."""
        own, self.stint = self.stint, folder.resolve() / "stint"
        try:
            yield
        finally:
            self.stint = own

    def choose(self, word):
        if word is None:
            return max(self.devices, key=lambda device: (device["type"] == "GPU", device["memory_bytes"]))
        for device in self.devices:
            described = "{name} {platform} {type}".format(**device).lower()
            if word == str(device["number"]) if word.isdigit() and len(word) < 3 else word.lower() in described:
                return device
        raise SystemExit(f'There is no device "{word}". See `stint devices`.')

    def ask(self, *command):
        answer = subprocess.run([self.stint, *command, "--json"], stdout=subprocess.PIPE, timeout=60, check=True)
        return json.loads(answer.stdout)

    @contextmanager
    def started(self, command, stdin=subprocess.DEVNULL):
        with open(self.output, "wb") as output, open(self.errors, "wb") as errors:
            process = subprocess.Popen(command, stdin=stdin, stdout=output, stderr=errors)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
        if command[0] == self.stint:
            self.longest_launch_ms = max(self.longest_launch_ms or 0, self.status()["longest_slice_ms"])

    def poll(self, condition, interval=0.001):
        """The first true value of `condition`. Popen.wait with a timeout would be up to 50 ms late."""
        deadline = time.monotonic() + self.patience
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"No end after {self.patience:.0f} s: {self.last_errors()}")
            time.sleep(interval)
        return value

    def last_errors(self):
        return " ".join(self.errors.read_text(errors="replace").split())[-300:]

    def wait(self, process, expected=0):
        self.poll(lambda: process.poll() is not None)
        if process.returncode != expected:
            raise RuntimeError(f"{Path(process.args[0]).name} exited {process.returncode}: {self.last_errors()}")

    @staticmethod
    def settle():
        """Otherwise a run would meet the last one's unwritten pages, and a driver that is still ending its worker."""
        os.sync()
        time.sleep(0.3)

    def wall_time(self, command, **options):
        self.settle()
        began = time.perf_counter()
        with self.started(command, **options) as process:
            self.wait(process)
            return time.perf_counter() - began

    def peak_mib(self, command):
        """The keys are the names of the program and its descendants."""
        peaks = {}
        self.settle()
        with self.started(command) as run:
            parent = psutil.Process(run.pid)

            def sample():
                with suppress(OSError, psutil.Error):  # A process may have just ended.
                    for process in [parent, *parent.children(recursive=True)]:
                        peaks[process.name()] = max(peaks.get(process.name(), 0), private_mib(process))
                return run.poll() is not None

            self.poll(sample, 0.05)
            self.wait(run)
            return {name: round(mib, 1) for name, mib in peaks.items()}

    def baseline_command(self, case, mode="plain", out=None):
        out = out or self.baseline_folder
        shutil.rmtree(out, ignore_errors=True)
        settings = dict(mode=mode, device=self.device["name"], source=case.source, out=out)
        program = self.baseline.with_name(case.program)
        return [program, case.workload, *words(settings | case.params | case.inputs), f"table={case.table}"]

    def laps(self):
        """A library may print lines of its own before them."""
        return json.loads(self.output.read_text().splitlines()[-1])

    def time_baseline(self, case, mode="plain"):
        wall = self.wall_time(self.baseline_command(case, mode))
        return Timing(wall, self.laps())

    def exec_command(self, case, *flags):
        shutil.rmtree(self.run_folder, ignore_errors=True)
        program = self.baseline_command(case, out=self.exec_folder)
        return [self.stint, "exec", "--dir", self.run_folder, *case.flags, *flags, "--", *program]

    def time_exec(self, case):
        wall = self.wall_time(self.exec_command(case))
        return Timing(wall, self.status() | self.laps())

    def exec_is_equal(self):
        files = list(self.baseline_folder.iterdir())
        return bool(files) and all(filecmp.cmp(file, self.exec_folder / file.name, shallow=False) for file in files)

    def stint_command(self, case, devices=None):
        shutil.rmtree(self.run_folder, ignore_errors=True)
        numbers = ",".join(str(device["number"]) for device in devices or [self.device])
        command = [self.stint, "run", case.job, "--json", "--dir", self.run_folder, "--device", numbers]
        for flag, settings in (("--set", case.params), ("--input", case.inputs)):
            command += [part for word in words(settings) for part in (flag, word)]
        return [*command, *case.flags]

    def event_times(self, kind):
        events = map(json.loads, self.output.read_text().split("\n")[:-1])
        return [event["time"] for event in events if event["event"] == kind]

    def await_event(self, process, kind, after=0):
        def found():
            if process.poll() is not None:
                raise RuntimeError(f"stint exited {process.returncode}: {self.last_errors()}")
            return [moment for moment in self.event_times(kind) if moment > after]

        return self.poll(found, 0.01)[0]

    def time_stint(self, case, devices=None, **options):
        wall = self.wall_time(self.stint_command(case, devices), **options)
        ended = self.event_times("done")[-1]
        first, last = self.event_times("started")[0], self.event_times("checkpoint")[-1]
        return Timing(wall, self.status() | {"work_s": last - first, "after_s": ended - last})

    def status(self):
        return self.ask("status", self.run_folder)

    def worker(self):
        return psutil.Process(self.poll(lambda: self.status()["worker_pids"])[0])

    def result(self, name):
        return np.load(self.run_folder / "results" / f"{name}.npy", mmap_mode="r").reshape(-1)

    def differences(self):
        """The names of the results whose bytes are not the baseline's."""
        names = [path.stem for path in (self.run_folder / "results").glob("*.npy")]
        if not names:
            raise RuntimeError("Stint wrote no results.")
        return [
            name
            for name in names
            if not np.array_equal(
                self.result(name).view(np.uint32), np.memmap(self.baseline_folder / f"{name}.raw", np.uint32, "r")
            )
        ]
