"""Memory that the driver shares with the device behaves as it does without Stint, and races survive a reset."""

import pytest

from host_runs import HostRun, python, said


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


# Each part leans on the driver in one way. Under Stint, the worker is killed in between.
SHARING = """
    flags, map_flags = cl.mem_flags, cl.map_flags
    add = build(ADD).add
    fault = kill_worker if 'STINT_EXEC_FOLDER' in os.environ else lambda: None

    def lend(array, more=0):
        return cl.Buffer(context, flags.USE_HOST_PTR | more, hostbuf=array)

    # An array is filled after it was lent, and then read and written with no map, after each kind of wait.
    array = np.zeros(100_000, np.uint32)
    lent = lend(array)
    array[:] = 5
    other = zeros(1)
    waits = [lambda event: queue.finish(), lambda event: event.wait(), lambda event: read(other),
             lambda event: cl.enqueue_copy(queue, other, np.ones(1, np.uint32)),
             lambda event: wait_for(lambda: event.command_execution_status == 0, 'the launch')]
    for step, wait in enumerate(waits):
        wait(add(queue, array.shape, None, lent, np.uint32(10)))
        say(int(array.sum()))
        array[step * 5000] += 1000
    fault()

    # The program writes one half while a kernel has the other.
    add(queue, (50_000,), None, lent, np.uint32(1))
    array[50_000:] = 7
    add(queue, (50_000,), None, lent, np.uint32(1), global_offset=(50_000,))
    lent.release()
    queue.finish()
    say(int(array.sum()))

    # A map is kept while kernels and the program take turns.
    for more in [flags.ALLOC_HOST_PTR, 0]:
        counts = cl.Buffer(context, flags.COPY_HOST_PTR | more, hostbuf=np.zeros(64, np.uint32))
        kept, _ = cl.enqueue_map_buffer(queue, counts, map_flags.READ | map_flags.WRITE, 16, (8,), np.uint32)
        for step in range(3):
            kept[step] += 100
            add(queue, (64,), None, counts, np.uint32(1)).wait()
        say(kept.tolist())
        add(queue, (64,), None, counts, np.uint32(1))
        kept.base.release(queue)
        say(read(counts).tolist())
    fault()

    # A file that cannot be written is lent, mapped, and read into.
    np.arange(4096, dtype=np.uint32).tofile('table')
    table = np.memmap('table', np.uint32, 'r')
    lent, copy = lend(table, flags.READ_ONLY), zeros(4096)
    cl.enqueue_copy(queue, copy, lent)
    mapped, _ = cl.enqueue_map_buffer(queue, lent, map_flags.READ, 0, table.shape, np.uint32)
    say(int(mapped.sum()), int(read(copy).sum()))

    pixels = np.zeros((8, 16, 4), np.uint8)
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
    image = cl.Image(context, flags.USE_HOST_PTR, form, (16, 8), hostbuf=pixels)
    cl.enqueue_fill_image(queue, image, np.full(4, 3, np.uint32), (2, 2), (4, 4)).wait()
    say(int(pixels.sum()))
"""


def test_shared_memory_behaves_as_on_the_driver(run):
    program = python(SHARING)
    assert said(run.run(*program)) == said(run.directly(*program))


def test_a_program_can_poll_a_mapped_counter_during_a_launch(run, simulate):
    program = python("""
        count = build('kernel void count(global uint* done) { atomic_inc(done); }').count
        counter = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(1, np.uint32))
        done, _ = cl.enqueue_map_buffer(queue, counter, cl.map_flags.READ, 0, (1,), np.uint32)
        count(queue, (4096,), (8,), counter)
        seen = [0]
        while seen[-1] < 4096:
            seen.append(wait_for(lambda: (now := int(done[0])) != seen[-1] and now, 'progress'))
            if len(seen) == 2:
                kill_worker()
        say(seen)
    """)
    (seen,) = said(run.run(*program, driver=simulate(dear_item_ms=0.25), slice="10ms"))
    assert len(seen) > 3 and seen == sorted(seen) and seen[-1] == 4096


