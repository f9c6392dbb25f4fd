"""Tests count launches, builds and faults, so they begin with Stint's check of the driver already passed."""

import functools
import subprocess
import tempfile
from pathlib import Path

from waiting import PATIENCE_S


def passes_folder(state):
    return Path(state, "stint/drivers")


@functools.cache
def _real_passes(command, variables):
    """The files, by name, that `stint devices --check` leaves. Wine's stay in the prefix, which the tests share."""
    with tempfile.TemporaryDirectory() as state:
        environment = dict(variables) | {"XDG_STATE_HOME": state}
        subprocess.run([*command, "devices", "--check"], env=environment, stdout=subprocess.DEVNULL, timeout=PATIENCE_S)
        return {file.name: file.read_bytes() for file in passes_folder(state).glob("*")}


def meet_driver(stint, **variables):
    """Gives a test's state folder the passes of one real check. `variables` may give the driver other names."""
    own = {"XDG_STATE_HOME": "", "PYTEST_CURRENT_TEST": "", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
    passes = _real_passes(tuple(stint.command), frozenset((stint.environment | own | variables).items()))
    folder = passes_folder(stint.environment["XDG_STATE_HOME"])
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in passes.items():
        (folder / name).write_bytes(contents)
