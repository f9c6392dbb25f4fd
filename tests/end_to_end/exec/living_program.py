"""living_program.py HABIT... stirs a state once for each number in input.txt, and writes result.npz and log.txt.

The habits are those of scientists' programs:
  restarts    keeps a restart file of its own, and goes on from it
  saves       writes that file at a signal, and then ends by the signal
  carries_on  catches signals, and goes on
  races       has a kernel whose items take tickets, and reads in which order they came
It needs only NumPy, so that it also runs where PyOpenCL is missing.
"""

import os
import signal
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

ITEMS = 2048
ROUNDS_BETWEEN_SAVES = 7
SOURCE = b"""
kernel void stir(global uint* state, uint salt) {
  state[get_global_id(0)] = state[get_global_id(0)] * 1664525 + salt + get_group_id(0);
}
kernel void take_tickets(global uint* order, global uint* taken) {
  volatile uint delay = 0;
  while (delay < 200) ++delay;
  order[atomic_inc(taken) % get_global_size(0)] = get_global_id(0);
}
kernel void fold(global uint* folded, global const uint* order) {
  folded[get_global_id(0)] = folded[get_global_id(0)] * 31 + order[get_global_id(0)];
}
"""
GROUP = 16


def stirred(state, salts):
    """What the kernel `stir` makes of a state, by NumPy."""
    for salt in salts:
        state = state * np.uint32(1664525) + np.uint32(salt) + np.arange(ITEMS, dtype=np.uint32) // np.uint32(GROUP)
    return state


def starting_point(folder):
    """The round and the state that the program would start from."""
    if not (folder / "restart.npz").exists():
        return 0, np.arange(ITEMS, dtype=np.uint32)
    with np.load(folder / "restart.npz") as saved:
        return int(saved["round"]), saved["state"]


class Device:
    def __init__(self):
        from plain_host import call

        self.call, platform, device = call, c_void_p(), c_void_p()
        call("clGetPlatformIDs", 1, byref(platform), None)
        call("clGetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(device), None)
        self.context = call("clCreateContext", None, 1, byref(device), None, None, None)
        self.queue = call("clCreateCommandQueue", self.context, device, c_uint64(0), None)
        program = call("clCreateProgramWithSource", self.context, 1, byref(c_char_p(SOURCE)), None, None)
        call("clBuildProgram", program, 1, byref(device), b"", None, None)
        self.kernels = {name: call("clCreateKernel", program, name.encode(), None) for name in ("stir", "take_tickets", "fold")}

    def upload(self, array):
        copy_host_memory = c_uint64(32)
        return self.call("clCreateBuffer", self.context, copy_host_memory, c_size_t(array.nbytes), c_void_p(array.ctypes.data), None)

    def launch(self, name, *arguments):
        for index, argument in enumerate(arguments):
            self.call("clSetKernelArg", self.kernels[name], index, c_size_t(len(bytes(argument))), byref(argument))
        sizes = byref(c_size_t(ITEMS)), byref(c_size_t(GROUP))
        self.call("clEnqueueNDRangeKernel", self.queue, self.kernels[name], 1, None, *sizes, 0, None, None)

    def read(self, buffer):
        array = np.empty(ITEMS, np.uint32)
        self.call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), c_size_t(array.nbytes), c_void_p(array.ctypes.data), 0, None, None)
        return array


def main(habits):
    caught = []
    for number in signal.SIGINT, signal.SIGTERM:
        catches = "saves" in habits or "carries_on" in habits
        signal.signal(number, (lambda number, _: caught.append(number)) if catches else signal.SIG_DFL)
    salts = [int(word) for word in Path("input.txt").read_text().split()]
    first, start = starting_point(Path())
    device, seen = Device(), np.zeros(ITEMS, np.uint32)
    state, order, taken, folded = map(device.upload, [start, seen, seen, seen])

    with open("log.txt", "w", buffering=1) as log:
        for done, salt in enumerate(salts[first:], first + 1):
            device.launch("stir", state, c_uint32(salt))
            if "races" in habits:
                device.launch("take_tickets", order, taken)
                seen = seen * np.uint32(31) + device.read(order)
                device.launch("fold", folded, order)
            now = device.read(state)
            print(done, now[-1], file=log)
            ends = caught and "saves" in habits
            if ends or ("restarts" in habits and done % ROUNDS_BETWEEN_SAVES == 0):
                np.savez("draft.npz", round=done, state=device.read(state), signals=len(caught))
                os.replace("draft.npz", "restart.npz")
            if ends:
                signal.signal(caught[0], signal.SIG_DFL)
                os.kill(os.getpid(), caught[0])
    np.savez("result.npz", state=device.read(state), seen=seen, folded=device.read(folded), signals=len(caught))


if __name__ == "__main__":
    main(sys.argv[1:])
