"""A run's folder, and the commands that act on it."""

import hashlib
import os
import signal

import numpy as np

from power_cuts import slot_header
from processes import json_lines
from programs import DEVICE


def digest(file):
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, "sha256").hexdigest()


class Run:
    """Commands start in the job's folder and name files relative to it, which suits Wine too.

    Keywords become flags, but for `exits` (the exit code that must come), `driver` and `stdin`.
    """

    def __init__(self, stint, job, name="job.run"):
        self.stint, self.job, self.name = stint, job, name
        self.folder = job.folder / name

    def beside(self, name):
        """Another run of the same job."""
        return Run(self.stint, self.job, name)

    def start(self, **options):
        stdin = {"stdin": self.job.stdin} if self.job.stdin else {}
        return self._supervise(
            "run", "job.toml", **{"dir": self.name, "device": DEVICE, **stdin, **self.job.flags, **options}
        )

    def start_resume(self, **options):
        return self._supervise("resume", self.name, **options)

    def run(self, exits=0, **options):
        return self.start(**options).ends(exits)

    def resume(self, exits=0, **options):
        return self.start_resume(**options).ends(exits)

    def _supervise(self, *arguments, driver=None, **options):
        if driver:
            options = {"environment": driver.environment, "reset_limit": "off", **options}
        return self.stint.start(*arguments, cwd=self.job.folder, **{"checkpoint_every": "20ms", **options})

    def command(self, name, *arguments, **options):
        return self.stint(name, self.name, *arguments, cwd=self.job.folder, **options)

    def status(self):
        return self.command("status", json=True).json()

    def inspect(self):
        return self.command("inspect", json=True).json()

    def export(self, buffer):
        self.command("export", buffer, "exported.npy")
        return np.load(self.job.folder / "exported.npy")

    def events(self, kind=None):
        file = self.folder / "events.jsonl"
        events = json_lines(file.read_text("utf-8", "replace")) if file.exists() else []
        return [event for event in events if kind in (None, event["event"])]

    def reaches(self, supervisor, condition, what):
        """Waits for a status, of a running supervisor, that meets the condition."""

        def status():
            asked = self.command("status", json=True, exits=None)
            now = asked.json() if asked.returncode == 0 else {"state": None}
            return now["state"] == "running" and condition(now) and now

        return supervisor.reaches(status, what)

    def advances(self, supervisor):
        """Waits until a checkpoint has more steps than the newest one has now."""
        before = self.reaches(supervisor, lambda status: True, "the start")["steps_done"] or 0
        return self.reaches(supervisor, lambda status: (status["steps_done"] or 0) > before, "another step")

    def stop_after_a_step(self, supervisor):
        self.advances(supervisor)
        self.command("stop")
        supervisor.ends(75)

    def newest_slot(self):
        slots = self.folder.glob("checkpoints/*.ckpt")
        return max(slots, key=lambda slot: (slot_header(slot.read_bytes()) or {}).get("sequence", -1))

    def signal_worker(self, supervisor, number=signal.SIGKILL):
        """Returns once the supervisor has noticed. Not under Wine, whose process ids are its own."""
        before = self.reaches(supervisor, lambda status: status["worker_pids"], "a worker")
        os.kill(before["worker_pids"][0], number)
        self.reaches(supervisor, lambda status: status["restarts"] > before["restarts"], "a restart")

    def finish(self, supervisor):
        """Ends a long job early with results, and returns how many steps it did."""
        self.advances(supervisor)
        self.command("stop", finish=True)
        supervisor.ends(0)
        return self.status()["steps_done"]

    def assert_finishes_counting(self, supervisor):
        """For the `counter` case, whose every element is the number of steps."""
        steps = self.finish(supervisor)
        assert np.unique(self.results()["counts"]).tolist() == [steps]

    def results(self):
        return {file.stem: np.load(file) for file in (self.folder / "results").glob("*.npy")}

    def digests(self, under="results"):
        """By path, for comparing bytes."""
        files = [file for file in (self.folder / under).rglob("*") if file.is_file()]
        assert files, f"{self.folder / under} is empty"
        return {str(file.relative_to(self.folder)): digest(file) for file in files}

    def assert_right(self):
        self.job.assert_right(self.results())
