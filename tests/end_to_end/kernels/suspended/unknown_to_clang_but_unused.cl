uint spin(uint x, uint n) {
  for (uint i = 0; i < n; i++) x = x * 1664525u + 1013904223u;
  return x;
}

// Stint tells Clang of no as_ulong for a pointer.
ulong address_of(global uint* p) { return as_ulong(p); }

kernel void other(global uint* out) { out[0] = address_of(out); }

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  out[id] = spin(id, n);
}
