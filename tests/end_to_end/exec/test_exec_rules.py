"""What a program may rely on, whatever happens to the device."""

import numpy as np
import pytest

from host_runs import HostRun, python, said
from program_runs import ProgramRun


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


# The driver flips a bit in the first read, so the same read differs when a new worker does it again.
DIFFERING_READ = """
    add, counts = build(ADD).add, zeros(4096)
    add(queue, (4096,), None, counts, np.uint32(1))
    say(len(values(counts)))
    kill_worker()
"""
ONE_MORE_READ = """
    try:
        add(queue, (4096,), None, counts, np.uint32(1))
        say(values(counts))
    except cl.Error:
        say('refused')
"""
FLIP = {"faults": 1, "kinds": "flip", "after_launches": 1}


def test_a_read_that_differs_when_done_again_fails_the_next_call(run, simulate):
    ended = run.run(*python(DIFFERING_READ + ONE_MORE_READ), driver=simulate(**FLIP), exits=125)
    assert said(ended) == [2, "refused"]
    assert "kernel 'add'" in ended.err and "--inexact" in ended.err


def test_a_read_that_differs_after_the_programs_last_call_is_a_failure_too(run, simulate):
    program = python(DIFFERING_READ + "    wait_for(Path('enough').exists, 'the test'); os._exit(0)")
    supervisor = run.start(*program, driver=simulate(**FLIP))
    supervisor.reaches(lambda: "--inexact" in supervisor.err, "the difference")
    (run.cwd / "enough").touch()
    supervisor.ends(125)
    assert run.status()["state"] == "failed"


def test_inexact_goes_on_and_names_every_buffer_that_differs(run, simulate):
    program = python("""
        add, ids, counts, out = build(ADD).add, build(IDS['item']).ids, zeros(4096), zeros(4096)
        add(queue, (4096,), None, counts, np.uint32(1))
        ids(queue, (1,), None, out, np.ones(4, np.uint64), np.zeros(4, np.uint64))
        read(counts), read(out)
        kill_worker()
    """ + ONE_MORE_READ.replace("\n    ", "\n        "))
    ended = run.run(*program, driver=simulate(faults=2, kinds="flip", after_launches=0), inexact=True)
    assert said(ended) == [[2]] and "'add.counts'" in ended.err and "'ids.out'" in ended.err


def test_a_checkpoint_follows_a_read_where_it_can(run):
    # The count is odd nearly all of the time, and even at each read. The first checkpoint may follow a long build.
    program = python("""
        add, counts = build(ADD).add, zeros(64)
        while status()['counters']['checkpoints'] < 2:
            add(queue, (64,), None, counts, np.uint32(1)).wait()
            time.sleep(0.03)
            add(queue, (64,), None, counts, np.uint32(1))
            read(counts)
        say('saved')
        time.sleep(600)
    """)
    supervisor = run.start(*program, checkpoint_every="2s")
    supervisor.reaches(lambda: supervisor.out, "two checkpoints")
    run.command("export", "add.counts", "counts.npy")
    (count,) = np.unique(np.load(run.cwd / "counts.npy"))
    assert count > 0 and count % 2 == 0


def test_new_memory_is_zeroed(run):
    program = python("""
        for size in [1, 4099, 2**28 + 4099]:
            buffer, tail = cl.Buffer(context, 0, size), np.ones(min(size, 8192), np.uint8)
            cl.enqueue_copy(queue, tail, buffer, device_offset=size - tail.size)
            say(int(tail.max()))
        form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
        pixels = np.ones((9, 7, 4), np.uint8)
        cl.enqueue_copy(queue, pixels, cl.Image(context, 0, form, (7, 9)), origin=(0, 0), region=(7, 9))
        say(int(pixels.max()))
    """)
    # This has the C library fill all new memory with other bytes.
    assert said(run.run(*program, environment={"MALLOC_PERTURB_": "90"})) == [0] * 4


