// global=64,45 local=8,5 options=-cl-std=CL3.0 optional
constant uint table[] = {3, 5, 7};
kernel void k(global uint* out) { out[get_global_linear_id()] += get_local_linear_id() * table[get_group_id(1) % 3]; }
