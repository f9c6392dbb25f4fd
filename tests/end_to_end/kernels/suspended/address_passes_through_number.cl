kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  global uint* p = out;
  const size_t address = (size_t)p + 4 * id;
  p = (global uint*)address;
  for (uint i = 0; i < n; i++) *p += i;
}
