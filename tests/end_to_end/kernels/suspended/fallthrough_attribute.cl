uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  switch (id & 1) {
    case 0:
      out[id] = spin(id, n);
      __attribute__((fallthrough));
    default:
      out[id] += 1;
  }
}
