"""Fixtures of the end-to-end tests: `python3 -m pytest tests/end_to_end -n 2`.

STINT_TEST_DEVICE names the device to run on. Tests under Wine are skipped where it, or the Windows build, is
missing; `-m wine` selects them.
"""

import itertools
import re
import shutil

import pytest

pytest.register_assert_rewrite("cases", "runs")

from cases import prepare_case, write_job  # noqa: E402
from checked_drivers import meet_driver  # noqa: E402
from programs import ROOT, WINDOWS, WINE, Stint  # noqa: E402
from runs import Run  # noqa: E402
from simulation import LAYER, Driver  # noqa: E402


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("also_on_wine"):
        metafunc.parametrize("system", ["native", pytest.param("wine", marks=pytest.mark.wine)])


def pytest_runtest_setup(item):
    if item.get_closest_marker("wine") and not (WINE and WINDOWS.exists()):
        pytest.skip("needs Wine and the Windows programs")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    item.has_failed = getattr(item, "has_failed", False) or report.failed


@pytest.fixture
def scratch(request, tmp_path):
    """A folder that is kept only if the test fails, since runs can be large."""
    yield tmp_path
    if not request.node.has_failed:
        shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def system():
    return "native"


@pytest.fixture
def stint(request, scratch, system, monkeypatch):
    # A test that starts Stint by itself must not reach the user's list of runs or queue either.
    monkeypatch.setenv("XDG_STATE_HOME", str(scratch / "state"))
    specialized = request.node.get_closest_marker("specialized") is not None
    programs = Stint(scratch, wine=system == "wine", specialized=specialized)
    meet_driver(programs)
    yield programs
    programs.close()


@pytest.fixture
def new_folder(scratch):
    numbers = itertools.count()
    return lambda name: scratch / f"{name}-{next(numbers)}"


@pytest.fixture
def case(stint, new_folder):
    """case("heat", steps=10) is a run, not yet started, of a copy of tests/jobs/heat."""
    return lambda name, **params: Run(stint, prepare_case(name, new_folder(name), **params))


@pytest.fixture
def written(stint, new_folder):
    """written(toml, kernels) is a run, not yet started, of those texts as job.toml and kernels.cl."""
    return lambda toml, kernels: Run(stint, write_job(new_folder("job"), toml, kernels))


@pytest.fixture
def endless(case):
    """A run that outlasts any test. After n steps, every element of `counts` is n."""
    return case("counter", steps=4 * 10**9)


@pytest.fixture
def simulate(stint, new_folder):
    """simulate(faults=3, ...) is a driver to pass to a run."""

    def make(**settings):
        if "habits" in settings:
            meet_driver(stint, OPENCL_LAYERS=str(LAYER), STINT_SIM_HABITS=settings["habits"])
        return Driver(new_folder("driver"), **settings)

    return make


@pytest.fixture
def page():
    """The code in docs/contributors/formats.md."""
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/contributors/formats.md").read_text(), re.DOTALL):
        exec(block, names)
    return names
