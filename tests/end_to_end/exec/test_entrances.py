"""The client as a layer of the system's own loader, and in an installed tree."""

import subprocess

import pytest

from program_runs import COUNTING, ProgramRun, counted
from programs import BUILD, NATIVE

CLIENT = NATIVE.with_name("libstint-client.so")


@pytest.fixture
def run(stint, new_folder):
    return ProgramRun(stint, new_folder("program"))


def test_as_a_layer_it_hides_the_real_drivers_and_survives_resets(run, simulate):
    driver = simulate(faults=2, kinds=["error", "zeros"], after_launches=5)
    as_layer = ["env", "-u", "OCL_ICD_VENDORS", f"OPENCL_LAYERS={CLIENT}"]
    ended = run.run(*as_layer, *COUNTING, 30, environment=driver.environment)
    assert ended.out == counted(30) and "NOT PROTECTED" not in ended.err
    assert run.status()["restarts"] >= len(driver.journal("fault")) == 2


def test_as_a_layer_it_stands_aside_without_stint(stint):
    environment = stint.environment | {"OPENCL_LAYERS": str(CLIENT), "PYOPENCL_NO_CACHE": "1"}
    assert subprocess.check_output([*COUNTING, "2"], env=environment, text=True) == counted(2)


def test_an_installed_tree_works_after_it_is_moved(run, stint, scratch):
    subprocess.run(["cmake", "--install", BUILD / "release", "--prefix", scratch / "first"], check=True)
    tree = (scratch / "first").rename(scratch / "déplacé ici")
    (scratch / "stint").symlink_to(tree / "bin/stint")
    stint.command = [scratch / "stint"]
    assert run.run(*COUNTING, 2).out == counted(2)
    stint("init", "heat")
    stint("run", "heat/job.toml", set=["width=16", "height=16", "steps=1"])
    for file, words in {"man/man1/stint.1": "help --man", "bash-completion/completions/stint": "completion bash"}.items():
        assert (tree / "share" / file).read_text() == stint(*words.split()).out
    (tree / "lib/stint/libstint-client.so").unlink()
    assert f"{tree}/lib/stint/libstint-client.so" in run.run("true", exits=125).err
