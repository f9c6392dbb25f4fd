"""Times short direct launches of a kernel, to size a row at little cost in device time."""

import struct
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer
from math import prod
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "end_to_end/support"))
from generated_host import ANY_DEVICE, COMPUTE_UNITS, NAME, Host, call, create, opencl, sizes

LONGEST_PROBE_S = 0.12
MOST_ROUNDS = 2**32 - 2


def in_own_process(function, *arguments):
    """So that no context stays on the device while the row is timed."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


class Probe(Host):
    """A kernel whose first argument is a buffer with a word for each item."""

    def __init__(self, device_name, source, kernel):
        super().__init__(self.find(device_name))
        # With the baseline's first line, so that the driver's cache serves both.
        text = c_char_p(b"\n" + source.read_bytes())
        program = create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        self.compile("clBuildProgram", program, "")
        self.kernel = create("clCreateKernel", program, kernel.encode())
        self.compute_units = struct.unpack_from("I", self.info(self.device, COMPUTE_UNITS))[0]

    @staticmethod
    def info(device, key):
        answer = create_string_buffer(1024)
        call("clGetDeviceInfo", device, key, c_size_t(len(answer)), answer, None)
        return answer

    def find(self, name):
        platforms, count = (c_void_p * 16)(), c_uint()
        call("clGetPlatformIDs", 16, platforms, byref(count))
        for platform in platforms[: count.value]:
            devices = (c_void_p * 64)()
            opencl().clGetDeviceIDs(c_void_p(platform), ANY_DEVICE, 64, devices, None)
            for device in map(c_void_p, filter(None, devices)):
                if name in self.info(device, NAME).value.decode():
                    return device
        raise RuntimeError(f'There is no device "{name}".')

    def seconds(self, whole, local, arguments):
        for index, value in enumerate(arguments, 1):
            call("clSetKernelArg", self.kernel, index, c_size_t(len(value)), value)
        began = time.perf_counter()
        call("clEnqueueNDRangeKernel", self.queue, self.kernel, len(whole), None, sizes(whole), sizes(local), 0, None, None)
        call("clFinish", self.queue)
        return time.perf_counter() - began

    def seconds_per_round(self, whole, local, arguments):
        """`arguments` gives the bytes of the other arguments, for a count of rounds."""
        out = create("clCreateBuffer", self.context, c_uint64(0), c_size_t(4 * prod(whole)), None)
        call("clSetKernelArg", self.kernel, 0, c_size_t(8), byref(out))
        self.seconds(whole, local, arguments(0))  # A driver may compile and allocate at the first launch.
        rounds = 1
        while (took := self.seconds(whole, local, arguments(rounds))) < LONGEST_PROBE_S / 8 and rounds < MOST_ROUNDS // 16:
            rounds *= 3
        # The difference leaves out what a launch costs anyway. The bound keeps noise from making a very long launch.
        more = self.seconds(whole, local, arguments(3 * rounds))
        return max((more - took) / (2 * rounds), more / (3 * rounds) / 3)
