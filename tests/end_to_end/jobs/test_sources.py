"""The driver's compiler reads the sources: includes, macros and conditionals mean what they mean without Stint."""

import shutil

import numpy as np
import pytest

from programs import DEVICE, ROOT

JOB = """source = "kernels.cl"
options = '{options}'
buffers.out = {{ type = "int", shape = [{items}] }}
stage = [{{ kernel = "k", global = {items} }}]
"""
WRITES_VALUE = "\nkernel void k(global int* out) { out[0] = VALUE; }\n"
QUOTING = "#define QUOTE(x) #x\n#define PATH(x) QUOTE(x)\n#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\n"
UNLESS_DEFINED = "\n#ifndef VALUE\n#define VALUE 1\n#endif"
SEVEN = "#define VALUE 7\n"
ONCE = "#pragma once\nint seven(void) { return 7; }\n#define VALUE seven()\n"

# Each is the start of kernels.cl, other files and options. With each, VALUE is 7.
PROGRAMS = {
    "has_include": ('#if __has_include("c.h")\n#include "c.h"\n#endif' + UNLESS_DEFINED, {"c.h": SEVEN}, ""),
    "has_include alone": ("#if __has_include(<c.h>)\n" + SEVEN + "#endif" + UNLESS_DEFINED, {"c.h": ""}, ""),
    "has_include of a macro": (
        QUOTING + "#if __has_include(PATH(JOIN(c, 2).h))\n" + SEVEN + "#endif" + UNLESS_DEFINED,
        {"c2.h": ""},
        "",
    ),
    "pragma once in an if": (
        '#include "c.h"' + UNLESS_DEFINED,
        {"c.h": "#ifdef _MSC_VER\n#pragma once\n#endif\n" + SEVEN},
        "",
    ),
    "line directive": ('#line 4 "model.c"\n#ifndef UNUSED\n#endif\n#define VALUE __LINE__', {}, ""),
    "named by a macro": (QUOTING + "#include PATH(FOLDER/c.h)", {"inc/c.h": SEVEN}, "-DFOLDER=inc"),
    "named by a macro, above the job": (QUOTING + "#include PATH(UP/c.h)", {"../up/c.h": SEVEN}, "-DUP=../up"),
    "named by a macro, absolutely": (QUOTING + "#include PATH(UP/c.h)", {"../up/c.h": SEVEN}, "-DUP=ABOVE/up"),
    "absolute": ('#include "ABOVE/up/c.h"', {"../up/c.h": SEVEN}, ""),
    "odd directive": ('%: /* a\nb */ inc\\\nlude "c.h"', {"c.h": SEVEN}, ""),
    "includes itself": (
        '#ifndef AGAIN\n#define AGAIN\n#include "c.h"\n#endif',
        {"c.h": "#ifdef ONE\n" + SEVEN + "#else\n#define ONE\n#include __FILE__\n#endif"},
        "",
    ),
    "include_next": ("#include <c.h>", {"a/c.h": "#include_next <c.h>", "b/c.h": SEVEN}, "-Ia -I b"),
    "one file by two names": ('#include "c.h"\n#include "../JOB/c.h"', {"c.h": ONCE}, ""),
    "spaces in a folder": (
        '#include <c.h>\n#include "my lib/é 2/c.h"',
        {"my lib/é 2/c.h": '#include "../d.h"', "my lib/d.h": ONCE},
        '-I "my lib/é 2"',
    ),
    "backslashes": ('#include "inc\\c.h"', {"inc/c.h": '#include "d.h"', "inc/d.h": SEVEN}, ""),
    "not UTF-8": ('#include "c.h"', {"c.h": b'constant char e[] = "\xe9";\n#define VALUE ((uchar)e[0] - 226)'}, ""),
    "saved on Windows": ('#include "c.h"', {"c.h": b"\xef\xbb\xbf#define VALUE \\\r\n 7\r\n"}, ""),
    "constant in an if": (
        "#ifdef NO\n__global\n#else\n__constant\n#endif\nint table[2] = {3, 7};\n#define VALUE table[1]",
        {},
        "-cl-std=CL2.0",
    ),
    "const by a typedef": ("typedef const int Fixed;\nglobal Fixed v = 7;\n#define VALUE v", {}, "-cl-std=CL2.0"),
}
UNDER_WINE = ["named by a macro, above the job", "spaces in a folder"]


def job_of(written, kernels, files={}, options="", items=1):
    run = written("", "")
    folder = run.job.folder
    texts = {"job.toml": JOB.format(options=options, items=items), "kernels.cl": kernels} | files
    for name, text in texts.items():
        if isinstance(text, str):
            text = text.replace("ABOVE", str(folder.parent)).replace("JOB", folder.name).encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return run


@pytest.mark.parametrize(
    "name, system",
    [(name, "native") for name in PROGRAMS]
    + [pytest.param(name, "wine", marks=pytest.mark.wine) for name in UNDER_WINE],
)
def test_moved_run_builds_what_the_compiler_would(written, scratch, name):
    start, files, options = PROGRAMS[name]
    run = job_of(written, start + WRITES_VALUE, files, options)
    run.run(exits=75, stop_after="1us")
    moved = scratch / "other place" / "moved.run"
    shutil.move(run.folder, moved)
    for folder in run.job.folder, scratch / "up":
        shutil.rmtree(folder, ignore_errors=True)
    run.stint("resume", moved.name, cwd=moved.parent)
    assert np.load(moved / "results/out.npy").tolist() == [7]


