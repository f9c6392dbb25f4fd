"""A resumed program that differs, under Wine."""

from test_exec_on_windows import ROUNDS, assert_ends_exactly, does_more_work, made, pytestmark, run, with_copy  # noqa: F401


def test_a_resume_with_changed_input_has_the_stored_path_and_keeps_the_earlier_files(with_copy):
    run = with_copy
    tools = run.cwd.with_name("tools")
    tools.mkdir()
    (tools / "fit.bat").write_bytes(b"@echo off\r\nset /p R=<rounds\r\n>log echo %R%\r\nimports.exe 0 %R%\r\n")
    (run.cwd / "rounds").write_text(f"{ROUNDS + 1}\n")
    supervisor = run.start("fit", environment={"WINEPATH": "Z:" + str(tools).replace("/", "\\")})
    does_more_work(run, supervisor)
    run.command("stop")
    supervisor.ends(75)
    assert run.status()["resumable"] > 4
    (run.cwd / "rounds").write_text(f"{ROUNDS}\n")
    supervisor = run.stint.start("resume", run.folder.name, cwd=run.cwd)
    supervisor.reaches(lambda: "kernel 'stir' other arguments" in supervisor.err, "the difference")
    assert_ends_exactly(run, supervisor)
    assert [(folder / "log").read_text().strip() for folder in [run.folder / "saved-1", run.cwd]] == [str(ROUNDS + 1), str(ROUNDS)]
