"""The pieces of OpenCL C from which kernel_generator.py composes kernels.

In a piece, @ becomes a number that is unique in the kernel, and $ becomes the kernel's name. Each function has a running
hash `h`. The other shared names are declared for a function that mentions them:

    few, many   counts that the compiler cannot see: 3, and some hundreds
    own         the item's eight words of output; 0 to 4 are the same on every driver, and 5 to 7 need not be
    in, table   64 random words, in global and in constant memory
    sums        words that all items change, each by one kind of atomic operation
    tile, lid   local memory with a word for each item, and the item's index in it; `size` is the group's size
    spare, crate, p, box   private variables, and a helper's pointers to those of a caller
"""

from typing import NamedTuple


class Variable(NamedTuple):
    """It is declared before a loop, used within it, and folded into the result after it."""

    declaration: str
    use: str
    result: str
    needs: str = ""


PARAMETERS = {
    "few": "uint few",
    "many": "const uint many",
    "own": "global uint* own",
    "in": "global const uint* in",
    "table": "constant uint* table",
    "sums": "volatile global uint* sums",
    "tile": "local uint* tile",
    "picture": "read_only image2d_t picture",
    "sampler": "sampler_t sampler",
    "canvas": "write_only image2d_t canvas",
    "p": "uint* p",
    "box": "$_Box* box",
}

LOCAL_ID = "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)"
GLOBAL_ID = (
    "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1))"
    " * get_global_size(0) + get_global_id(0) - get_global_offset(0)"
)
LOCALS = {
    "lid": f"const uint lid = {LOCAL_ID};",
    "size": "const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);",
    "spare": "uint spare = h >> 3;",
    "crate": "$_Box crate = {h, {1, 2, 3}};",
}

# What stands at file scope, if its name is mentioned.
DEFINITIONS = {
    "$_Box": "typedef struct { uint key; uint part[3]; } $_Box;",
    "$_REPEAT": "#define $_REPEAT(index, count) for (uint index = 0; index < (count); ++index)",
    "$_CHURN": "#define $_CHURN(x, n) do { for (uint c = 0; c < (n); c++) x = x * 69069u + c; } while (0)",
    "$_STIRRED": "#define $_STIRRED(x, n) ({ uint s = (x); for (uint c = (n); c > 0; --c) s = s * 5u + (s >> 9); s; })",
    "$_primes": "constant uint $_primes[4] = {2, 3, 5, 7};",
    "$_nearest": "constant sampler_t $_nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;",
}