@pytest.mark.parametrize(
    "include, options",
    [
        ('"linked/a.h"', ""),
        ('"linked/../c.h"', ""),
        ("<a.h>", "-I linked"),
        ("<../c.h>", "-I linked"),
        ("<d.h>", "-I linked/../more"),
        ("NAME(c.h)", ""),
    ],
)
def test_include_that_goes_up_from_a_linked_folder(written, scratch, include, options):
    """The system goes up from where the link leads, so the compiler never opens the job's own c.h."""
    macro = "#define NAME(file) <linked/../file>\n" if "NAME" in include else ""
    own = {"c.h": UNLESS_DEFINED, "more/d.h": UNLESS_DEFINED}
    run = job_of(written, f"{macro}#include {include}\n" + WRITES_VALUE, own, options)
    (scratch / "library/more").mkdir(parents=True)
    (scratch / "library/more/d.h").write_text(SEVEN)
    (scratch / "library/real").mkdir(parents=True)
    (scratch / "library/real/a.h").write_text('#include "../c.h"\n')
    (scratch / "library/c.h").write_text(SEVEN)
    (run.job.folder / "linked").symlink_to(scratch / "library/real")
    run.run()
    assert run.results()["out"].tolist() == [7]


def test_file_in_the_current_folder_is_no_include(written, scratch):
    run = job_of(written, '#if __has_include("c.h")\n' + SEVEN + "#endif" + UNLESS_DEFINED + WRITES_VALUE)
    (scratch / "c.h").touch()
    run.stint("run", run.job.folder / "job.toml", cwd=scratch)
    assert run.results()["out"].tolist() == [1]


def test_blank_line_makes_another_job_only_where_line_numbers_count(written):
    for value, exits in ("7", 0), ("__LINE__", 2):
        run = job_of(written, f"#define VALUE {value}" + WRITES_VALUE)
        run.run()
        run.job.edit("kernels.cl", "#define", "\n#define")
        run.run(exits=exits)


@pytest.mark.parametrize(
    "kernels",
    [
        "#define STATE(name) global int name\nSTATE(calls);\nkernel void k(global int* out) { out[0] = ++calls; }",
        "typedef int Count;\n#if __OPENCL_C_VERSION__ >= 200\nCount calls = 0;\n#endif\n"
        "kernel void k(global int* out) { out[0] = ++calls; }",
        "int next(void) { static global int calls; return ++calls; }\nkernel void k(global int* out) { out[0] = next(); }",
        "global const int* global calls;\nkernel void k(global int* out) { calls = out; }",
    ],
    ids=["macro", "typedef in an if", "static", "pointer to const"],
)
def test_lasting_variable_is_refused_by_name(written, kernels):
    message = job_of(written, kernels, options="-cl-std=CL2.0").run(exits=2).err
    assert "kernels.cl:" in message and "'calls' lasts from launch to launch" in message


UNBALANCED = "int zero(int x) {\n#ifdef WIDE\n if (x > 9) {\n#else\n if (x > 1) {\n#endif\n return 1; }\n return x; }\n"


@pytest.mark.parametrize(
    "body, size",
    [
        ("out[i] = get_group_id(0) + zero(0);", 1),
        ("out[i] = JOIN(get_, JOIN(group, _id))(0);", 1),
        ("out[i] = (i - get_local_id(0)) / get_local_size(0); if (i % 2) barrier(CLK_GLOBAL_MEM_FENCE);", 1),
        ("local int s; if (!get_local_id(0)) s = get_group_id(0); barrier(CLK_LOCAL_MEM_FENCE); out[i] = s;", 50),
    ],
    ids=["unbalanced braces", "pasted name", "barrier", "local memory"],
)
def test_kernel_without_local_sees_one_group_size_however_it_is_cut(written, body, size):
    kernels = QUOTING + UNBALANCED + "kernel void k(global int* out) { size_t i = get_global_id(0); %s }" % body
    run = job_of(written, kernels, items=100_000)
    for length in "20us", "1s":
        run.run(slice=length, fresh=True)
        assert np.array_equal(run.results()["out"], np.arange(100_000) // size)


def test_whole_launch_that_is_shown_groups_of_one_has_no_code_to_read(written, simulate):
    kernels = "kernel void k(global int* out) { out[get_global_id(0)] = get_group_id(0) + get_num_groups(0); }"
    run, driver = job_of(written, kernels, items=1), simulate(trace=True)
    run.run(driver=driver)
    assert run.results()["out"].tolist() == [1]
    assert [each["offset"] for each in driver.trace("launch") if each["kernel"] == "k"] == [[0, 0, 0]]


def test_undefining_a_work_item_function_is_an_error_and_no_wrong_result(written):
    kernels = "#undef get_global_size\nkernel void k(global int* out) { out[get_global_id(0)] = get_global_size(0); }"
    assert "#undef" in job_of(written, kernels, items=100_000).run(exits=2, slice="20us").err


def test_run_with_a_joined_source_goes_on_with_a_warning(stint, scratch):
    """The first release stored this run. Each step adds the 7 of an included header."""
    shutil.copytree(ROOT / "tests/fixtures/joined-source", scratch / "job")
    said = stint("run", "job.toml", cwd=scratch / "job", device=DEVICE).err
    assert "Resuming" in said and "#pragma once" in said
    assert np.load(scratch / "job/job.run/results/out.npy").tolist() == [7 * 30_000]
