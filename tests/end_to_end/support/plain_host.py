"""A plain OpenCL host program: `plain_host.py SOURCE OPTIONS GLOBAL LOCAL [TIMES]` writes kernel k's ints to out.npy.

It launches the whole range, once by default. GLOBAL and LOCAL are lists such as 8,4, and LOCAL may be empty. Where
SOURCE is a list of files, they are compiled and linked.
"""

import sys
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np

opencl = CDLL("libOpenCL.so.1")


def call(name, *arguments):
    function = getattr(opencl, name)
    function.restype = c_void_p
    result = function(*arguments)
    if name.startswith(("clCreate", "clLink")):
        assert result, name
        return c_void_p(result)
    assert (result or 0) % 2**32 == 0, name


def extents(text):
    numbers = [int(word) for word in text.split(",") if word]
    return (c_size_t * len(numbers))(*numbers) if numbers else None


def main(source, options, whole, local, times=1):
    platform, device = c_void_p(), c_void_p()
    call("clGetPlatformIDs", 1, byref(platform), None)
    call("clGetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(device), None)
    context = call("clCreateContext", None, 1, byref(device), None, None, None)
    queue = call("clCreateCommandQueue", context, device, c_uint64(0), None)
    units = [
        call("clCreateProgramWithSource", context, 1, byref(c_char_p(Path(name).read_bytes())), None, None)
        for name in source.split(",")
    ]
    if len(units) == 1:
        (program,) = units
        call("clBuildProgram", program, 1, byref(device), options.encode(), None, None)
    else:
        for unit in units:
            call("clCompileProgram", unit, 1, byref(device), options.encode(), 0, None, None, None, None)
        handles = (c_void_p * len(units))(*units)
        program = call("clLinkProgram", context, 1, byref(device), b"", len(units), handles, None, None, None)
    kernel = call("clCreateKernel", program, b"k", None)

    whole = extents(whole)
    out = np.zeros(np.prod(list(whole)), np.int32)
    size, address, copy_host_memory = c_size_t(out.nbytes), c_void_p(out.ctypes.data), c_uint64(32)
    buffer = call("clCreateBuffer", context, copy_host_memory, size, address, None)
    call("clSetKernelArg", kernel, 0, c_size_t(8), byref(buffer))
    for _ in range(int(times)):
        call("clEnqueueNDRangeKernel", queue, kernel, len(whole), None, whole, extents(local), 0, None, None)
    call("clEnqueueReadBuffer", queue, buffer, 1, c_size_t(0), size, address, 0, None, None)
    np.save("out.npy", out)


if __name__ == "__main__":
    main(*sys.argv[1:])
