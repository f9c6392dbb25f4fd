"""Stint leaves nothing among the temporary files."""


def test_next_command_removes_what_a_killed_run_left_and_spares_a_living_one(stint, case, endless, simulate, scratch):
    temporary = scratch / "temporary"
    temporary.mkdir()
    stint.environment["TMPDIR"] = str(temporary)
    living = endless.start()
    endless.advances(living)
    (temporary / "stint-0123456789abcdef").mkdir()  # Stint has not made this one.
    others = set(temporary.glob("stint-*"))
    assert len(others) == 2

    stuck = simulate(hang_in="build")
    killed = case("counter").start(driver=stuck)
    killed.reaches(lambda: stuck.journal("hang"), "the build")
    killed.kill_now()
    assert list(temporary.glob("stint-*/**/*.cl"))

    stint("devices")
    assert set(temporary.glob("stint-*")) == others
    endless.assert_finishes_counting(living)
    assert len(list(temporary.glob("stint-*"))) == 1 and not list((scratch / "state/stint/temporary").iterdir())
