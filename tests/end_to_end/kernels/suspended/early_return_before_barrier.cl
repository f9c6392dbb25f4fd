// One group returns at once, and the items of the other come to their barrier after very different times.
kernel void k(global uint* out, uint n) {
  local uint shared[4];
  if (get_group_id(0) == 0) return;
  uint sum = 0;
  for (uint i = 0; i < n * get_local_id(0); i++) sum = sum * 31 + i;
  shared[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = shared[3 - get_local_id(0)] + 1;
}
