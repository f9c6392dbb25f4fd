"""`help`, the manual page and the completions say what the table of commands says."""

import re
import shlex
import shutil
import subprocess

import pytest

FLAG = re.compile(r"--[a-z][a-z-]+")


@pytest.mark.also_on_wine
def test_help_and_each_shell(stint):
    assert stint("help").out == stint("--help").out
    assert stint("help", "exec").out == stint("exec", "--help").out
    assert "'status'" in stint("help", "statsu", exits=2).err
    assert "--ignore-padding" in stint("completion", "powershell").out
    assert "zsh" in stint("completion", "fish", exits=2).err


def test_manual_page_and_completions_have_every_flag(stint):
    names = re.findall(r"^  ([a-z]+)  ", stint("help").out.partition("Subcommands:")[2], re.MULTILINE)
    flags = {name: set(FLAG.findall(" ".join(re.findall(r"^  -.*?(?:  |$)", stint("help", name).out, re.MULTILINE)))) for name in names}
    assert "--fresh" in flags["exec"]
    sections = stint("help", man=True).out.replace("\\&", "").replace("\\-", "-").split(".SS stint ")[1:]
    assert {text.split()[0]: set(re.findall(r"\\fB(--.*?)\\fR", text)) for text in sections} == flags
    for shell in ["zsh", "powershell"]:
        assert set(FLAG.findall(stint("completion", shell).out)) == set().union(*flags.values())

    def completed(line):
        words = line.split(" ")
        script = stint("completion", "bash").out + f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
        answer = subprocess.run(["bash", "-c", script + '_stint; echo "${COMPREPLY[@]}"'], capture_output=True, text=True)
        assert answer.stderr == ""
        return set(answer.stdout.split())

    assert completed("stint ") == set(names) == completed("stint help ")
    assert completed("stint resume x --") == flags["resume"]
    assert completed("stint init man") == {"mandelbrot"}
    assert completed("stint status ") == completed("stint exec -- python3 --") == set()
    assert "bash" in completed("stint exec --quiet -- bas")


@pytest.mark.parametrize("words, reader", [("help --man", "groff -man -ww -z"), ("completion zsh", "zsh -n")])
def test_their_readers_have_no_complaint(stint, words, reader):
    if not shutil.which(reader.split()[0]):
        pytest.skip(f"needs {reader.split()[0]}")
    answer = subprocess.run(reader.split(), input=stint(*words.split()).out, capture_output=True, text=True)
    assert (answer.returncode, answer.stderr) == (0, "")
