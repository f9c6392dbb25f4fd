"""The host program for kernel_generator.py. It needs nothing but Python and an OpenCL loader.

`generated_host.py` describes the device, which is the first GPU or else the first device.
`generated_host.py PLAN` builds the programs in that JSON file, and runs each kernel. Headers are in the current folder.
It prints `NAME begins`, and then `NAME gave EXACT LOOSE` or `NAME failed WHY`. EXACT is a digest of what is the same on
every driver, and LOOSE is one of the rest. `results` reads that, with the kernels' own lines.
"""

import hashlib
import json
import math
import random
import sys
from ctypes import CDLL, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer
from functools import cache
from pathlib import Path

COPIED, GPU, ANY_DEVICE = c_uint64(32), c_uint64(4), c_uint64(0xFFFFFFFF)
RGBA_OF_UINTS, CLAMP_TO_EDGE, NEAREST, BUILD_LOG = (0x10B5, 0x10DC), 0x1131, 0x1140, 0x1183
COMPUTE_UNITS, IMAGE_SUPPORT, NAME, VERSION, EXTENSIONS, C_VERSION = 0x1002, 0x1016, 0x102B, 0x102F, 0x1030, 0x103D
C_FEATURES = 0x106F


class Failure(Exception):
    pass


@cache
def opencl():
    return CDLL("libOpenCL.so.1")


def call(name, *arguments):
    if code := getattr(opencl(), name)(*arguments):
        raise Failure(f"{name} gave {code}")


def create(name, *arguments):
    function, code = getattr(opencl(), name), c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(code))
    if code.value:
        raise Failure(f"{name} gave {code.value}")
    return c_void_p(handle)


def sizes(numbers):
    return (c_size_t * len(numbers))(*numbers) if numbers else None


