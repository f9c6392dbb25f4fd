"""Generated programs mix includes, macros, conditionals and work-item functions. Cut into slices, each gives what
a plain host program gives. STINT_TEST_SEEDS sets how many are tried."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

from host_runs import PLAIN_HOST

FOLDERS = ["", "inc/", "inc/deep/", "lib/", "../above/"]
SEARCHED = ["", "lib/"]
GROUP_FUNCTIONS = ["get_group_id", "get_num_groups", "get_local_id", "get_local_size"]
FUNCTIONS = ["get_global_id", "get_global_size", "get_global_offset", *GROUP_FUNCTIONS]
MACROS = "#define QUOTE(x) #x\n#define PATH(x) QUOTE(x)\n#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\n"


class Program:
    """Each file is a run of statements in the kernel's body, so every line that is compiled changes the result."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.headers = [f"{self.dice.choice(FOLDERS)}part{number}.h" for number in range(6)]
        self.options = [f"-DFLAG{number}={self.dice.randrange(2)}" for number in range(2)]
        self.files = {name: self.header(number) for number, name in enumerate(self.headers)}
        body = "".join(self.include("", number) + self.statement("", 0) for number in range(6))
        self.files["kernels.cl"] = (
            f"{MACROS}kernel void k(global int* out) {{\nuint h = 1;\n{body}"
            "out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)"
            " + get_global_id(0)] = h;\n}\n"
        )

    def header(self, number):
        folder = os.path.dirname(self.headers[number])
        body = "".join(self.statement(folder, number + 1) for _ in range(3))
        return self.dice.choice(
            [
                body,
                "#pragma once\n" + body,
                f"#if {self.condition()}\n#pragma once\n#endif\n{body}",
                f"#ifndef GUARD{number}\n#define GUARD{number}\n{body}#endif\n",
            ]
        )

    def include(self, folder, number):
        name = self.headers[number]
        path = name if folder.startswith("..") else os.path.relpath(name, folder or ".")
        pasted = path.replace(f"part{number}", f"JOIN(part, {number})")
        forms = [f'#include "{path}"', f'%: /* */ inc\\\nlude "{path}"', f"#include PATH({pasted})"]
        forms += [f'#undef NAME\n#define NAME "{path}"\n#include NAME']
        forms += [f"#include <{name.removeprefix(top)}>" for top in SEARCHED if name.startswith(top)]
        return self.dice.choice(forms) + "\n"

    def condition(self):
        number = self.dice.randrange(8)
        return self.dice.choice(
            [
                f"FLAG{number % 3}",
                f"defined(GUARD{number})",
                f'__has_include("inc/part{number}.h")',
                f"__has_include(PATH(JOIN(part, {number}).h))",
                "__LINE__ % 2",
            ]
        )

    def value(self):
        name, dimension = self.dice.choice(FUNCTIONS), self.dice.randrange(3)
        cut = self.dice.randrange(4, len(name))
        spelling = self.dice.choice([name, f"JOIN({name[:cut]}, {name[cut:]})", f"{name[:cut]}\\\n{name[cut:]}"])
        return self.dice.choice([f"{spelling}({dimension})"] * 4 + ["__LINE__", "get_work_dim()"])

    def statement(self, folder, first_header):
        kind = self.dice.randrange(6)
        if kind == 0 and first_header < len(self.headers):
            return self.include(folder, self.dice.randrange(first_header, len(self.headers)))
        if kind == 1:
            one, other = (self.statement(folder, first_header) for _ in range(2))
            return f"#if {self.condition()}\n{one}#else\n{other}#endif\n"
        if kind == 2:
            return f"#if {self.condition()}\nif (h % 3) {{\n#else\nif (h % 5) {{\n#endif\nh += {self.value()}; }}\n"
        if kind == 3:
            return f'#line {self.dice.randrange(1, 900)}\n// #include "part0.h"\nh ^= __LINE__;\n'
        return f"h = h * 31 + {self.value()};\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("STINT_TEST_SEEDS", 6))))
def test_generated_program_gives_what_a_plain_host_program_gives(written, seed):
    program = Program(seed)
    whole, local = [([6000], [12]), ([90, 64], [6, 4]), ([24, 20, 14], [4, 2, 7])][seed % 3]
    has_local = seed % 2 == 0
    options = " ".join([*program.options, "-Ilib"])
    run = written(
        f'source = "kernels.cl"\noptions = "{options}"\n'
        f'buffers.out = {{ type = "int", shape = [{np.prod(whole)}] }}\n'
        f'[[stage]]\nkernel = "k"\nglobal = {whole}\n' + (f"local = {local}\n" if has_local else ""),
        "",
    )
    for name, text in program.files.items():
        (run.job.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (run.job.folder / name).write_text(text)

    # Without `local`, each item is a work-group of its own.
    extents = [",".join(map(str, each)) for each in (whole, local if has_local else [1] * len(whole))]
    host = [sys.executable, PLAIN_HOST, "kernels.cl", "-I. " + options, *extents]
    subprocess.run(host, cwd=run.job.folder, env=run.stint.environment, check=True)
    run.run(slice="10us")
    assert run.status()["slices"] > 1
    assert np.array_equal(run.results()["out"], np.load(run.job.folder / "out.npy"))
