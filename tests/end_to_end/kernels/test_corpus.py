"""Each kernel of tests/corpus gives what the bare driver gives: as a job and as a program, whole and cut, and with
a worker that dies.

A kernel is `k(global uint* out)`, with one element for each item. Its first line has its `global`, and may have its
`local` and `options`. An `optional` one is skipped where the bare driver cannot run it.
"""

import math
import shutil
import sys

import numpy as np
import pytest

from host_runs import PLAIN_HOST, HostRun
from programs import ROOT

CORPUS = ROOT / "tests/corpus"
LAUNCHES = 8


class Kernel:
    def __init__(self, name):
        self.text = (CORPUS / f"{name}.cl").read_text()
        self.facts = dict(word.partition("=")[::2] for word in self.text.splitlines()[0].split()[1:])
        self.items = math.prod(map(int, self.facts["global"].split(",")))
        self.options, self.local = "-I. " + self.facts.get("options", ""), self.facts.get("local", "")
        self.program = [sys.executable, PLAIN_HOST, "kernels.cl", self.options, self.facts["global"], self.local, LAUNCHES]

    def job(self):
        return f"""source = "kernels.cl"
options = "{self.options}"
steps.count = {LAUNCHES}
buffers.out = {{ type = "int", shape = [{self.items}] }}
stage = [{{ kernel = "k", global = [{self.facts["global"]}]{f", local = [{self.local}]" * bool(self.local)} }}]
"""


@pytest.mark.specialized
@pytest.mark.parametrize("name", sorted(file.stem for file in CORPUS.glob("*.cl")))
def test_kernel_gives_what_the_bare_driver_gives(stint, written, new_folder, simulate, name):
    kernel = Kernel(name)
    job, program = written(kernel.job(), kernel.text), HostRun(stint, new_folder("program"))
    (program.cwd / "kernels.cl").write_text(kernel.text)
    for folder in job.job.folder, program.cwd:
        shutil.copy(CORPUS / "ids.h", folder)
    if program.directly(*kernel.program, exits=None if "optional" in kernel.facts else 0).returncode != 0:
        pytest.skip("the driver cannot run this kernel")
    expected = np.load(program.cwd / "out.npy")
    assert expected.any()

    def as_job(driver, **flags):
        job.run(driver=driver, fresh=True, **flags)
        return job.results()["out"]

    def as_program(driver, **flags):
        (program.cwd / "out.npy").unlink()
        assert "uncut" not in program.run(*kernel.program, driver=driver, fresh=True, **flags).err
        return np.load(program.cwd / "out.npy")

    for side in as_job, as_program:
        # The first launches are cut, until the kernel is known to be short.
        calm = simulate(trace=True, units=2)
        assert np.array_equal(side(calm, slice="10s"), expected), side.__name__
        last = [math.prod(each["global"]) for each in calm.trace("launch")[-3:]]
        assert max(last) > kernel.items / 2, side.__name__

        slow = simulate(trace=True, units=2, dear_item_ms=8 / kernel.items, faults=1, kinds="abort", after_launches=9)
        assert np.array_equal(side(slow, slice="2ms", checkpoint_every="2ms"), expected), side.__name__
        assert len(slow.journal("reset")) == 1 and len(slow.trace("launch")) > LAUNCHES + 1
