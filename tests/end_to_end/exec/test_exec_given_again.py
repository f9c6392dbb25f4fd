"""A command that is given again runs where it is given, and a resume loses no file behind a link."""

import shutil

from host_runs import HostRun, python, said
from programs import NATIVE

PROGRAM = python(f"""
    counts = zeros(8)
    build(ADD).add(queue, (8,), (8,), counts, np.uint32(Path('amount').read_text()))
    Path('results/out').write_text(str(values(counts)))
    if not Path('stopped').exists():
        Path('stopped').touch()
        os.system('{NATIVE} stop program.run > /dev/null &')
        time.sleep(600)
    say(values(counts), os.environ.get('CLASSPATH'))
""")


def test_a_copied_project_runs_in_its_own_folder_with_its_own_paths(stint, new_folder):
    first, second, scratch = HostRun(stint, new_folder("first")), HostRun(stint, new_folder("second")), new_folder("scratch")
    (first.cwd / "results").mkdir()
    (first.cwd / "amount").write_text("1")
    first.run(*PROGRAM, environment={"CLASSPATH": "old"}, exits=75)
    shutil.copytree(first.cwd, second.cwd, dirs_exist_ok=True)
    (second.cwd / "results").rename(scratch)
    (second.cwd / "results").symlink_to(scratch)
    (second.cwd / "amount").write_text("2")

    assert said(second.run(*PROGRAM, environment={"CLASSPATH": "new"})) == [[[2], "new"]]
    assert [(folder / "out").read_text() for folder in (first.cwd / "results", scratch)] == ["[1]", "[2]"]
    assert (second.folder / "saved-1/results/out").read_text() == "[1]"


def test_the_resume_of_a_copy_says_where_it_runs_and_sets_pwd(stint, new_folder):
    first, second = HostRun(stint, new_folder("first")), HostRun(stint, new_folder("second"))
    first.run("/usr/bin/python3", "-c", "import os, time; print(os.environ['PWD']); os.path.exists('go') or time.sleep(600)",
              environment={"PWD": str(first.cwd)}, stop_after="300ms", exits=75)
    shutil.copytree(first.cwd, second.cwd, dirs_exist_ok=True)
    (first.cwd / "go").touch()
    ended = second.command("resume", environment={"PWD": str(second.cwd)})
    assert ended.out == f"{first.cwd}\n" and f"runs in {first.cwd}" in ended.err
    assert "runs in" not in stint("resume", first.folder, environment={"PWD": "/"}).err