VARIABLES = {
    "const variable": Variable("const uint c@ = h * 7u + 1;", "h += c@;", "h ^= c@;"),
    "narrow and wide integers": Variable(
        "uchar b@ = h; short s@ = h & 255; ulong w@ = h;", "b@ += 3; s@ ^= b@; w@ = w@ * 77 + b@;", "h += s@ + (w@ >> 20);"
    ),
    "volatile variable": Variable("volatile uint v@ = 1;", "v@ += h;", "h ^= v@;"),
    "late first value": Variable("uint v@; bool set@ = false;", "v@ = h; set@ = true;", "if (set@) h += v@;"),
    "bool": Variable("bool b@ = h & 4;", "b@ = b@ != ((h & 8) != 0);", "h += b@ ? 5 : 9;"),
    "local typedef": Variable("typedef ushort T@; T@ v@ = h;", "v@ += (T@)h;", "h += v@ + sizeof(T@);"),
    "local enum": Variable(
        "enum { A@ = 2, B@ = 7 } e@ = A@;", "e@ = e@ == A@ ? B@ : A@; h += e@;", "h = h * 3 + e@ + B@;"
    ),
    "array": Variable("uint a@[5] = {h, 1, 2};", "a@[h % 5] += h;", "h += a@[0] ^ a@[2] ^ a@[h % 5];"),
    "const array": Variable("const uint a@[] = {h, h >> 4, 9};", "h += a@[h % 3];", "h ^= a@[1] + sizeof a@;"),
    "array of arrays": Variable(
        "ushort m@[2][3] = {{1, 2, 3}, {4, 5, 6}};", "m@[h & 1][h % 3] ^= h;", "h += m@[0][1] + m@[1][h % 3];"
    ),
    "struct": Variable("$_Box s@ = {h, {4, 5, 6}};", "s@.part[h % 3] += s@.key++;", "h += s@.key ^ s@.part[h % 3];"),
    "local struct type": Variable(
        "struct S@ { uchar tag; struct { ulong sum; } inner; } s@ = {1, {h}};",
        "s@.inner.sum += s@.tag++;",
        "h += s@.inner.sum + s@.tag;",
    ),
    "union": Variable(
        "union { uint word; uchar bytes[4]; } u@; u@.word = h;", "u@.bytes[h & 3] += 3;", "h ^= u@.word >> 1;"
    ),
    "vector": Variable("uint4 v@ = (uint4)(h, 1, 2, 3);", "v@ = v@.yzwx + h;", "h += v@.x ^ v@.y ^ v@.z ^ v@.w;"),
    "vector of three": Variable("uchar3 v@ = (uchar3)(1, 2, 3);", "v@.xz += (uchar2)((uchar)h);", "h += v@.x + v@.y * v@.z;"),
    "private pointer, moving": Variable(
        "uint a@[4] = {1, 2, 3, h}; uint* q@ = a@;", "*q@ += h; if (++q@ == a@ + 4) q@ = a@;", "h += *q@ + a@[1] + (q@ - a@);"
    ),
    "private pointers, swapped": Variable(
        "uint a@ = h, b@ = 5, *q@ = &a@, *r@ = &b@;", "{ uint* t = q@; q@ = r@; r@ = t; *t += h; }", "h += a@ * 3 + b@ + *q@;"
    ),
    "pointer past the end": Variable(
        "uint a@[3] = {h, 2, 3}; uint* end@ = a@ + 3 - (h & 1);", "end@[-1] += h;", "h += a@[2] + (end@ - a@);"
    ),
    "pointer to bytes": Variable("uint a@ = h; uchar* q@ = (uchar*)&a@ + h % 4;", "*q@ += 1;", "h += a@;"),
    "pointer to pointer": Variable(
        "uint a@[2] = {h, 1}; uint* q@ = a@; uint** r@ = &q@;", "**r@ += h; *r@ = a@ + (h >> 5 & 1);", "h += *q@ + a@[0] * 3;"
    ),
    "array of pointers": Variable(
        "uint a@ = 1, b@ = h; uint* q@[2] = {&a@, &b@};", "*q@[h >> 4 & 1] += 7;", "h += a@ * 5 + b@;"
    ),
    "global pointer, moving": Variable(
        "global const uint* q@ = in + h % 8;", "h += *q@++; if (q@ == in + 64) q@ = in;", "h += *q@ + (q@ - in);"
    ),
    "global pointers, swapped": Variable(
        "global const uint *q@ = in + 1, *r@ = own;",
        "{ global const uint* t = q@; q@ = r@; r@ = t; h += t[1]; }",
        "h ^= *q@;",
        "effects",
    ),
    "null pointer": Variable(
        "global const uint* q@ = 0;", "if (q@) h += *q@; q@ = h & 16 ? in + h % 64 : 0;", "h += q@ ? *q@ : 11;"
    ),
    "null private pointer": Variable("uint a@ = 3, *q@ = 0;", "if (q@) *q@ += h; q@ = h & 32 ? &a@ : 0;", "h += a@ + !q@;"),
    "constant pointer": Variable(
        "constant uint* q@ = table + h % 4;", "h += *q@; q@ = h & 64 ? table + h % 64 : $_primes + h % 4;", "h ^= *q@;"
    ),
    "pointers in a struct": Variable(
        "uint a@ = 1; struct { global uint* to; uint* mine; uint step; } s@ = {own, &a@, h};",
        "*s@.to += *s@.mine += s@.step; s@.to = own + h % 4;",
        "h += *s@.to + a@;",
        "effects",
    ),
    "local pointer": Variable("local uint* q@ = tile + lid;", "*q@ += h;", "h ^= *q@;", "effects tile"),
    "generic pointer": Variable(
        "uint a@ = h; uint* q@ = &a@;", "*q@ += h; q@ = h & 8 ? (uint*)own : (uint*)&a@;", "h += *q@ + a@;", "effects generic"
    ),
    "float": Variable("float x@ = (h & 63) * 0.013f;", "x@ = x@ * 0.71f + (h & 7) * 0.3f;", "own[6] += as_uint(x@);", "effects"),
    "float product kept": Variable(
        "float a@ = 1.1f + (h & 255) * 1e-3f, b@ = a@ * 0.37f, c@ = b@ * a@, x@ = 0.5f;",
        "x@ = c@ - x@ * 0.3f;",
        "own[6] += as_uint(x@ + c@) ^ as_uint(x@ + a@ * b@);",
        "effects",
    ),
    "float vector": Variable(
        "float2 x@ = (float2)(h & 15, 0.3f);", "x@ = x@.yx * 0.6f + 0.1f;", "own[6] += as_uint(x@.x * x@.y);", "effects"
    ),
    "double product kept": Variable(
        "const double a@ = 1 + (h & 255) * 1e-4, c@ = a@ * 0.37; double x@ = 0.3;",
        "x@ = 3.7 * x@ * (1 - x@);",
        "own[7] += as_uint2(x@ + c@).x;",
        "effects double",
    ),
}