def test_a_search_that_appends_its_hits_survives_a_killed_worker(run):
    # The items are many, so that a new worker cuts the launch elsewhere and its threads append in another order.
    program = python("""
        find = build('''kernel void find(uint base, global uint* hits) {
            uint x = base + get_global_id(0);
            if (x % 61 == 0) hits[1 + atomic_inc(hits)] = x; }''').find
        hits, found = zeros(4096), []
        for step in range(12):
            cl.enqueue_fill_buffer(queue, hits, np.uint32(0), 0, hits.size)
            find(queue, (2**17,), (64,), np.uint32(step * 2**17), hits)
            array = read(hits)
            found += sorted(array[1 : 1 + array[0]].tolist())
            if step % 5 == 4:
                kill_worker()
        say(found == list(range(0, 12 * 2**17, 61)))
    """)
    assert said(run.run(*program)) == [True]


def test_a_resume_gives_shared_memory_what_it_held(run):
    program = python("""
        add, array = build(ADD).add, np.zeros(4096, np.uint32)
        lent, counts = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=array), zeros(1)
        kept, _ = cl.enqueue_map_buffer(queue, counts, cl.map_flags.READ | cl.map_flags.WRITE, 0, (1,), np.uint32)
        for step in range(12):
            add(queue, array.shape, None, lent, np.uint32(kept[0]))
            add(queue, (1,), None, counts, np.uint32(1))
            queue.finish()
            array[step] += 1
            kept[0] += array[0] % 7
            say(int(array.sum()), int(kept[0]))
            if step == 7 and not Path('go on').exists():
                time.sleep(600)
    """)
    supervisor = run.start(*program, checkpoint_every="2ms")
    supervisor.reaches(lambda: supervisor.out.count("\n") == 8, "eight steps")
    run.command("stop")
    supervisor.ends(75)
    (run.cwd / "go on").touch()
    resumed = run.run(*program)
    assert "Resuming" in resumed.err and "differ" not in resumed.err
    assert said(resumed) == said(run.directly(*program))


# Each line of output leans on the driver in one way.
ALIASES = """
    flags = cl.mem_flags
    add = build(ADD).add
    kernels = build('''
        kernel void both(global uint* a, global uint* b) { a[get_global_id(0)] += 1; b[get_global_id(0)] *= 3; }
        kernel void echo(global uint* a, global const uint* b, global uint* out) { *a = 77; *out = *b; }
        kernel void cast(global const uint* a) { ((global uint*)a)[get_global_id(0)] += 9; }''')
    silent = build('kernel void assign(global const uint* a) { global uint* b = a; b[get_global_id(0)] += 2; }')

    def lend(array, more=0):
        return cl.Buffer(context, flags.USE_HOST_PTR | more, hostbuf=array)

    def show(array):
        queue.finish()
        say([int(each) for pair in zip(*np.unique(array, return_counts=True)) for each in pair])

    # Whole arrays and parts of them take turns, with no wait between. They are large, and used often.
    array = np.zeros(100_000, np.uint32)
    whole, again, part = lend(array), lend(array), lend(array[1001:50_000])
    for _ in range(12):
        for buffer in [whole, part, again]:
            add(queue, (buffer.size // 4,), None, buffer, np.uint32(1))
    show(array)
    # The array is lent again while a launch is pending, and the first buffer goes.
    add(queue, array.shape, None, whole, np.uint32(100))
    late = lend(array)
    add(queue, array.shape, None, late, np.uint32(1000))
    whole.release()
    say(values(again))

    # One launch has two buffers over the same bytes.
    kernels.both(queue, array.shape, None, again, late)
    show(array)
    if 'STINT_EXEC_FOLDER' in os.environ:
        kill_worker()
    first, second = lend(array[:2048]), lend(array[1024:3072])
    kernels.both(queue, (1024,), None, first.get_sub_region(4096, 4096), second)
    show(array)
    out = zeros(1)
    kernels.echo(queue, (1,), None, again, lend(array, flags.READ_ONLY), out)
    say(values(out))

    # Kernels write through const.
    array = np.zeros(4096, np.uint32)
    lent = lend(array)
    for kernel in [kernels.cast, silent.assign]:
        kernel(queue, array.shape, None, lent)
        show(array)

    # The queue is released, and nothing is waited for.
    other = cl.CommandQueue(context)
    add(other, array.shape, None, lent, np.uint32(5))
    del other
    say(wait_for(lambda: (array == 16).all() and 16, 'the array'))
"""


def test_an_array_shows_writes_through_any_buffer_or_cast_and_after_its_queue_has_gone(run):
    program = python(ALIASES)
    assert said(run.run(*program)) == said(run.directly(*program))


