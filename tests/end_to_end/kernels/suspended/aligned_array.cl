kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  uint counts[3] __attribute__((aligned(16))) = {id, 1, 2};
  for (uint i = 0; i < n; i++) counts[i % 3] += i;
  out[id] = counts[0] + 3 * counts[2];
}
