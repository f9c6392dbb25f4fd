uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  const int whole = 8, parts = 2, each = whole / parts;
  out[id] = spin(id, n);
  switch (id) {
    case each:
      out[id] += 1;
  }
}