def test_overlapping_arguments_that_the_driver_cannot_join_stop_the_program(run):
    program = python("""
        array = np.zeros(1024, np.uint32)
        first, second = (cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=part) for part in [array, array[1:]])
        build('kernel void both(global uint* a, global uint* b) { a[1] += 1; b[0] *= 3; }').both(queue, (1,), None, first, second)
        queue.finish()
        say(int(array[1]))
    """)
    ended = run.run(*program, exits=125)
    assert ended.out == "" and "Kernel 'both' gets CL_MEM_USE_HOST_PTR buffers that overlap" in ended.err


def test_overlapping_arguments_that_the_driver_cannot_join_may_be_read(run):
    # Nothing is declared const, and the last kernel writes to one of them, but beside the overlap.
    program = python("""
        kernel = build('''kernel void subtract(global uint* a, global uint* b, global uint* out) {
            int i = get_global_id(0); out[i] = a[i] - b[i]; if (get_global_size(0) == 1) b[0] = 77; }''').subtract
        squares, out = np.arange(1000, dtype=np.uint32) ** 2, np.zeros(999, np.uint32)
        lent = [cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=part) for part in [squares[1:], squares[:-1], out]]
        for items in [999, 999, 1]:
            build(ADD).add(queue, (500,), None, lent[0], np.uint32(1))
            kernel(queue, (items,), None, *lent)
            queue.finish()
            say(out.tolist(), squares.tolist())
    """)
    assert said(run.run(*program)) == said(run.directly(*program))


def test_a_change_to_a_large_array_with_no_wait_is_never_missed_in_silence(run):
    program = python("""
        take = build('kernel void take(global const uint* a, uint at, global uint* out) { out[at] = a[at]; }').take
        array, out = np.ones(2**18, np.uint32), zeros(24)
        lent = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=array)
        for at in range(24):
            if at >= 12:
                array[at] = at
            take(queue, (1,), None, lent, np.uint32(at), out)
        say(read(out).tolist())
    """)
    ended = run.run(*program, exits=125)
    assert ended.out == "" and "may have missed the change" in ended.err
    assert said(run.run(*program)) == [[1] * 12 + list(range(12, 24))]
    assert not list(run.cwd.rglob("changing-arrays.txt"))


def test_a_race_without_atomics_and_a_write_through_const_survive_a_killed_worker(run):
    # A buffer's address stands for the winner of a race: each worker has another one.
    program = python("""
        race = build('''kernel void race(global uint* winner, global const uint* sum) {
            winner[0] = (ulong)winner >> 12 & 0xFFFFFF;
            *(global uint*)sum += winner[0]; }''').race
        winner, total, winners = zeros(1), zeros(1), []
        for step in range(4):
            race(queue, (1,), None, winner, total)
            winners += values(winner)
            if step == 1:
                kill_worker()
        say(len(set(winners)), values(total) == [sum(winners)])
    """)
    assert said(run.run(*program)) == [[2, True]]


@pytest.mark.parametrize(
    "launch",
    ["stray(queue, (1,), None, out)", "add(queue, (1,), None, out, out)", "add(queue, (1, 2), (1, 1), ones, out)"],
)
def test_beside_atomics_every_launch_is_taken_to_race_unless_it_keeps_to_its_own_elements(run, launch):
    # A buffer's address stands for the winner of a race: each worker has another one.
    program = python(f"""
        built = build('''kernel void count(global uint* out) {{ atomic_inc(out); }}
            kernel void add(global const uint* in, global uint* out) {{
                out[get_global_id(0)] += in[0] == 1 && get_work_dim() == 1 ? 2 : (ulong)in >> 12 & 0xFFFFFF; }}
            kernel void stray(global uint* out) {{ for (int j = 0; j < 8; ++j) out[j] += (ulong)out >> 12; }}''')
        add, stray, ones, out = built.add, built.stray, upload(np.ones(1, np.uint32)), zeros(64)
        add(queue, (1,), None, ones, out)
        say(read(out).tolist()[0], any(Path().rglob("race-results-*")))
        {launch}
        got = read(out).tolist()
        kill_worker()
        say(read(out).tolist() == got, any(Path().rglob("race-results-*")))
    """)
    assert said(run.run(*program)) == [[2, False], [True, True]]
