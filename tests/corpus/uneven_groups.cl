// global=203,45 local=8,4 options=-cl-std=CL3.0 optional program
kernel void k(global uint* out) {
  uint sum = get_local_linear_id();
  for (uint d = 0; d < 3; ++d) {
    sum = sum * 1000003u + get_group_id(d) + 31 * get_num_groups(d) + 961 * get_local_size(d);
    sum = sum * 1000003u + get_global_size(d) + 257 * get_enqueued_local_size(d);
  }
  out[get_global_linear_id()] += sum;
}
