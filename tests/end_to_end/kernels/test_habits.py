"""The simulated driver with the habits of AMD's and Intel's GPU runtimes, and Stint behind it."""

import shutil

import numpy as np
import pytest

from host_runs import HostRun, python, said
from test_corpus import CORPUS, Kernel

ASKING = """
    def error_of(call):
        try:
            call()
        except cl.Error as error:
            return error.code

    ids = cl.Program(context, IDS["item"]).build().ids
    sizes = build("kernel void k(global uint* out) { for (int d = 0; d < 3; ++d) out[d] = get_local_size(d); }").k
    out = zeros(3)
    chosen = [sizes(queue, size, None, out) and read(out).tolist() for size in [(4096,), (3000,), (100, 48)]]
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    limit = sizes.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, device)
    held = []
    say({
        "limits": [device.max_work_group_size, limit],
        "chosen": chosen,
        "over_the_limit": error_of(lambda: sizes(queue, (2 * limit,), (2 * limit,), out)),
        "wide_range": error_of(lambda: sizes(queue, (2**33,), (1,), out)),
        "unordered": [bool(device.queue_properties & unordered), cl.CommandQueue(context, None, unordered).properties],
        "argument": ids.get_arg_info(0, cl.kernel_arg_info.NAME),
        "full": error_of(lambda: held.extend(cl.Buffer(context, 0, 2**20) for _ in range(9))),
    })
"""
ALIKE = {"over_the_limit": -54, "wide_range": -63, "argument": "out"}
ANSWERS = {
    "amd": {"limits": [256, 256], "chosen": [[256, 1, 1], [250, 1, 1], [100, 2, 1]], "unordered": [False, 1], "full": -4},
    "intel": {"limits": [1024, 512], "chosen": [[512, 1, 1], [120, 1, 1], [4, 16, 1]], "unordered": [True, 1], "full": -6},
}


@pytest.mark.parametrize("vendor", ANSWERS)
def test_driver_has_the_vendors_habits(stint, new_folder, simulate, vendor):
    asked = HostRun(stint, new_folder("program")).directly(*python(ASKING), driver=simulate(habits=vendor, memory=2**23))
    assert said(asked) == [ALIKE | ANSWERS[vendor]]


@pytest.mark.parametrize("vendor", ANSWERS)
def test_job_and_program_survive_the_vendors_reset(stint, written, new_folder, simulate, vendor):
    kernel = Kernel("groups_in_a_helper")
    job, program = written(kernel.job(), kernel.text), HostRun(stint, new_folder("program"))
    (program.cwd / "kernels.cl").write_text(kernel.text)
    for folder in job.job.folder, program.cwd:
        shutil.copy(CORPUS / "ids.h", folder)
    program.directly(*kernel.program)
    expected = np.load(program.cwd / "out.npy")
    (program.cwd / "out.npy").unlink()

    drivers = [simulate(habits=vendor, units=2, dear_item_ms=8 / kernel.items, faults=1, after_launches=5) for _ in "jp"]
    job.run(driver=drivers[0], slice="2ms")
    assert "uncut" not in program.run(*kernel.program, driver=drivers[1], slice="2ms").err
    assert np.array_equal(job.results()["out"], expected)
    assert np.array_equal(np.load(program.cwd / "out.npy"), expected)
    assert [len(driver.journal("reset")) for driver in drivers] == [1, 1]
