// global=4096 local=64 options=-cl-std=CL3.0 optional
kernel void k(global uint* out) {
  out[get_global_id(0)] += sub_group_reduce_add((uint)get_global_id(0)) + get_sub_group_id() * get_num_groups(0);
}
