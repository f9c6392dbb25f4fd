"""The manual: its examples run, and it agrees with the programs. CONTRIBUTING.md says how pages are run."""

import re
import shlex
import subprocess

import pytest

from programs import NATIVE, ROOT
from waiting import PATIENCE_S

RUN_PAGES = ["README.md"] + [
    f"docs/{name}.md"
    for name in "your-program commands queueing jobs/job-file jobs/from-a-host-program jobs/large-data jobs/changing-a-run".split()
]
ALL_PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"--[a-z][a-z-]+")


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def quoted_in(text):
    return re.findall(r"`([^`]+)`", BLOCK.sub("", text))


def anchors_of(file):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", file.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def helps(stint):
    """Each command's --help, by its name."""
    names = re.findall(r"^  ([a-z]+)  ", stint("--help").out.partition("Subcommands:")[2], re.MULTILINE)
    assert {"run", "merge"} <= set(names)
    return {name: stint(name, "--help").out for name in names}


@pytest.mark.parametrize("page", RUN_PAGES)
def test_examples_run_as_shown(stint, scratch, page):
    # The Python in /usr/bin is the one that has PyOpenCL.
    environment = stint.environment | {"PATH": f"{NATIVE.parent}:/usr/bin:{stint.environment['PATH']}"}
    last = None
    for language, body in BLOCK.findall(text_of(page)):
        if named := re.match(r"(?:#|//) (\w+\.\w+)\n", body):
            (scratch / named[1]).write_text(body, "utf-8")
        elif language == "sh":
            for line in body.splitlines():
                last = subprocess.run(
                    line,
                    shell=True,
                    cwd=scratch,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=PATIENCE_S,
                )
                assert last.returncode == 0, f"{line}\n{last.stdout}{last.stderr}"
        elif language == "output":
            assert last.stdout == body, last.args
        else:
            assert language == "text", f"this block is never run:\n{body}"
    assert last


def test_the_line_that_the_system_starts_after_a_reboot(stint):
    blocks = BLOCK.findall(text_of("docs/after-a-reboot.md"))
    (line,) = [body.strip().removeprefix("stint ") for language, body in blocks if language == "sh"]
    assert all(line in body for language, body in blocks if language in ("powershell", "ini"))
    stint(*line.split())


def test_every_help_has_an_example_that_is_understood(stint, helps):
    for name, text in helps.items():
        examples = text.partition("Example:\n")[2].strip().splitlines()
        assert examples, name
        for example in examples:
            program, *words = shlex.split(example)
            assert (program, words[0]) == ("stint", name)
            # Its files are not here, so it may fail, but not over its command line.
            assert "--help" not in stint(*words, exits=None).err, example


def test_every_command_and_flag_is_documented_and_no_other(helps):
    reference = " ".join(quoted_in(text_of("docs/commands.md")))
    assert set(re.findall(r"stint ([a-z]+)", reference)) == set(helps)
    real = set(FLAG.findall(" ".join(helps.values()))) | {"--version"}
    assert set(FLAG.findall(reference)) == real
    for page in RUN_PAGES + ["docs/troubleshooting.md", "docs/windows.md"]:
        assert set(FLAG.findall(" ".join(quoted_in(text_of(page))))) <= real, page


def test_every_key_of_the_job_file_is_documented():
    lists = re.findall(r"allow_only\(\s*\{(.*?)\}", text_of("supervisor/job/job_file/job.cpp"), re.DOTALL)
    keys = set(re.findall(r'"(\w+)"', " ".join(lists)))
    assert {"source", "select"} <= keys
    assert keys <= set(quoted_in(text_of("docs/jobs/job-file.md") + text_of("docs/jobs/large-data.md")))


def test_every_json_key_is_documented(case, stint):
    def keys_in(value):
        if isinstance(value, list):
            return set().union(*map(keys_in, value))
        return set(value) | keys_in(value.get("buffers", []) + value.get("kernels", [])) if isinstance(value, dict) else set()

    run = case("counter")
    run.run()
    answers = [run.status(), run.inspect(), run.events(), stint("devices", json=True).json()]
    answers += [stint("list", json=True).json(), stint("clean", json=True).json()["runs"]]
    for words in [["verify"], ["export", "counts", "counts.npy"]]:
        answers.append(run.command(*words, json=True).json())
    assert keys_in(answers) <= set(quoted_in(text_of("docs/commands.md")))


def test_troubleshooting_quotes_real_messages():
    files = [file for top in ["shared", "supervisor", "worker"] for file in (ROOT / top).rglob("*.?pp")]
    # A long message is several literals in a row.
    source = re.sub(r'"\s+"', "", "".join(file.read_text("utf-8") for file in files))
    cells = re.findall(r"^\| (`.*?) \|", text_of("docs/troubleshooting.md"), re.MULTILINE)
    assert cells
    assert [message for message in quoted_in(" ".join(cells)) if message not in source] == []


@pytest.mark.parametrize("page", ALL_PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', text_of(page)):
        path, _, anchor = link.partition("#")
        file = (ROOT / page).parent / path if path else ROOT / page
        assert file.exists(), link
        assert not anchor or anchor in anchors_of(file), link
