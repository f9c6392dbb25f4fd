"""Prints what the driver says about queues and kernels. It calls OpenCL itself, since PyOpenCL hides null pointers."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from host import cl, context, device, kill_worker, os, queue, say, zeros

SOURCE = b"kernel void ask(global int* out, local int* room) { room[0] = 1; out[0] = room[0]; }"
OPENCL = ctypes.CDLL("libOpenCL.so.1")
CONTEXT, DEVICE, PLATFORM = (c_void_p(each.int_ptr) for each in [context, device, device.platform])
status = c_int()


def handle(name, *arguments):
    function = getattr(OPENCL, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def make(name, *arguments):
    return handle(name, *arguments, byref(status))


def sizes(*values):
    return (c_size_t * len(values))(*values)


def ask(function, *arguments, room=64):
    """Returns the error, or the answer's bytes."""
    answer, size = ctypes.create_string_buffer(room), c_size_t()
    return function(*arguments, c_size_t(room), answer, byref(size)) or answer.raw[: size.value].hex()


def extension_function(name):
    return ctypes.cast(handle("clGetExtensionFunctionAddressForPlatform", PLATFORM, name), ctypes.CFUNCTYPE(c_int))


def new_program():
    return make("clCreateProgramWithSource", CONTEXT, 1, byref(c_char_p(SOURCE)), None)


def kernel_of(program):
    return make("clCreateKernel", program, b"ask")


def built(program, options):
    assert OPENCL.clBuildProgram(program, 0, None, options, None, None) == 0
    return program


for flags in range(4):
    made = make("clCreateCommandQueue", CONTEXT, DEVICE, c_uint64(flags))
    say("queue", flags, status.value or ask(OPENCL.clGetCommandQueueInfo, made, cl.command_queue_info.PROPERTIES))

compiled = new_program()
assert OPENCL.clCompileProgram(compiled, 0, None, b"-cl-kernel-arg-info", 0, None, None, None, None) == 0
for way, program in {
    "null": built(new_program(), None),
    "empty": built(new_program(), b""),
    "linked, null": make("clLinkProgram", CONTEXT, 0, None, None, 1, byref(compiled), None, None),
    "linked, empty": make("clLinkProgram", CONTEXT, 0, None, b"", 1, byref(compiled), None, None),
    "asked": built(new_program(), b"-cl-kernel-arg-info"),
}.items():
    kernel = kernel_of(program)
    say("argument", way, ask(OPENCL.clGetKernelArgInfo, kernel, 0, cl.kernel_arg_info.NAME))

if "STINT_EXEC_FOLDER" in os.environ:
    kill_worker()

SPILLED_BYTES, SUB_GROUP_SIZE, SUB_GROUPS, LOCAL_SIZE_FOR_SUB_GROUPS, REQUIRED_SIZE = 0x4109, 0x2033, 0x2034, 0x11B8, 0x410A
say("spilled", ask(OPENCL.clGetKernelWorkGroupInfo, kernel, DEVICE, SPILLED_BYTES))
say("unknown", ask(OPENCL.clGetKernelInfo, kernel, 1))

if "subgroups" in device.extensions:
    for function in [OPENCL.clGetKernelSubGroupInfo, extension_function(b"clGetKernelSubGroupInfoKHR")]:
        for query in [SUB_GROUP_SIZE, SUB_GROUPS, REQUIRED_SIZE]:
            say("sub-groups", query, ask(function, kernel, DEVICE, query, c_size_t(16), sizes(32, 2), room=8))
    for room in [8, 24]:
        arguments = kernel, DEVICE, LOCAL_SIZE_FOR_SUB_GROUPS, c_size_t(8), sizes(2)
        say("local size", ask(OPENCL.clGetKernelSubGroupInfo, *arguments, room=room))

if "cl_khr_suggested_local_work_size" in device.extensions:
    suggest, out, local = extension_function(b"clGetKernelSuggestedLocalWorkSizeKHR"), zeros(1), sizes(0, 0, 0)
    for size in [(8,), (1000,), (48, 600), (0,)]:
        say("suggested", suggest(c_void_p(queue.int_ptr), kernel, len(size), None, sizes(*size), local), list(local))
        OPENCL.clSetKernelArg(kernel, 0, c_size_t(8), byref(c_void_p(out.int_ptr)))
        OPENCL.clSetKernelArg(kernel, 1, c_size_t(64), None)
