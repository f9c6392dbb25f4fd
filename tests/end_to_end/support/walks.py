"""Runs of exec/walking_program.py and of smaller programs, which are stopped and resumed."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from program_runs import ProgramRun
from programs import NATIVE

PROGRAM = Path(__file__).parents[1] / "exec/walking_program.py"
INPUTS = {
    "steps": 100,
    "hold": 80,
    "items": 1024,
    "read": 1,  # each step reads this many elements
    "first": 5,  # the upload counts from this
    "seed": 7,  # the first launch's argument
    "local": None,
    "remark": "",  # follows the kernels' source
    "device": 0,
    "nap": 0,  # seconds after each step
    "releases": [],  # at each of these steps, it releases a buffer that it never uses
    "apart": 1000,  # the second walk's upload is this much higher
    "leader": "a",
    "late": None,  # this thread does not begin while there is a file called "hold"
}


class Walk(ProgramRun):
    def __init__(self, stint, cwd, way="plain", **inputs):
        super().__init__(stint, cwd)
        shutil.copy(PROGRAM, cwd)
        self.words, self.inputs = ["/usr/bin/python3", PROGRAM.name, way], INPUTS
        self.change(**inputs)

    def change(self, **inputs):
        self.inputs = self.inputs | inputs
        (self.cwd / "walk.json").write_text(json.dumps(self.inputs))

    def result(self, offset=0):
        ids = np.arange(self.inputs["items"], dtype=np.uint32)
        x, k = ids + np.uint32(self.inputs["first"] + offset), np.uint32(self.inputs["seed"])
        for _ in range(self.inputs["steps"]):
            x = x * np.uint32(1664525) + k + ids
            k = x[0]
        return int(x.sum(dtype=np.uint32))

    def expected(self):
        apart = self.inputs["apart"]
        offsets = {"threads": [0, apart], "sequence": [apart, 0]}.get(self.words[-1], [0])
        return " ".join(str(self.result(offset)) for offset in offsets) + "\n"

    def held(self, *names, **options):
        """Starts the program, and returns the supervisor once these walks are waiting."""
        (self.cwd / "hold").touch()
        files = [self.cwd / f"held-{name}" for name in names or ["a"]]
        for file in files:
            file.unlink(missing_ok=True)
        supervisor = self.start(*self.words, **options)
        supervisor.reaches(lambda: all(file.exists() for file in files), "the hold")
        return supervisor

    def let_go(self):
        (self.cwd / "hold").unlink()

    def stopped(self, *names, **options):
        supervisor = self.held(*names, **options)
        self.command("stop")
        self.let_go()
        return supervisor.ends(75)

    def resume(self, driver=None, **options):
        return self.command("resume", environment={"PYOPENCL_NO_CACHE": "1", **(driver.environment if driver else {})}, **options)

    def assert_resumes(self, **options):
        ended = self.resume(**options)
        assert ended.out == self.expected()
        return ended

    def history(self, context=0):
        return self.folder / f"contexts/{context}/history"

    def kept(self):
        """The contents of all that a resume needs."""
        files = [*self.folder.glob("contexts/*/history"), *self.folder.glob("contexts/*/checkpoints/*")]
        return {file: file.read_bytes() for file in files}


def steps_on(driver, walk):
    """How many steps' worth of work-items the simulated driver has run."""
    items = sum(np.prod(each["global"]) for each in driver.trace("launch") if each["kernel"] == "walk")
    return items / walk.inputs["items"]


@pytest.fixture
def walk(stint, new_folder):
    return lambda way="plain", **inputs: Walk(stint, new_folder("walk"), way, **inputs)


SMALL = """
import os, subprocess, time, numpy as np, pyopencl as cl
SOURCE = '''kernel void square(global uint* x) { *x *= *x; }
typedef struct { uint step; ulong unused; } Padded;
kernel void add(global uint* x, Padded given) { *x += given.step; }
kernel void spin(global uint* x) { for (uint i = 0; i < 100000000; ++i) *x = *x * 3 + (*x >> 5); }'''

class Context:
    def __init__(self, value, padding=0, options=""):
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue, self.program = cl.CommandQueue(context), cl.Program(context, SOURCE).build(options, cache_dir=False)
        self.buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.uint32([value, padding]))

    def load(self, value):
        cl.enqueue_copy(self.queue, self.buffer, np.uint32([value]))
        return self

    def square(self):
        self.program.square(self.queue, (1,), None, self.buffer)
        result = np.empty(1, np.uint32)
        cl.enqueue_copy(self.queue, result, self.buffer)
        return result[0]

def stop_once(mark="stopped"):
    if not os.path.exists(mark):
        open(mark, "w").close()
        subprocess.run([STINT, "stop", FOLDER])
        time.sleep(600)
"""


@pytest.fixture
def small(stint, new_folder):
    """A run, and a function that makes a command of some Python, which may use the names in SMALL."""
    run = ProgramRun(stint, new_folder("program"))
    names = f"STINT, FOLDER = {str(NATIVE)!r}, {str(run.folder)!r}"
    return run, lambda code: ["/usr/bin/python3", "-c", f"{names}\n{SMALL}\n{code}"]
