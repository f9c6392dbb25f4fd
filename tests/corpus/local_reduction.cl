// global=96,64 local=8,4
kernel void k(global uint* out) {
  local uint sums[32];
  const uint own = get_local_id(1) * 8 + get_local_id(0);
  sums[own] = get_global_id(0) * get_global_id(1) + get_group_id(1);
  for (uint step = 16; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step) sums[own] += sums[own + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] += sums[0] + own;
}
