// global=65536 program
// Intel's CPU runtime chooses larger work-groups for a kernel with atomics.
kernel void k(global uint* out) { atomic_add(out + get_group_id(0), get_local_id(0) + 1); }
