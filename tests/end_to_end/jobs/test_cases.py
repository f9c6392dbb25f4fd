"""Every case of tests/jobs/ gives the right answer, and the same bytes however it is cut or interrupted."""

import zlib

import pytest

from cases import CASE_NAMES, EXAMPLE_NAMES, EXAMPLES
from simulation import DISCRETE_GPU, QUICK_RESETS

UNDER_WINE = ["atomics", "blocks", "contents", "grid_stride", "periods_saved", "step_order", "stream"]
UNDER_WINE += ["stream_text", "tiles_rows"]
SPECIALIZED = ["linear_ids", "work_items"]


@pytest.mark.parametrize(
    "name, system",
    [pytest.param(name, "native", marks=[pytest.mark.specialized] * (name in SPECIALIZED)) for name in CASE_NAMES]
    + [pytest.param(name, "wine", marks=pytest.mark.wine) for name in UNDER_WINE],
)
def test_plain_sliced_and_reset(case, simulate, name):
    plain = case(name)
    plain.run(checkpoint_every=None)
    plain.assert_right()
    assert plain.status()["restarts"] == 0

    sliced = plain.beside("sliced.run")
    sliced.run(slice=plain.job.tiny_slice)
    assert sliced.digests() == plain.digests()

    # Resets are spread over the job. A GPU's slices are wider, so it may end before the first has come.
    slices = sliced.status()["slices"]
    for spread in sorted({slices, slices // 32, 0}, reverse=True):
        driver = simulate(
            **DISCRETE_GPU,
            seed=zlib.crc32(name.encode()),
            faults=3,
            kinds=QUICK_RESETS,
            after_launches=f"{spread // 16}-{spread // 4}",
        )
        shaken = plain.beside(f"shaken-{spread}.run")
        shaken.run(driver=driver, slice=plain.job.tiny_slice, checkpoint_every="2ms")
        assert shaken.digests() == plain.digests()
        if driver.journal("reset"):
            break
    assert shaken.status()["restarts"] >= len(driver.journal("reset")) > 0


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_example_is_valid_as_written_and_has_a_case(stint, scratch, name):
    job = EXAMPLES / name / "job.toml"
    stint("run", job, dry_run=True, dir=scratch / "job.run")
    assert job.read_text().startswith("# ")
    assert name in CASE_NAMES
