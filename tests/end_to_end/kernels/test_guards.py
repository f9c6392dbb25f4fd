"""Jobs and programs meet the same guards against what a cut or a checkpoint would get wrong."""

import numpy as np
import pytest

from host_runs import HostRun, python, said

JOB = """source = "kernels.cl"
options = "-cl-std=CL2.0"
buffers.out = { type = "uint", shape = [4096] }
stage = [{ kernel = "k", global = 4096, local = 16 }]
"""
COUNTER = "global uint n = 0; kernel void k(global uint* out) { out[0] = ++n; }"
WRITES_GROUP = "\nkernel void k(global uint* out) { out[get_global_id(0)] = GROUP; }"
# Each defines GROUP so that it gets round the macros of Stint's prelude.
BYPASSES = {
    "defined as itself": "#undef get_group_id\n#define get_group_id get_group_id\n#define GROUP get_group_id(0)",
    "restored": '#pragma push_macro("get_group_id")\n#undef get_group_id\nuint real() { return get_group_id(0); }\n'
    '#pragma pop_macro("get_group_id")\n#define GROUP real()',
    "tested": "#ifndef get_group_id\n#define GROUP get_group_id(0)\n#else\n#define GROUP 0\n#endif",
    "mangled": "size_t _Z12get_group_idj(uint);\n#define GROUP _Z12get_group_idj(0)",
    "label": 'size_t real(uint) __asm__("_Z12get_gr" "oup_idj");\n#define GROUP real(0)',
}


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


def test_a_lasting_variable_fails_the_build_by_its_name(written, run):
    program = python(f"""
        for step in "build", "compile":
            try:
                getattr(cl.Program(context, {COUNTER!r}), step)(["-cl-std=CL2.0"])
            except cl.Error as error:
                say("'n' lasts from launch to launch" in str(error) or error.code)
    """)
    assert said(run.run(*program)) == [True, -15]  # PyOpenCL adds no log to CL_COMPILE_PROGRAM_FAILURE.
    assert "'n' lasts from launch to launch" in written(JOB, COUNTER).run(exits=2).err


def test_a_variable_in_a_section_of_its_own_is_found_too(written):
    source = COUNTER.replace("n = 0", 'n __attribute__((section("own"))) = 0')
    assert "'n' lasts from launch to launch" in written(JOB, source).run(exits=2).err


def test_a_foreign_binary_with_a_variable_runs_but_never_goes_on_from_a_checkpoint(run):
    run.directly(*python(f"Path('foreign').write_bytes(build({COUNTER!r}, '-cl-std=CL2.0').binaries[0])"))
    program = python("""
        count, out = cl.Program(context, [device], [Path('foreign').read_bytes()]).build('-cl-std=CL2.0').k, zeros(1)
        def step():
            count(queue, (1,), None, out)
            return read(out).tolist()
        say(step(), step())
        before = status()['counters']['checkpoints']
        wait_for(lambda: step() and status()['counters']['checkpoints'] > before + 1, 'a checkpoint')
        kill_worker()
        say(step())
    """)
    ended = run.run(*program, checkpoint_every="5ms", exits=125)
    assert said(ended) == [[[1], [2]]] and "may keep variables" in ended.err


@pytest.mark.parametrize("name", BYPASSES)
def test_ids_that_bypass_the_prelude_are_never_wrong(written, run, name):
    source = BYPASSES[name] + WRITES_GROUP
    assert "kernel 'k' cannot be cut" in written(JOB, source).run(exits=2, slice="20us").err
    program = python(f"""
        out = zeros(4096)
        build({source!r}, "-w").k(queue, (4096,), (16,), out)
        say(read(out).tolist())
    """)
    ended = run.run(*program, slice="20us")
    assert np.array_equal(said(ended)[0], np.arange(4096) // 16) and "'k' runs uncut" in ended.err


def test_a_range_too_wide_for_a_code_is_cut_too(run, simulate):
    program = python("""
        say(launch_ids(build(IDS['group']), (40, 30, 20), (4, 3, 2), (2**30 + 5, 2**29, 2**40)).tolist())
    """)
    driver = simulate(trace=True, dear_item_ms=0.001)
    assert run.run(*program, driver=driver, slice="2ms").out == run.directly(*program).out
    assert len(driver.trace("launch")) > 1
