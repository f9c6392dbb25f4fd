"""The client as a layer, under Wine, of a loader that demands what the newest Khronos loader does."""

from pathlib import Path

import pytest

from program_runs import ProgramRun
from programs import BUILD
from simulation import DISCRETE_GPU
from test_exec_on_windows import NOT_PROTECTED, ROUNDS, printed_after
from wine import compile_for_windows


@pytest.mark.wine
@pytest.mark.parametrize("system", ["wine"])
def test_the_layer_is_started_fills_the_whole_table_and_survives_a_reset(stint, new_folder, simulate):
    stint.environment["WINEDLLOVERRIDES"] += ";opencl=n,b"  # Wine would put its own OpenCL.dll in the client's place.
    run = ProgramRun(stint, new_folder("program"))
    loader, program = (Path(__file__).with_name(name).read_text() for name in ["newest_loader.cpp", "windows_program.cpp"])
    source = loader + program.replace("#define CL(name) name\n", "")
    compile_for_windows(source, run.cwd / "newest.exe", "-DIMPORTS", f"-I{BUILD}/windows/host_libraries/include")
    driver = simulate(**DISCRETE_GPU, faults=1, kinds="error", after_launches=5)
    ended = run.run("newest", 10, ROUNDS, flags=["--reset-limit", "off"], environment=driver.environment)
    *statuses, result = ended.out.splitlines(keepends=True)
    assert result == printed_after(10) and run.status()["restarts"] >= len(driver.journal("fault")) == 1
    # The client answers CL_INVALID_OPERATION, since Wine's driver lacks the query. The loader's driver would exit.
    assert statuses == ["-59\n"] * 10
    assert 'finds the driver "Bundled"' in ended.err and NOT_PROTECTED not in ended.err
