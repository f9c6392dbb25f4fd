"""Runs each file that it is given, as test_suspended_kernels.py describes, and prints its name and its words."""

import re
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
for file in map(Path, sys.argv[1:]):
    text, words = file.read_text(), np.zeros(64, np.uint32)
    options = " ".join(re.findall(r"^// options: (.*)", text, re.MULTILINE))
    # Messages name a kernel once, so each gets the name of its file.
    program = cl.Program(context, f"#define k k_{file.stem}\n#line 1\n{text}").build(f"{options} -I {file.parent}", cache_dir=False)
    out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)
    cl.Kernel(program, f"k_{file.stem}")(queue, (8,), (4,), out, np.uint32(3000))
    cl.enqueue_copy(queue, words, out)
    print(file.stem, *words)
