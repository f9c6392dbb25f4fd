// refused: <source>:3: an address that is kept as a number
kernel void k(global uint* out, uint n) {
  size_t address = (size_t)(out + out[63] + get_global_id(0));
  for (uint i = 0; i < n; i++) out[32 + get_global_id(0)] += i;
  out[get_global_id(0)] = address - (size_t)out;
}
