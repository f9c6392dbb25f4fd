uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  uint a = 1, b = 2;
  _Generic(id, uint: a, default: b) = id;
  out[id] = spin(id, n) + a + b;
}
