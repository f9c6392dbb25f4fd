"""scripts/check-layout names each kind of violation in a made-up tree, and passes what the layout allows."""

import subprocess

import pytest

from programs import ROOT


def check(root, includes):
    for file, header in includes.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(f"#include {header}\n")
    result = subprocess.run([ROOT / "scripts/check-layout", root], capture_output=True, text=True)
    return result.returncode, result.stderr


@pytest.mark.parametrize(
    "file, header, reason",
    [
        ("shared/journal/a.cpp", "shared/plan/b.hpp", "the program side may not know the job side"),
        ("worker/exec/a.cpp", "worker/job/b.hpp", "the program side may not know the job side"),
        ("supervisor/exec/folder/a.cpp", "supervisor/job/run/b.hpp", "the program side may not know the job side"),
        ("client/core/a.cpp", "shared/plan/stored/b.hpp", "the program side may not know the job side"),
        ("worker/job/a.cpp", "shared/journal/b.hpp", "the job side may not know the program side"),
        ("supervisor/job/run/a.cpp", "supervisor/exec/b.hpp", "the job side may not know the program side"),
        ("shared/store/a.hpp", "shared/plan/b.hpp", "what both use may not know the job side"),
        ("worker/engine/a.cpp", "shared/journal/b.hpp", "what both use may not know the program side"),
        ("supervisor/report/a.cpp", "supervisor/job/folder/b.hpp", "what both use may not know the job side"),
        ("supervisor/exec/a.cpp", "supervisor/commands/b.hpp", "the program side may not know what chooses a side"),
        ("supervisor/folder/a.cpp", "supervisor/report/b.hpp", "that folder lies higher"),
        ("supervisor/commands/a.cpp", "worker/engine/b.hpp", "only shared/ serves another top folder"),
        ("shared/store/a.cpp", "shared/base/../plan/b.hpp", "a header is named by its folder in the layout"),
        ("shared/store/a.cpp", "b.hpp", "a header is named by its folder in the layout"),
    ],
)
def test_forbidden_include_is_named(scratch, file, header, reason):
    assert check(scratch, {file: f'"{header}"'}) == (1, f"{file} may not include {header}: {reason}.\n")


def test_angle_brackets_hide_nothing(scratch):
    code, text = check(scratch, {"worker/queue/a.hpp": "<shared/plan/b.hpp>"})
    assert code == 1 and "may not include shared/plan/b.hpp" in text


def test_folder_needs_a_place_and_room(scratch):
    code, text = check(scratch, {"worker/new/a.cpp": "<map>"} | {f"shared/base/{n}.hpp": "<map>" for n in range(27)})
    assert code == 1 and "worker/new/a.cpp has no place" in text and "shared/base has 27 files" in text


def test_only_commands_and_main_know_both_sides(scratch):
    allowed = {
        "supervisor/commands/a.cpp": '"supervisor/job/run/b.hpp"',
        "supervisor/commands/b.cpp": '"supervisor/exec/b.hpp"',
        "supervisor/main.cpp": '"supervisor/commands/b.hpp"',
        "worker/main.cpp": '"worker/exec/b.hpp"',
        "worker/job/a.cpp": '"shared/plan/b.hpp"',
        "client/core/a.cpp": '"shared/journal/b.hpp"',
        "supervisor/exec/a.cpp": '"supervisor/device/b.hpp"',
    }
    assert check(scratch, allowed) == (0, "")
