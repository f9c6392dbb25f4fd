"""The client lives inside any program, and nothing that a program does harms the supervisor."""

import re
import subprocess

import pytest

from host_runs import HostRun, python, said
from programs import NATIVE

CLIENT = NATIVE.with_name("libstint-client.so")


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_client_exports_only_opencls_symbols_and_needs_no_boost():
    names = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", CLIENT).split()
    assert "clIcdGetPlatformIDsKHR" in names and [name for name in names if not re.match("cl[A-Z]", name)] == []
    needed = re.findall(r"NEEDED +(\S+)", output_of("objdump", "-p", CLIENT))
    assert "libc.so.6" in needed and not [name for name in needed if re.search("boost|fmt|OpenCL|xxhash", name)]


def test_the_real_driver_is_never_loaded_into_the_program(run):
    program = python("""
        build(ADD).add(queue, (64,), None, zeros(64), np.uint32(1)).wait()
        say('libpocl' in Path('/proc/self/maps').read_text())
    """)
    assert said(run.directly(*program)) == [True] and said(run.run(*program)) == [False]


def test_only_the_user_can_read_the_programs_data(run):
    run.folder.mkdir(0o755)
    program = python("""
        os.umask(0)
        other = cl.Context([device])
        cl.Program(other, ADD).build()
        folder = Path('program.run/contexts')
        say([oct(path.stat().st_mode & 0o777) for path in (folder, *(folder / f'1/{name}' for name in ('', 'journal', 'journal-0', 'replies')))])
    """)
    assert said(run.run(*program)) == [["0o700", "0o700", "0o600", "0o600", "0o600"]]


def test_a_program_may_close_any_descriptor_and_have_limits(run, stint):
    # The kernel prints while the standard output is closed. The files then get the numbers that are free.
    program = python("""
        assert not [name for name in Path('/proc/self/fd').glob('*') if 'program.run' in os.path.realpath(name)]
        build('kernel void talk() { printf("%s", "a line that is long enough to do harm"); }').talk(queue, (9,), None).wait()
        cells = cl.Buffer(context, 0, 2**24)
        os.closerange(3, 256)
        files = [open(f'out{number}.txt', 'w') for number in range(8)]
        cl.enqueue_copy(queue, cells, np.ones(2**22, np.uint32))
        for file in files:
            print(read(cells).sum(), file=file, flush=True)
    """)
    limits = 'ulimit -v 1500000 && ulimit -f 100000 && exec "$@"'
    stint.command = ["sh", "-c", limits, "sh", *stint.command]
    # A driver's threads and their heaps would otherwise take address space for each core.
    run.run("sh", "-c", '"$@" >&-', "sh", *program, environment={"POCL_MAX_PTHREAD_COUNT": "2", "MALLOC_ARENA_MAX": "2"})
    assert [file.read_text() for file in run.cwd.glob("out*.txt")] == [f"{2**22}\n"] * 8


def test_a_call_that_stint_cannot_do_fails_the_run_although_the_program_ignores_it(run):
    program = python("""
        import resource
        cells = zeros(2**18)
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
        with contextlib.suppress(cl.Error):
            for step in range(1, 9):
                cl.enqueue_copy(queue, cells, np.full(2**18, step, np.uint32))
        say(values(cells))
    """)
    ended = run.run(*program, exits=125)
    assert ended.out == "" and "Too many open files" in ended.err and run.status()["state"] == "failed"


def test_a_forked_child_has_contexts_of_its_own_and_cannot_disturb_its_parents(run):
    program = python("""
        add, counts = build(ADD).add, zeros(64)
        add(queue, (64,), None, counts, np.uint32(1))
        if os.fork() == 0:
            try:
                add(queue, (64,), None, counts, np.uint32(10))
            except cl.Error:
                say('refused')
            import host
            host.context = cl.Context([device])
            host.queue = cl.CommandQueue(host.context)
            own = zeros(64)
            build(ADD).add(host.queue, (64,), None, own, np.uint32(7))
            say(values(own))
            raise SystemExit  # The interpreter releases what the child has inherited.
        say(os.wait()[1])
        add(queue, (64,), None, counts, np.uint32(1))
        say(values(counts))
    """)
    assert said(run.run(*program)) == ["refused", [7], 0, [2]]


@pytest.mark.parametrize("has_worker", [False, True], ids=["idle", "with a worker"])
@pytest.mark.parametrize("file", ["doorbell", "0/journal", "0/replies"])
def test_a_program_that_truncates_stints_files_gets_a_failure_and_no_crash(run, file, has_worker):
    program = python(f"""
        if {has_worker}:
            values(zeros(64))
        os.truncate('program.run/contexts/{file}', 0)
        if {file == '0/replies'}:
            # Nothing touches the replies until there is a command or a new worker.
            kill_worker() if {has_worker} else os.truncate('program.run/contexts/0/journal', 0)
        wait_for(Path('enough').exists, 'the test')
    """)
    supervisor = run.start(*program)
    supervisor.reaches(lambda: re.search("cut short|wrong size", supervisor.err), "a message")
    (run.cwd / "enough").touch()
    supervisor.ends(125)
    assert run.status()["state"] == "failed"


def test_a_program_that_scribbles_on_its_journal_gets_a_failure(run):
    program = python("""
        values(zeros(64))
        worker = live_worker()  # It may meet the damage by itself, and then no other comes.
        with open('program.run/contexts/0/journal-0', 'r+b') as journal:
            journal.write(bytes(range(256)) * 16)
        kill_worker(worker)
        try:
            queue.finish(), values(zeros(64))
        except cl.Error:
            say('refused')
    """)
    ended = run.run(*program, exits=125)
    assert said(ended) == ["refused"] and "journal" in ended.err