# Statements without loops, each with what it needs.
STEPS = {
    "global memory": ("own[h & 3] += h; h ^= own[1];", "effects"),
    "constant memory": ("h += table[h % 64];", ""),
    "a caller's variable": ("*p += h; h ^= *p >> 3;", "effects helper"),
    "a caller's struct": ("box->part[h % 3] ^= h; h += box->key++;", "effects helper"),
    "own local word": ("h += tile[lid]; tile[lid] ^= h >> 2;", "effects tile"),
    "atomic sum": ("atomic_add(sums + (h & 1), h); atomic_inc(sums + 2);", ""),
    "atomic extreme": ("atomic_max(sums + 3, h); atomic_xor(sums + 4, h);", ""),
    "image read": ("h += read_imageui(picture, $_nearest, (int2)(h & 7, h >> 3 & 1)).y;", "images"),
    "sampler argument": ("h ^= read_imageui(picture, sampler, (int2)(h & 7, 1)).w;", "images"),
    "image write": ("write_imageui(canvas, (int2)(id % 64, id / 64), (uint4)(h, 1, id, 3));", "images kernel"),
    "printf": ('printf("$ said @ %u\\n", h);', "effects rare"),
    "global ids": ("h += get_global_id(h % 3) * 5 + get_global_size(h % 2) + get_global_offset(0) + get_work_dim();", ""),
    "group ids": ("h += get_group_id(h % 3) * 7 + get_num_groups(h % 2) + get_local_id(0) * get_local_size(h % 3);", "groups"),
    "the driver's groups": ("own[5] += get_group_id(0) * 64 + get_local_id(0) + get_num_groups(0);", "effects ungrouped rare"),
    "linear ids": ("h += get_global_linear_id() + get_local_linear_id() * get_enqueued_local_size(0);", "modern groups"),
    "constant loop": ("for (int c = 0; c < 3; c++) h = h * 9u + c;", "rare"),
    "unrolled loop": ("#pragma unroll\nfor (int c = 0; c < 4; c++) h ^= h >> (c + 5);", "rare"),
}

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
# All items of a group run these. Outside them, an item touches only its own word of `tile`. LOOP is a loop of `h` alone.
COLLECTIVES = {
    "barrier": (f"tile[lid] += h; {BARRIER}\nh ^= tile[(lid + 1) % size]; {BARRIER}", "tile"),
    "loop between barriers": (f"tile[lid] ^= h; {BARRIER}\nLOOP\nh += tile[size - 1 - lid]; {BARRIER}", "tile"),
    "reduction": (
        f"tile[lid] += h; {BARRIER}\n"
        f"for (uint s = size / 2; s > 0; s /= 2) {{ if (lid < s) tile[lid] += tile[lid + s]; {BARRIER} }}\n"
        f"h ^= tile[0]; {BARRIER}",
        "tile",
    ),
    "global barrier": (
        "own[0] += h; barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "h += own[get_local_id(0) > 0 ? -8 : 0]; barrier(CLK_GLOBAL_MEM_FENCE);",
        "",
    ),
    "async copy": (
        f"{BARRIER} event_t e@ = async_work_group_copy(tile, in + few, size, 0); wait_group_events(1, &e@);\n"
        f"h += tile[size - 1 - lid]; {BARRIER}",
        "tile",
    ),
    "strided async copy": (
        f"{BARRIER} {{ event_t e = async_work_group_strided_copy(tile, in, size, few, 0); wait_group_events(1, &e); }}\n"
        f"h ^= tile[lid]; {BARRIER}",
        "tile",
    ),
    "event kept across a loop": (
        f"{BARRIER} event_t e@ = async_work_group_copy(tile, in, size, 0);\nLOOP\n"
        f"wait_group_events(1, &e@); h += tile[lid]; {BARRIER}",
        "tile unusual",
    ),
    "work_group_reduce": ("h += work_group_reduce_add(h) + lid;", "work_group"),
    "work_group_scan": ("h ^= work_group_scan_inclusive_max(h) >> 1; h += work_group_any(h % 5 == 0) != 0;", "work_group"),
    "sub_group_reduce": ("own[5] += sub_group_reduce_add(h) + get_sub_group_local_id();", "sub_group"),
    "sub_group_broadcast": ("own[5] ^= sub_group_broadcast(h, 0u); sub_group_barrier(CLK_LOCAL_MEM_FENCE);", "sub_group"),
}

