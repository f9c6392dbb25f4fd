"""When a program's launch is cut, and that it then computes what it does without Stint."""

import math

import pytest

from host_runs import HostRun, python, said
from simulation import DISCRETE_GPU

WATCHDOG_MS = 400
# A launch of 4096 items then takes many slices.
CUT = {"dear_item_ms": 0.01, "trace": True}


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


def items_of(launch):
    return math.prod(launch["global"])


def watchdog_for(simulate, size):
    """A driver on which a launch of this size takes ten times the limit."""
    return simulate(**DISCRETE_GPU, watchdog_ms=WATCHDOG_MS, dear_item_ms=10 * WATCHDOG_MS / math.prod(size))


def assert_exact_without_reset(run, simulate, program, size):
    driver = watchdog_for(simulate, size)
    expected = run.directly(*program).out
    assert run.run(*program, driver=driver, watchdog=f"{WATCHDOG_MS}ms").out == expected
    assert not driver.journal("overrun") and run.status()["restarts"] == 0


def test_without_stint_the_watchdog_resets_the_device(run, simulate):
    driver = watchdog_for(simulate, (100_003,))
    run.directly(*python("launch_ids(build(IDS['item']), (100_003,))"), driver=driver, exits=1)
    assert driver.journal("overrun")


@pytest.mark.parametrize(
    "asks, size, local, offset",
    [
        ("item", (100_003,), None, None),
        pytest.param("item", (48, 50, 42), (4, 2, 3), (5, 6, 7), marks=pytest.mark.specialized),
        ("range", (331, 307), None, (1000, 3)),
        ("range", (47, 53, 43), None, None),
        ("group", (96_000,), (32,), (12_345,)),
        ("group", (320, 300), (8, 4), None),
        pytest.param("group", (48, 50, 42), (4, 2, 3), (5, 6, 7), marks=pytest.mark.specialized),
        ("group", (2_000_000,), None, (7,)),
    ],
    ids=str,
)
def test_a_launch_of_ten_times_the_watchdogs_limit(run, simulate, asks, size, local, offset):
    program = python(f"""
        import hashlib
        say(hashlib.md5(launch_ids(build(IDS[{asks!r}]), {size}, {local}, {offset})).hexdigest())
    """)
    assert_exact_without_reset(run, simulate, program, size)


SAVE_BINARY = "Path(device.driver_version.replace('/', '')).write_bytes(build(IDS['group']).binaries[0])"


def test_a_launch_from_a_cached_binary_is_cut_too(run, simulate):
    # Each cache is named after the driver's version, so the two would mix if the versions were the same.
    run.run(*python(SAVE_BINARY))
    run.directly(*python(SAVE_BINARY))
    program = python("""
        binary = Path(device.driver_version.replace('/', '')).read_bytes()
        say(launch_ids(cl.Program(context, [device], [binary]).build(), (320, 300), (8, 4), (1, 2)).tolist())
    """)
    assert_exact_without_reset(run, simulate, program, (320, 300))


@pytest.mark.parametrize("first_line", ["", '#include "empty.h"'])
def test_a_binary_from_under_stint_works_without_it_and_is_cut_under_it(run, simulate, first_line):
    (run.cwd / "empty.h").touch()
    run.run(*python(f"Path('cache').write_bytes(build({first_line!r} + IDS['group'], '-I.').binaries[0])"))
    (run.cwd / "empty.h").unlink()
    program = python("""
        loaded = cl.Program(context, [device], [Path('cache').read_bytes()]).build()
        say(launch_ids(loaded, (320, 300), (8, 4), (1, 2)).tolist())
    """)
    assert_exact_without_reset(run, simulate, program, (320, 300))


def test_a_foreign_binary_runs_uncut_with_a_notice(run, simulate):
    run.directly(*python("Path('foreign').write_bytes(build(IDS['group']).binaries[0])"))
    program = python("""
        loaded = cl.Program(context, [device], [Path('foreign').read_bytes()]).build()
        say(launch_ids(loaded, (4096,), (8,)).tolist())
        kill_worker() if 'STINT_EXEC_FOLDER' in os.environ else None
        say(launch_ids(loaded, (4096,), (8,)).tolist())
    """)
    driver = simulate(**CUT)
    ended = run.run(*program, driver=driver, slice="2ms")
    assert ended.out == run.directly(*program).out
    assert "'ids' runs uncut" in ended.err and {items_of(each) for each in driver.trace("launch")} == {4096}


