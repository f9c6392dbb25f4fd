"""Runs a test's own host program, under `stint exec` or directly. exec/host.py is what such a program can use."""

import contextlib
import json
import os
import signal
import subprocess
import textwrap
from pathlib import Path

from processes import Process, json_lines
from program_runs import ProgramRun
from programs import as_arguments
from soak_faults import while_alive, workers_of

TESTS = Path(__file__).parents[1]
PLAIN_HOST = TESTS / "support/plain_host.py"
ENVIRONMENT = {
    "PYTHONPATH": f"{TESTS / 'exec'}:{TESTS / 'support'}",
    "PYOPENCL_NO_CACHE": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def python(text):
    return ["/usr/bin/python3", "-c", "from host import *\n" + textwrap.dedent(text)]


def said(process):
    """The values that the program passed to say()."""
    return json_lines(process.out)


class HostRun(ProgramRun):
    """Unless a test asks for them, there are no checkpoints before a failure, so all work is then done again."""

    direct_runs = 0

    def start(self, *program, driver=None, environment=None, **flags):
        flags = {"dir": self.folder.name, "checkpoint_every": "1h", "reset_limit": "off"} | flags
        words = ["exec", *as_arguments(flags), "--", *program]
        return self.stint.start(*words, cwd=self.cwd, environment=self.variables(driver, environment))

    def directly(self, *program, driver=None, environment=None, exits=0):
        self.direct_runs += 1
        process = Process(
            [str(word) for word in program],
            self.cwd / f"direct-{self.direct_runs}",
            cwd=self.cwd,
            env=self.stint.environment | self.variables(driver, environment),
            stdin=subprocess.DEVNULL,
        )
        self.stint.processes.append(process)
        return process.ends(exits)

    @staticmethod
    def variables(driver, environment):
        return ENVIRONMENT | (driver.environment if driver else {}) | (environment or {})

    def kill_workers(self, supervisor, count, pause=lambda: None):
        """Kills a worker after each new checkpoint and `pause()`, and returns how many had to be replaced."""
        while workers := while_alive(supervisor, lambda: workers_of(self, supervisor)):
            before = self.checkpoints()
            while_alive(supervisor, lambda: self.checkpoints() > before)
            # A kill is reported after its worker has left the status, so count only once the next one works.
            if supervisor.err.count("signal 9") >= count:
                break
            pause()
            with contextlib.suppress(ProcessLookupError):
                os.kill(workers[0], signal.SIGKILL)
            while_alive(supervisor, lambda: workers[0] not in workers_of(self, supervisor))
        return supervisor.ends(None).err.count("signal 9")

    def checkpoints(self):
        return json.loads((self.folder / "status.stint").read_text().splitlines()[1])["counters"]["checkpoints"]
