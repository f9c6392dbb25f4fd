"""Short parts of `scripts/soak --exec` and `scripts/soak --lives`."""

from exec_soak import ExecSoak
from life_soak import LifeSoak


def test_mixed_faults_change_no_byte_that_a_program_reads(scratch):
    soak = ExecSoak(scratch, seed=2, calls=400)
    while soak.faults.total() < 30:
        soak.run_next()
    assert len(soak.faults) >= 6 and soak.reads > 50, soak.totals()


def test_a_program_that_saves_and_restarts_writes_what_it_would_without_stint(scratch):
    soak = LifeSoak(scratch, seed=3, rounds=30)
    soak.run_next(["saves", "restarts"])
    assert len(soak.faults) >= 3, soak.totals()