@pytest.mark.parametrize("first_line", ["// the local mean", '#include "helper.h"', "#define JOIN(a, b) a##b"])
def test_no_word_keeps_a_launch_in_the_drivers_own_long_work_groups(run, simulate, first_line):
    (run.cwd / "helper.h").write_text("uint unused(void) { return get_local_id(0); }\n")
    program = python(f"say(launch_ids(build({first_line!r} + IDS['range'], '-I.'), (8192,)).tolist())")
    assert_exact_without_reset(run, simulate, program, (8192,))


def test_one_work_group_for_each_compute_unit_is_never_parted(run, simulate):
    driver = simulate(trace=True, units=2)
    run.run(*python("launch_ids(build(IDS['group']), (2,), (1,))"), driver=driver, watchdog="1s")
    assert [items_of(each) for each in driver.trace("launch")] == [2]


def test_builds_do_not_grow_with_the_number_of_sizes(run, simulate):
    program = python("""
        built = build(IDS['group'])
        for size in range(4096, 4096 + 80, 8):
            launch_ids(built, (size,), (8,), (size,))
            say(len(traced('build')))
    """)
    driver = simulate(**CUT)
    assert len(set(said(run.run(*program, driver=driver, slice="2ms")))) == 1
    assert max(map(items_of, driver.trace("launch"))) < 4096


ADD_OFTEN = """
    add, counts = build(ADD).add, zeros(4096)
    for _ in range({}):
        add(queue, (4096,), (8,), counts, np.uint32(1)).wait()
    say(values(counts))
"""


def test_a_launch_that_hangs_when_cut_is_tried_whole(run, simulate):
    driver = simulate(**CUT, faults=2, kinds="stall", after_launches=12)
    assert said(run.run(*python(ADD_OFTEN.format(1)), driver=driver, slice="1ms", watchdog="1s")) == [[1]]
    assert len(driver.journal("fault")) == 2 and items_of(driver.trace("launch")[-1]) > 2048


# Each header defines group(), in a way that no scan of the including source can see.
TRICKS = {
    "undef": "#undef get_group_id\n#define group() get_group_id(0)",
    "redefine": "#define get_group_id(d) (get_group_id(d) + 0)\n#define group() get_group_id(0)",
    "push_macro": """
        #pragma push_macro("get_group_id")
        #undef get_group_id
        size_t group() { return get_group_id(0); }
        #pragma pop_macro("get_group_id")""",
    "mangled name": "size_t _Z12get_group_idj(uint);\n#define group() _Z12get_group_idj(0)",
    "assembly": 'size_t real(uint) __asm__("_Z12get_gr" "oup_idj");\n#define group() real(0)',
    "redefined keyword": '#undef __asm__\nsize_t real(uint) __asm__("_Z12get_gr" "oup_idj");\n#define group() real(0)',
    "none": "#define UNUSED __asm__(NOTHING)\n#undef get_lost\n#define JOIN(a, b) a##b\n#define group() JOIN(get_gr, oup_id)(0)",
}


@pytest.mark.parametrize("trick", [pytest.param(each, marks=[pytest.mark.specialized] * (each == "none")) for each in TRICKS])
def test_no_trick_in_an_included_file_changes_a_result(run, simulate, trick):
    (run.cwd / "trick.h").write_text(TRICKS[trick] + "\n")
    program = python("""
        source = '#include "trick.h"\\nkernel void k(global uint* out) { out[group() * 8 + get_local_id(0)] += group(); }'
        out = zeros(4096)
        build(source, '-I.', '-w').k(queue, (4096,), (8,), out)
        say(read(out).tolist())
    """)
    driver = simulate(**CUT)
    ended = run.run(*program, driver=driver, slice="2ms")
    assert said(ended) == [[item // 8 for item in range(4096)]]
    assert (len(driver.trace("launch")) > 1) == ("'k' runs uncut" not in ended.err) == (trick == "none")
    assert "generated" not in ended.err


def test_work_is_done_again_with_the_included_file_as_it_was(run):
    program = python("""
        Path('amount.h').write_text('#define AMOUNT 3')
        source = '#include "amount.h"\\nkernel void k(global uint* out) { out[get_global_id(0)] += AMOUNT; }'
        kernel, out = build(source, '-I.').k, zeros(64)
        Path('amount.h').write_text('#define AMOUNT 4')
        kill_worker()
        kernel(queue, (64,), None, out)
        say(values(out))
    """)
    assert said(run.run(*program)) == [[3]]
