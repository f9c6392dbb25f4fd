// global=96,84 program watchdog=10min
// Its items work alone, so they can run in any groups while they are told of the driver's.
kernel void k(global uint* out) {
  uint sum = 0;
  for (uint d = 0; d < 3; ++d) sum = sum * 1000003u + get_group_id(d) + 97 * get_num_groups(d) + 9409 * get_local_id(d) + 77777 * get_local_size(d);
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += sum;
}
