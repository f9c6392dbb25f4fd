kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  global uchar* p = (global uchar*)(out + id) + 1;
  p = p - ((size_t)p & (sizeof(uint) - 1));
  for (uint i = 0; i < n; i++) *p += i;
}
