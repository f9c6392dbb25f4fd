// options: -cl-std=CL2.0
kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  static const uint table[2] = {3, 5};
  for (uint i = 0; i < n; i++) out[id] += table[i & 1];
}
