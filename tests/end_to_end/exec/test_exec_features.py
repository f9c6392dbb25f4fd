"""A program sees its own driver. Each test compares with the same program run directly."""

import os
import re
from pathlib import Path

import pytest

from drivers import DRIVERS, is_installed
from host_runs import HostRun, python, said
from programs import NATIVE


@pytest.fixture
def run(stint, new_folder):
    return HostRun(stint, new_folder("program"))


ASKING = ["/usr/bin/python3", Path(__file__).with_name("asking_program.py")]
# PoCL withholds argument information, and Intel's runtime has the most extensions.
NAMES = list(DRIVERS) if os.environ.get("STINT_ALL_DRIVERS") else ["pocl3", "intel"]


@pytest.fixture
def driver(request, stint):
    if not is_installed(request.param):
        pytest.skip("the driver is not installed")
    stint.environment |= DRIVERS[request.param]


@pytest.mark.parametrize("driver", NAMES, indirect=True)
def test_the_answers_about_queues_and_kernels_are_the_drivers(run, driver):
    expected = said(run.directly(*ASKING))
    assert ["argument", "asked", b"out\0".hex()] in expected
    assert said(run.run(*ASKING)) == expected


def test_a_queue_has_a_flag_that_the_driver_takes_without_advertising_it(run, simulate):
    program = python("""
        unordered = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        counts = zeros(4)
        cl.enqueue_fill_buffer(unordered, counts, np.uint32(7), 0, 16).wait()
        say(device.queue_properties, unordered.properties, values(counts))
    """)
    amd = simulate(habits="amd")
    assert said(run.run(*program, driver=amd)) == said(run.directly(*program, driver=amd)) == [[2, 1, [7]]]


@pytest.mark.parametrize("driver", NAMES, indirect=True)
def test_only_what_the_manual_lists_is_hidden(run, driver):
    program = python("""
        platform = device.platform
        say(platform.version, device.version, device.driver_version.split(' (Stint')[0], device.opencl_c_version)
        say(*device.extensions.split(), *platform.extensions.split())
    """)
    is_off = re.compile(
        "command_buffer|content_size|svm|unified_shared|device_address|il_program|spirv|builtin_kernels|tensor|"
        "partition|local_thread|concurrent_dispatch"
    ).search
    versions, extensions = said(run.directly(*program))
    assert said(run.run(*program)) == [versions, [name for name in extensions if not is_off(name)]]


def test_the_times_of_events_take_in_the_work_between_them(run, simulate):
    program = python(f"""
        add, counts = build(ADD).add, zeros(4096)
        add(queue, (8,), (8,), counts, np.uint32(1)).wait()
        began = time.monotonic()
        before = cl.enqueue_marker(queue)
        # PyOpenCL would ask for an event.
        import ctypes
        size, handle = ctypes.c_size_t, ctypes.c_void_p
        arguments = handle(queue.int_ptr), handle(add.int_ptr), 1, None, ctypes.byref(size(4096)), ctypes.byref(size(8))
        launch = lambda: ctypes.CDLL('libOpenCL.so.1').clEnqueueNDRangeKernel(*arguments, 0, None, None)
        launch()
        after = cl.enqueue_marker(queue)
        launch()
        last = add(queue, (8,), (8,), counts, np.uint32(1))
        last.wait()
        spans = after.profile.end - before.profile.end, last.profile.start - after.profile.end
        say(*[span / 1e9 for span in spans], time.monotonic() - began)
        if not Path('stopped').exists():
            Path('stopped').touch()
            os.system('{NATIVE} stop program.run > /dev/null &')
            time.sleep(600)
    """)
    ((*spans, in_all),) = said(run.run(*program, driver=simulate(dear_item_ms=0.02), slice="1s", exits=75))
    assert all(0.9 * 4096 * 0.02e-3 < span for span in spans) and sum(spans) < in_all
    ((*replayed, _),) = said(run.run(*program))
    assert all(0.9 * 4096 * 0.02e-3 < span for span in replayed)


@pytest.mark.parametrize("driver", ["intel"], indirect=True)
def test_an_image_over_a_buffer_survives_a_killed_worker_and_a_resume(run, driver):
    # OpenCV resizes through such an image where there is one, and otherwise rounds in another way.
    program = python(f"""
        import ctypes, hashlib
        assert 'cl_khr_image2d_from_buffer' in device.extensions
        is_protected = 'STINT_EXEC_FOLDER' in os.environ
        source = '''
            kernel void spread(read_only image2d_t from, write_only image2d_t to) {{
              const int2 at = (int2)(get_global_id(0), get_global_id(1));
              write_imageui(to, at, read_imageui(from, at) * 3 + read_imageui(from, at / 2));
            }}'''
        width, height, pitch = 50, 20, 128

        def image_over(memory):
            # PyOpenCL gives a pitch only with a host pointer.
            create, handle = ctypes.CDLL('libOpenCL.so.1').clCreateImage, ctypes.c_void_p
            create.restype = handle
            form = np.uint32([cl.channel_order.R, cl.channel_type.UNSIGNED_INT32])
            shape = np.uint64([cl.mem_object_type.IMAGE2D, width, height, 0, 0, 4 * pitch, 0, 0, memory.int_ptr])
            made = create(handle(context.int_ptr), handle(0), form.tobytes(), shape.tobytes(), None, None)
            return cl.Image.from_int_ptr(made, retain=False)

        buffers = [upload(np.arange(pitch * height, dtype=np.uint32) + start) for start in [0, 5000]]
        images = [image_over(each) for each in buffers]
        spread = build(source).spread

        def step():
            spread(queue, (width, height), None, *images)
            images.reverse()
            mapped, _, row_pitch, _ = cl.enqueue_map_image(queue, images[0], cl.map_flags.READ, (1, 2), (9, 1), (9,), np.uint32)
            say(row_pitch, mapped.tolist(), [hashlib.md5(read(each)).hexdigest() for each in buffers])
            mapped.base.release()

        step()
        if is_protected and not Path('stopped').exists():
            kill_worker()
        step()
        if is_protected and not Path('stopped').exists():
            Path('stopped').touch()
            os.system('{NATIVE} stop program.run > /dev/null &')
            time.sleep(600)
        step()
    """)
    expected = said(run.directly(*program))
    assert said(run.run(*program, exits=75)) == expected[:2]
    resumed = run.run(*program)
    assert said(resumed) == expected and "Resuming" in resumed.err
