// refused: a pointer that is made from a number
uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  global uint* p = id < 4 ? (global uint*)1 : 0;
  out[id] = spin(id, n);
  out[id] += p == 0;
}
