// global=6000 local=12
kernel void k(global uint* out) { atomic_add(out + get_global_id(0) % 17, get_group_id(0)); }
