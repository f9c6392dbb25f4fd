"""What Stint writes beside a program's output, and to a terminal's taskbar."""

import re
import subprocess

import pytest

from program_runs import ProgramRun
from terminal import Terminal

TASKBAR = re.compile(r"\x1b\]9;4;(\d);(\d+)\x1b\\")


def screen_of(text, columns):
    """The lines that a terminal shows. It wraps only when a character follows a full line."""
    lines, column = [[]], 0
    for letter in text:
        if letter == "\n" or (letter != "\r" and column == columns):
            lines.append([])
            column = 0
        if letter == "\r":
            column = 0
        elif letter != "\n":
            lines[-1][column : column + 1] = letter
            column += 1
    return ["".join(line).rstrip() for line in lines]


def interrupt_a_bar(stint, scratch, bar, **options):
    run = ProgramRun(stint, scratch / "work")
    supervisor = run.start("sh", "-c", f"printf '{bar}' >&2; touch drawn; sleep 1000", flags=["--quiet"], **options)
    supervisor.reaches((run.cwd / "drawn").exists, "the bar")
    run.command("stop")
    return supervisor.ends(75)


@pytest.mark.parametrize("bar, before", [(r"\r45 of 100", ["45 of 100"]), ("#" * 99 + r"\r", []), (r"done\n", ["done"])])
def test_a_notice_has_a_line_of_its_own_on_a_terminal(stint, scratch, bar, before):
    with Terminal(columns=100) as terminal:
        interrupt_a_bar(stint, scratch, bar, stderr=terminal.inside)
        lines = screen_of(terminal.shown(), 100)
    assert lines[: len(before)] == before and lines[len(before)].startswith("stint: WARNING")
    assert lines[len(before)].count("#") == 0


@pytest.mark.parametrize("bar", [r"\r45 of 100", r"45 of 100\n"])
def test_and_in_a_file(stint, scratch, bar):
    assert b"45 of 100\nstint: WARNING" in interrupt_a_bar(stint, scratch, bar).err_file.read_bytes()


def test_and_in_a_pipe(stint, scratch):
    with interrupt_a_bar(stint, scratch, "45 of 100", stderr=subprocess.PIPE).stderr as pipe:
        assert b"45 of 100\nstint: WARNING" in pipe.read()


@pytest.mark.parametrize("variables", [{"WT_SESSION": "1"}, {}], ids=["windows_terminal", "another"])
def test_progress_shows_on_the_taskbar_and_goes_at_the_end(endless, variables):
    with Terminal() as terminal:
        environment = {"TERM": "xterm", "WT_SESSION": "", "ConEmuANSI": ""} | variables
        supervisor = endless.start(stderr=terminal.inside, environment=environment)
        supervisor.reaches(lambda: "%, " in terminal.shown(), "progress")
        endless.command("stop")
        supervisor.ends(75)
        assert TASKBAR.findall(terminal.shown()) == ([("1", "0"), ("0", "0")] if variables else [])


HIDDEN = """
import ctypes
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
library, handle, status = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p(context.int_ptr), ctypes.c_int()
for _ in range(3):
    print(library.clSVMAlloc(handle, ctypes.c_uint64(1), ctypes.c_size_t(64), 0), end=" ")
    library.clCreateProgramWithIL(handle, b"\\3\\2\\x23\\7", ctypes.c_size_t(4), ctypes.byref(status))
    print(status.value)
"""


def test_a_call_for_a_hidden_feature_is_explained_once(stint, scratch):
    ended = ProgramRun(stint, scratch / "work").run("/usr/bin/python3", "-c", HIDDEN, flags=["--quiet"])
    assert ended.out == "0 -59\n" * 3
    assert (ended.err.count("SPIR-V"), ended.err.count("shared virtual memory"), ended.err.count("stint: ")) == (1, 1, 2)
