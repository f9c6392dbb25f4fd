"""Each kernel of tests/corpus gives what the bare driver gives: as a job and as a program, whole and cut, and with
a worker that dies.

A kernel is `k(global uint* out)`, with one element for each item. Its first line has its `global`, and may have its
`local`, `options`, a `watchdog`, and a file to `link` with. An `optional` one is skipped where the bare driver cannot run it. One
that is marked `program` does what no job can.

Every kernel runs on the usual driver. On each of the others, real or imitated, one does, or with STINT_ALL_DRIVERS all.
"""

import math
import os
import shutil
import sys

import numpy as np
import pytest

from drivers import DRIVERS, is_installed
from host_runs import PLAIN_HOST, HostRun
from programs import ROOT

CORPUS = ROOT / "tests/corpus"
LAUNCHES = 8
NAMES = sorted(file.stem for file in CORPUS.glob("*.cl"))
HABITS = {"like_amd": "amd", "like_intel": "intel"}
# Each of these kernels has what that driver does in its own way.
SAMPLE = {
    "pocl6": "groups_in_a_helper",
    "pocl7": "range_without_local",
    "intel": "uneven_groups",
    "rusticl": "barrier_without_local",
    "oclgrind": "pasted_names",
    "like_amd": "linear_ids",
    "like_intel": "barrier_without_local",
}
CASES = [("usual", name) for name in NAMES] + [
    (driver, name) for driver in SAMPLE for name in (NAMES if os.environ.get("STINT_ALL_DRIVERS") else [SAMPLE[driver]])
]


class Kernel:
    def __init__(self, name):
        self.text = (CORPUS / f"{name}.cl").read_text()
        self.facts = dict(word.partition("=")[::2] for word in self.text.splitlines()[0].split()[1:])
        self.items = math.prod(map(int, self.facts["global"].split(",")))
        self.options, self.local = "-I. " + self.facts.get("options", ""), self.facts.get("local", "")
        sources = ",".join(filter(None, ["kernels.cl", self.facts.get("link")]))
        self.program = [sys.executable, PLAIN_HOST, sources, self.options, self.facts["global"], self.local, LAUNCHES]

    def job(self):
        return f"""source = "kernels.cl"
options = "{self.options}"
steps.count = {LAUNCHES}
buffers.out = {{ type = "int", shape = [{self.items}] }}
stage = [{{ kernel = "k", global = [{self.facts["global"]}]{f", local = [{self.local}]" * bool(self.local)} }}]
"""


@pytest.mark.specialized
@pytest.mark.parametrize("driver, name", CASES)
def test_kernel_gives_what_the_bare_driver_gives(stint, written, new_folder, simulate, driver, name):
    if driver in DRIVERS and not is_installed(driver):
        pytest.skip("the driver is not installed")
    if driver in HABITS and name.startswith("relaxed"):
        pytest.skip("the imitated GPU rounds as the CPU behind it does")
    stint.environment |= DRIVERS.get(driver, {})
    habits = {"habits": HABITS[driver]} if driver in HABITS else {}
    kernel = Kernel(name)
    job, program = written(kernel.job(), kernel.text), HostRun(stint, new_folder("program"))
    (program.cwd / "kernels.cl").write_text(kernel.text)
    for folder in job.job.folder, program.cwd:
        for header in CORPUS.glob("*.h"):
            shutil.copy(header, folder)
    bare = simulate(units=2, **habits) if habits else None
    if program.directly(*kernel.program, driver=bare, exits=None if "optional" in kernel.facts else 0).returncode != 0:
        pytest.skip("the driver cannot run this kernel")
    expected = np.load(program.cwd / "out.npy")
    assert expected.any()

    def as_job(simulated, **flags):
        assert "generated" not in job.run(driver=simulated, fresh=True, **flags).err
        return job.results()["out"]

    def as_program(simulated, **flags):
        (program.cwd / "out.npy").unlink()
        told = program.run(*kernel.program, driver=simulated, fresh=True, **flags).err
        assert "uncut" not in told and "generated" not in told
        return np.load(program.cwd / "out.npy")

    for side in [as_program] if "program" in kernel.facts else [as_job, as_program]:
        # The first launches are cut, until the kernel is known to be short.
        calm = simulate(trace=True, units=2, **habits)
        assert np.array_equal(side(calm, slice="10s", watchdog="none"), expected), side.__name__
        last = [math.prod(each["global"]) for each in calm.trace("launch")[-3:]]
        assert max(last) > kernel.items / 2, side.__name__

        # Rusticl's slices are timed on the host, where a busy machine adds milliseconds to each.
        slice_ms = 50 if driver == "rusticl" else 2
        # Oclgrind is slow by itself, and cannot bear the thread that would hold its launches back.
        delay = {} if driver == "oclgrind" else {"dear_item_ms": 4 * slice_ms / kernel.items}
        watchdog = kernel.facts.get("watchdog")
        slow = simulate(trace=True, units=2, faults=1, kinds="abort", after_launches=9, **delay, **habits)
        assert np.array_equal(side(slow, slice=f"{slice_ms}ms", checkpoint_every=f"{slice_ms}ms", watchdog=watchdog), expected), side.__name__
        assert len(slow.journal("reset")) == 1 and len(slow.trace("launch")) > LAUNCHES + 1