# CALL is any call. MAYBE is one that some items skip. PURE has no effects, since its order of evaluation is open.
CALLS = {
    "call as a statement": "(void)CALL;",
    "call in an expression": "h = h * 3u + (CALL >> 1);",
    "call in an initializer": "const uint r@ = CALL, t@ = r@ ^ h; h += t@ >> 1;",
    "call in a list of initializers": "uint r@[2] = {h, PURE}; h += r@[0] * r@[1];",
    "call in a subscript": "h += in[CALL % 64];",
    "call in an assigned subscript": "spare += 1; { uint r[2] = {1, 2}; r[PURE & 1] += spare++; h += r[0]; }",
    "call in a built-in's argument": "h += rotate(CALL, 7u);",
    "call in a call's argument": "h ^= NESTED;",
    "call in a condition": "if (CALL & 4) h += 17; else h ^= 0x55;",
    "call in a switch": "switch (CALL % 3) { case 0: h += 5; case 1: h *= 3; break; default: h ^= 9; }",
    "call under &&": "h += (h & 2) && (MAYBE & 1);",
    "call under ||": "if ((spare++ & 1) || MAYBE % 3 == 0) h += spare;",
    "call under ?:": "h += h & 8 ? MAYBE : h & 16 ? 3u : MAYBE;",
    "call after a comma": "h = (spare += h, h ^= 5, CALL + 1);",
    "call beside an effect": "h += spare++ + PURE;",
    "two calls in a statement": "h = PURE - 3u * PURE;",
}

# Each kind of helper has a type, a result made from `h`, and a way to make a uint from a call.
RESULTS = {
    "scalar": ("uint", "h", "{}"),
    "wide scalar": ("ulong", "(ulong)h << 7", "(uint)({} >> 5)"),
    "vector": ("uint2", "(uint2)(h >> 3, h)", "{}.y"),
    "struct": ("$_Box", "($_Box){h, {h >> 1, 2, 3}}", "{}.key"),
    "pointer": ("global const uint*", "in + h % 64", "(*{})"),
    "private pointer": ("uint*", "(*p ^= h, p)", "(*{})"),
    "nothing": ("void", "", "({}, 1u)"),
}

# These hold on every tested driver, so a loop under one of them has the same result everywhere.
TRUE_CONDITIONS = ["__OPENCL_VERSION__ >= 110", "defined(__ENDIAN_LITTLE__)", "defined(CL_VERSION_1_1)", "FLT_DIG == 6"]
OPEN_CONDITIONS = [
    "defined(cl_khr_fp64)",
    "defined(cl_khr_fp16)",
    "defined(cl_khr_int64_base_atomics)",
    "defined(__IMAGE_SUPPORT__)",
    "defined(__NV_CL_C_VERSION)",
    "defined(__x86_64__)",
    "__OPENCL_VERSION__ >= 200",
    "__OPENCL_C_VERSION__ > 120",
]
