uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  float a = 1.1f + id, b = 3.3f / (id + 1);
  out[id] = as_uint((spin(id, n), a * b) - 3.63f);
}
