"""Usage: make_fixtures.py tests/fixtures/format-N [program]

Makes a stopped run of each kind, or of a program alone, with the programs in build/release. Run it once for each new
format version, and never again: the point of a fixture is that an older Stint wrote it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from kinds import TILED, TWO_DEVICES, prepare_kind
from programs import Stint
from runs import Run
from stopped_runs import has_rows, stop_partway
from walks import Walk

# For each fixture: the kind of job, and its flags.
FIXTURES = {
    "plain": ("plain", {}),
    "recorded": ("recorded", {}),
    "tiled": ("tiled", {}),
    "selected": ("selected", {}),
    "streamed": ("streamed", {}),
    "shard": ("tiled", {"shard": "1/2"}),
    "devices": ("tiled", {"device": "all"}),
}


def job_of(name, folder):
    kind = FIXTURES[name][0]
    return prepare_kind(kind, folder, rows=201, steps=20 if kind in TILED else 200, tiles=16)


def is_inside_a_later_tile(cursor):
    return cursor["first_row"] > 0 and cursor["rows"] > 0


def store_program(target):
    with tempfile.TemporaryDirectory() as scratch:
        run = Walk(Stint(Path(scratch)), Path(scratch) / "walk")
        run.stopped(flags=["--checkpoint-every", "1h"])
        # A resume makes these anew.
        unused = shutil.ignore_patterns("journal", "replies", "request", "printed", "doorbell", "catalogue-*", "*.icd")
        shutil.copytree(run.folder, Path(target) / "program", ignore=unused)


def main(target, only=None):
    store_program(target)
    if only == "program":
        return
    for name, (kind, flags) in FIXTURES.items():
        with tempfile.TemporaryDirectory() as scratch:
            stint = Stint(Path(scratch))
            stint.environment |= TWO_DEVICES if name == "devices" else {}
            run = Run(stint, job_of(name, Path(scratch) / "job"))
            stop_partway(run, is_inside_a_later_tile if kind in TILED else has_rows, **flags)
            shutil.copytree(run.folder, Path(target) / name)


if __name__ == "__main__":
    main(*sys.argv[1:])