def digest(*parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def say(*words):
    # A driver's printf may have left lines in the C library's buffer.
    CDLL(None).fflush(None)
    sys.stdout.write(" ".join(words) + "\n")
    sys.stdout.flush()


def find_device():
    platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
    call("clGetPlatformIDs", 16, platforms, byref(count))
    for kind in (GPU, ANY_DEVICE):
        for platform in platforms[: count.value]:
            if opencl().clGetDeviceIDs(c_void_p(platform), kind, 1, byref(device), None) == 0:
                return device
    raise Failure("there is no device")


def describe(device):
    def info(key):
        answer = create_string_buffer(1 << 14)
        opencl().clGetDeviceInfo(device, key, c_size_t(len(answer)), answer, None)
        return answer.raw

    is_3, is_2 = info(VERSION).startswith(b"OpenCL 3"), info(C_VERSION).startswith(b"OpenCL C 2")
    listed = info(C_FEATURES) if is_3 else b""
    features = {
        "double": b"cl_khr_fp64" in info(EXTENSIONS),
        "images": info(IMAGE_SUPPORT)[0],
        "generic": is_2 or b"__opencl_c_generic_address_space" in listed,
        "work_group": is_2 or b"__opencl_c_work_group_collective_functions" in listed,
        "sub_group": b"__opencl_c_subgroups" in listed,
    }
    return {
        "name": info(NAME).split(b"\0")[0].decode(),
        "features": [name for name, is_there in features.items() if is_there],
        "standard": "-cl-std=CL3.0" if is_3 else "-cl-std=CL2.0" if is_2 else "",
        "compute_units": int.from_bytes(info(COMPUTE_UNITS)[:4], "little"),
    }


class Host:
    def __init__(self, device):
        self.device = device
        self.context = create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, device, c_uint64(0))

    def source(self, file):
        return create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(Path(file).read_bytes())), None)

    def compile(self, function, program, options, *more):
        try:
            call(function, program, 1, byref(self.device), options.encode(), *more, None, None)
        except Failure as failure:
            log = create_string_buffer(1 << 18)
            opencl().clGetProgramBuildInfo(program, self.device, BUILD_LOG, c_size_t(len(log)), log, None)
            errors = [line for line in log.value.decode(errors="replace").splitlines() if "error" in line.lower()]
            raise Failure(f"{failure}: {' '.join(errors[:2])}") from None

    def build(self, plan):
        units, embedded = [self.source(file) for file in plan["units"]], plan["embedded"]
        if len(units) == 1:
            self.compile("clBuildProgram", units[0], plan["options"])
            return units[0]
        headers = [self.source(file) for file in embedded]
        names = (c_char_p * len(embedded))(*(file.encode() for file in embedded))
        given = [len(headers), (c_void_p * len(headers))(*headers), names] if headers else [0, None, None]
        for unit in units:
            self.compile("clCompileProgram", unit, plan["options"], *given)
        handles = (c_void_p * len(units))(*units)
        linked = create("clLinkProgram", self.context, 1, byref(self.device), b"", len(units), handles, None, None)
        for part in units + headers:
            call("clReleaseProgram", part)
        return linked

    def buffer(self, contents):
        return create("clCreateBuffer", self.context, COPIED, c_size_t(len(contents)), contents)

    def image(self, width, height, contents):
        shape = c_size_t(width), c_size_t(height), c_size_t(0)
        return create("clCreateImage2D", self.context, COPIED, (c_uint * 2)(*RGBA_OF_UINTS), *shape, contents)

    def read(self, buffer, size):
        contents = create_string_buffer(size)
        call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), c_size_t(size), contents, 0, None, None)
        return contents.raw

    def read_canvas(self, image, rows):
        contents, region = create_string_buffer(1024 * rows), (sizes([0, 0, 0]), sizes([64, rows, 1]))
        call("clEnqueueReadImage", self.queue, image, 1, *region, c_size_t(0), c_size_t(0), contents, 0, None, None)
        return contents.raw

    def run(self, program, launch):
        items, noise = math.prod(launch["whole"]), random.Random(launch["seed"]).randbytes
        rows = items // 64 + 1
        memory = {
            "out": lambda: self.buffer(bytes(32 * items)),
            "in": lambda: self.buffer(noise(256)),
            "table": lambda: self.buffer(noise(256)),
            "sums": lambda: self.buffer(bytes(32)),
            "picture": lambda: self.image(8, 2, noise(256)),
            "canvas": lambda: self.image(64, rows, bytes(1024 * rows)),
        }
        made = {name: memory[name]() for name in launch["arguments"] if name in memory}
        kernel = create("clCreateKernel", program, launch["name"].encode())
        for index, name in enumerate(launch["arguments"]):
            if name == "tile":
                size, value = 4 * math.prod(launch["local"]), None
            elif name == "sampler":
                size, value = 8, byref(create("clCreateSampler", self.context, 0, CLAMP_TO_EDGE, NEAREST))
            else:
                size, value = (8, byref(made[name])) if name in made else (4, byref(c_uint(launch[name])))
            call("clSetKernelArg", kernel, index, c_size_t(size), value)
        call("clFinish", self.queue)
        say(launch["name"], "begins")
        shape = [sizes(launch[key]) for key in ("offset", "whole", "local")]
        call("clEnqueueNDRangeKernel", self.queue, kernel, len(launch["whole"]), *shape, 0, None, None)
        call("clFinish", self.queue)
        out = self.read(made["out"], 32 * items)
        exact = [out[at : at + 20] for at in range(0, len(out), 32)]
        exact += [self.read(made["sums"], 32)] if "sums" in made else []
        exact += [self.read_canvas(made["canvas"], rows)] if "canvas" in made else []
        say(launch["name"], "gave", digest(*exact), digest(*(out[at + 20 : at + 32] for at in range(0, len(out), 32))))
        call("clReleaseKernel", kernel)
        for handle in made.values():
            call("clReleaseMemObject", handle)

    def run_program(self, plan):
        try:
            program = self.build(plan)
        except Failure as failure:
            for launch in plan["launches"]:
                say(launch["name"], "failed", str(failure))
            return
        for launch in plan["launches"]:
            try:
                self.run(program, launch)
            except Failure as failure:
                say(launch["name"], "failed", str(failure))
        call("clReleaseProgram", program)


def results(output):
    """For each kernel that ended: ("gave", exact, loose, a digest of its sorted printf lines), or ("failed", why)."""
    lines = [line.split(" ", 2) for line in output.split("\n")[:-1] if line.count(" ") >= 2]
    found = {name: ("failed", rest) for name, word, rest in lines if word == "failed"}
    for name, rest in ((name, rest) for name, word, rest in lines if word == "gave"):
        said = sorted(f"{text}\n".encode() for speaker, word, text in lines if (speaker, word) == (name, "said"))
        found[name] = ("gave", *rest.split(), digest(*said))
    return found


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print(json.dumps(describe(find_device())))
    else:
        host = Host(find_device())
        for each in json.loads(Path(sys.argv[1]).read_text()):
            host.run_program(each)
