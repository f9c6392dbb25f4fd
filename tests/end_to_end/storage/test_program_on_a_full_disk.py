"""On a disk that is too small, a program gets what it would get directly, or its run fails."""

import pytest

from host_runs import HostRun, python
from programs import NATIVE
from test_full_disk import disk  # noqa: F401


def run_on(disk, folder):
    run = HostRun(disk.stint, folder)
    run.folder.symlink_to(disk.mount)
    disk.stint.command = [*disk.enter, "env", f"--chdir={folder}", NATIVE]
    return run


@pytest.mark.parametrize("disk", ["24m", "40m"], indirect=True)
def test_uploads_whose_status_is_not_checked(new_folder, disk):
    program = python("""
        cells = cl.Buffer(context, 0, 2**20)
        for step in range(1, 41):
            with contextlib.suppress(cl.Error):
                cl.enqueue_copy(queue, cells, np.full(2**18, step, np.uint32))
        say(values(cells))
    """)
    ended = run_on(disk, new_folder("program")).run(*program, exits=None)
    assert (ended.returncode, ended.out) in [(0, "[40]\n"), (125, "")]
    assert ended.returncode == 0 or "full" in ended.err


@pytest.mark.parametrize("disk", ["22m"], indirect=True)
def test_no_printed_line_is_lost(new_folder, disk):
    program = python(r"""
        talk = build('kernel void talk() { printf("%%u %s\\n", (uint)get_global_id(0)); }' % ('.' * 200)).talk
        talk(queue, (20000,), (100,)).wait()
    """)
    ended = run_on(disk, new_folder("program")).run(*program, whole="talk")
    assert sorted(int(line.split()[0]) for line in ended.out.splitlines()) == list(range(20000))
