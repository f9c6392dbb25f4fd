"""A call that the specification forbids and the program's driver takes works under Stint too."""

import pytest

from drivers import DRIVERS, is_installed
from host_runs import HostRun, python, said

PROGRAM = python("""
    def outcome(call):
        try:
            call()
        except cl.Error as error:
            return error.code
        return 0

    counts = zeros(64)
    add, with_local = build(ADD).add, build("kernel void k(global uint* out, local uint* unused) { out[0] += 5; }").k
    say(
        outcome(lambda: add(queue, (4,), None, counts.get_sub_region(4, 16), np.uint32(1))),
        outcome(lambda: with_local(queue, (1,), None, counts, cl.LocalMemory(0))),
        outcome(lambda: cl.enqueue_copy(queue, counts, zeros(64), byte_count=0)),
        read(counts).tolist(),
    )
""")


@pytest.mark.parametrize("driver, taken", [("pocl3", []), ("intel", [1, 2]), ("rusticl", [0, 2])])
def test_the_driver_judges_misaligned_and_empty_things(stint, new_folder, driver, taken):
    if not is_installed(driver):
        pytest.skip("the driver is not installed")
    stint.environment |= DRIVERS[driver]
    run = HostRun(stint, new_folder("program"))
    (direct,) = said(run.directly(*PROGRAM))
    assert [index for index, code in enumerate(direct[:3]) if code == 0] == taken
    assert said(run.run(*PROGRAM)) == [direct]
