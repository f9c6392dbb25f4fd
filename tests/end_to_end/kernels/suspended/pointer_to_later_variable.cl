kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  uint* p = 0;
  uint i = 0;
  again:
  if (p) out[id] += *p;
  uint x = i * 7 + id;
  p = &x;
  if (++i < n) goto again;
}
