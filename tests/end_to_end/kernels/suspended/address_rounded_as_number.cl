// refused: <source>:5: a pointer that is made from a number
kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  global uint* p = out + id;
  p = (global uint*)((size_t)p - (size_t)p % 1024);
  for (uint i = 0; i < n; i++) out[id] += p != 0;
}