SPOILS_FREED_MEMORY = {"MALLOC_PERTURB_": "90", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def test_a_released_sampler_lasts_for_launches_that_are_done_again(run):
    """Beyond its edge, the image gives 0 with the first mode and 1 with the second."""
    program = python("""
        look = build('''kernel void look(global uint* sums, read_only image2d_t ones, sampler_t sampler) {
            uint sum = 0;
            for (int x = 1; x <= 200; ++x) sum += read_imageui(ones, sampler, (int2)(-x, 0)).x;
            sums[get_global_id(0)] += sum;
        }''').look
        form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT32)
        ones = cl.Image(context, cl.mem_flags.COPY_HOST_PTR, form, (4, 4), hostbuf=np.ones((4, 4, 4), np.uint32))
        sums = zeros(64)
        for mode in [cl.addressing_mode.CLAMP, cl.addressing_mode.CLAMP_TO_EDGE] * 100:
            sampler = cl.Sampler(context, False, mode, cl.filter_mode.NEAREST)
            look(queue, (64,), None, sums, ones, sampler).wait()
            del sampler
        kill_worker()
        say(values(sums))
    """)
    assert said(run.run(*program, environment=SPOILS_FREED_MEMORY)) == [[100 * 200]]


def test_a_released_view_lasts_for_launches_that_are_done_again(run):
    program = python("""
        look = build('''kernel void look(global uint* sums, read_only image1d_buffer_t numbers) {
            uint sum = 0;
            for (int x = 0; x < 200; ++x) sum += read_imageui(numbers, x).x;
            sums[get_global_id(0)] += sum;
        }''').look
        form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT32)
        sums = zeros(64)
        for number in range(200):
            numbers = upload(np.full((200, 4), number, np.uint32))
            look(queue, (64,), None, sums[:256], cl.Image(context, 0, form, (200,), buffer=numbers)).wait()
        kill_worker()
        say(values(sums))
    """)
    assert said(run.run(*program, environment=SPOILS_FREED_MEMORY)) == [[200 * sum(range(200))]]
    assert run.status()["restarts"] == 1


def test_the_journal_is_trimmed_at_each_checkpoint(run):
    program = python("""
        array = np.zeros(3 * 2**20, np.uint32)
        buffer = upload(array)
        for _ in range(7):
            cl.enqueue_copy(queue, buffer, array)
            wanted = status()['counters']['checkpoints'] + 3
            while status()['counters']['checkpoints'] < wanted:
                cl.enqueue_fill_buffer(queue, buffer, np.uint32(1), 0, 4).wait()
                time.sleep(0.005)
        regions = Path('/proc/self/smaps').read_text().split('memfd:stint')[1:]
        in_memory = sum(1024 * int(text.split('Rss:')[1].split()[0]) for text in regions)
        say(in_memory + sum(file.stat().st_size for file in Path('program.run/contexts/0').glob('journal*')))
    """)
    assert said(run.run(*program, checkpoint_every="2ms"))[0] < 50 * 2**20


@pytest.mark.parametrize("checkpoint_every", ["1h", "2ms"])
def test_printf_reaches_the_programs_output_once(run, simulate, checkpoint_every):
    program = python(r"""
        source = 'kernel void talk(uint step) { printf("%u %u\\n", step, (uint)get_global_id(0)); }'
        talk = build(source).talk
        for step in range(6):
            talk(queue, (200,), (2,), np.uint32(step)).wait()
            print('after', step, flush=True)
    """)
    driver = simulate(dear_item_ms=0.1, faults=3, kinds=["error", "zeros", "abort"], after_launches=14)
    lines = run.run(*program, driver=driver, slice="2ms", checkpoint_every=checkpoint_every).out.splitlines()
    assert len(lines) == 6 * 201 and len(driver.journal("fault")) == 3
    for step in range(6):
        *printed, last = lines[201 * step : 201 * (step + 1)]
        assert last == f"after {step}" and set(printed) == {f"{step} {item}" for item in range(200)}


def test_profiling_gives_the_time_of_all_slices_and_none_of_the_waits(run, simulate):
    program = python("""
        add, counts = build(ADD).add, zeros(4096)
        began = time.monotonic()
        event = add(queue, (4096,), (8,), counts, np.uint32(1))
        event.wait()
        say((event.profile.end - event.profile.start) / 1e9, time.monotonic() - began)
    """)
    # The driver compiles for half a second at the first slice, and again at the second, which has an offset.
    driver = simulate(dear_item_ms=0.05, compile_ms=500)
    ((on_device, in_all),) = said(run.run(*program, driver=driver, slice="10ms"))
    assert 0.9 * 4096 * 0.05e-3 < on_device < in_all - 0.9


def test_a_context_with_two_devices_survives_a_killed_worker(run):
    program = python("""
        both = cl.Context(device.platform.get_devices())
        add, array = cl.Program(both, ADD).build().add, np.zeros(4096, np.uint32)
        counts = cl.Buffer(both, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
        queues = [cl.CommandQueue(both, each) for each in both.devices]
        done = []
        for step in range(8):
            done = [add(queues[step % 2], (4096,), None, counts, np.uint32(1), wait_for=done)]
            if step == 4:
                kill_worker()
        cl.enqueue_copy(queues[0], array, counts, wait_for=done)
        say(len(queues), np.unique(array).tolist())
    """)
    assert said(run.run(*program, environment={"POCL_DEVICES": "pthread pthread"})) == [[2, [8]]]


def test_printf_comes_although_the_program_never_waits(stint, new_folder):
    run = ProgramRun(stint, new_folder("program"))
    code = """
import time, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
cl.Program(queue.context, 'kernel void say() { printf("hello"); }').build().say(queue, (1,), None)
queue.flush()
time.sleep(600)
"""
    supervisor = run.start("/usr/bin/python3", "-c", code)
    supervisor.reaches(lambda: supervisor.out, "the kernel's text")
    assert supervisor.out == "hello"
