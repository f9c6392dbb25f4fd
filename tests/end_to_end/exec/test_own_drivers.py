"""Each process gets the drivers that its own loader would have loaded, however it chooses them."""

import signal
import subprocess
from pathlib import Path

import pytest

from host_runs import HostRun, python, said
from processes import is_alive
from waiting import wait_for

SYSTEM_LOADER = Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1")

# This driver is PoCL with its other device, so a program can tell which of the two it has.
DRIVER = """#include <stdlib.h>
__attribute__((constructor)) static void choose(void) { setenv("POCL_DEVICES", "basic", 1); }"""

# This layer gives the driver another version, and leaves the device its name.
NEWER = """#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>
static cl_icd_dispatch real, table;
static cl_int ask(cl_device_id device, cl_device_info query, size_t room, void* to, size_t* size) {
  const cl_int status = real.clGetDeviceInfo(device, query, room, to, size);
  if (query == CL_DRIVER_VERSION && to && !status) memcpy(to, getenv("VERSION"), 3);
  return status;
}
cl_int clGetLayerInfo(cl_layer_info query, size_t room, void* to, size_t* size) { *(cl_uint*)to = 100; return 0; }
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* below, cl_uint* used, const cl_icd_dispatch** own) {
  real.clGetDeviceInfo = below->clGetDeviceInfo, table.clGetDeviceInfo = ask;
  *own = &table, *used = 4;
  return 0;
}"""

WORK = """
    add, counts = build(ADD).add, zeros(64)
    for round in range(2):
        add(queue, (64,), None, counts, np.uint32(3))
        queue.finish()
        if round == 0 and "STINT_EXEC_FOLDER" in os.environ:
            kill_worker()
    say([each.name.split("-")[0] for platform in cl.get_platforms() for each in platform.get_devices()], values(counts))
"""


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


def compile_library(source, library, *flags):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library, *flags], input=source, text=True, check=True)


@pytest.fixture
def prefix(run):
    """An environment with a driver that only its own library path leads to, and with a renamed loader of its own."""
    folder = run.cwd / "my prefix"
    (folder / "lib").mkdir(parents=True)
    (folder / "vendors").mkdir()
    (folder / "vendors/own.icd").write_text("libown.so\n")
    compile_library(DRIVER, folder / "lib/libown.so", "-Wl,--no-as-needed", "-l:libpocl.so.2")
    # Like a wheel's loader, this one is told its folder by a variable that the system's loader does not know.
    loader = SYSTEM_LOADER.read_bytes().replace(b"OPENCL_VENDOR_PATH", b"BUNDLED_VENDOR_DIR")
    (folder / "libOpenCL-1a2b.so.1").write_bytes(loader)
    return folder


def after(preparation, work):
    interpreter, flag, text = python(work)
    return [interpreter, flag, f"import ctypes, os\n{preparation}\n{text}"]


def test_a_bundled_loader_finds_its_own_driver_on_a_system_without_any(run, prefix):
    preparation = f"""
os.environ["BUNDLED_VENDOR_DIR"] = "{prefix}/vendors"
ctypes.CDLL("{prefix}/libOpenCL-1a2b.so.1")"""
    program = ["env", f"LD_LIBRARY_PATH={prefix}/lib", *after(preparation, WORK)]
    no_drivers = {"OPENCL_VENDOR_PATH": str(run.cwd)}
    ended = run.run(*program, environment=no_drivers)
    assert said(ended) == said(run.directly(*program, environment=no_drivers)) == [[["basic"], [6]]]
    # Stint says that it starts, what has failed and how it ends. The table of kernels has two lines of its own.
    assert run.status()["restarts"] == 1 and len(ended.err.splitlines()) == 3 + 2 + len(run.status()["kernels"])


def test_each_process_of_a_script_gets_the_drivers_that_it_names(run, prefix):
    script = """
        LD_LIBRARY_PATH="my prefix/lib" OCL_ICD_VENDORS="my prefix/vendors" "$@"
        POCL_DEVICES="basic basic" clinfo -l | grep -c basic
        clinfo -l | grep -c pthread
    """
    program = ["sh", "-c", script, "sh", *python(WORK)]
    ended = run.run(*program)
    assert said(ended) == said(run.directly(*program)) == [[["basic"], [6]], 2, 1]
    assert run.status()["restarts"] == 1 and "NOT PROTECTED" not in ended.err


def test_a_resume_never_goes_on_with_another_driver_in_silence(run):
    compile_library(NEWER, run.cwd / "newer.so")
    program = python("""
        # This context ends, and leaves only its history.
        finished = cl.CommandQueue(cl.Context([device]))
        cl.enqueue_copy(finished, np.empty(1), cl.Buffer(finished.context, 0, 8))
        del finished
        add, counts = build(ADD).add, zeros(64)
        add(queue, (64,), None, counts, np.uint32(3))
        say(values(counts))
        wait_for(Path("enough").exists, "the test")
        add(queue, (64,), None, counts, np.uint32(4))
        say(values(counts))
    """)
    supervisor = run.start(*program)
    supervisor.reaches(lambda: supervisor.out, "the first result")
    supervisor.reaches(lambda: not (run.folder / "contexts/1/checkpoints").exists(), "the end of a context")
    run.command("stop")
    supervisor.ends(75)
    updated = {"OPENCL_LAYERS": "./newer.so", "VERSION": "9.9"}
    # A driver from elsewhere does all of the work again, and its own run can be resumed.
    for is_first in [True, False]:
        other = run.start(*program, environment=updated | {"OCL_ICD_VENDORS": "pocl.icd", "VERSION": "8.8"})
        other.reaches(lambda: other.out, "the first result")  # noqa: B023
        run.command("stop")
        assert said(other.ends(75)) == [[3]] and ("in other places" in other.err) == is_first
        assert (run.folder / "contexts/0/earlier.txt").exists() and "Going on with that one" not in other.err
    back = run.start(*program)
    back.reaches(lambda: "gone back" in back.err, "the way back")
    run.command("stop")
    back.ends(75)
    (run.cwd / "enough").touch()
    resumed = run.run(*program, environment=updated)
    assert said(resumed) == [[3], [7]] and "Resuming" in resumed.err
    assert 'now finds "Portable Computing Language 9.9' in resumed.err and "history are the earlier driver's" in resumed.err


def test_a_program_that_makes_a_context_and_has_exited_when_the_supervisor_looks(run):
    program = """
import os, time, pyopencl as cl
os.setsid()  # An exit within the group of a stopped process can hang that group up.
device = cl.get_platforms()[0].get_devices()[0]
open("ready", "w").write(str(os.getpid()))
while not os.path.exists("go"):
    time.sleep(0.01)
context = cl.Context([device])
os._exit(0)
"""
    supervisor = run.start("/usr/bin/python3", "-c", program)
    ready = run.cwd / "ready"
    pid = int(supervisor.reaches(lambda: ready.exists() and ready.read_text(), "the device"))
    supervisor.send_signal(signal.SIGSTOP)
    (run.cwd / "go").touch()
    wait_for(lambda: not is_alive(pid), "the program's end")
    assert (run.folder / "contexts/0/request").exists()
    supervisor.send_signal(signal.SIGCONT)
    assert "damaged" not in supervisor.ends(0).err
