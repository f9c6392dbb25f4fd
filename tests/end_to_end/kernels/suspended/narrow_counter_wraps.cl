// options: -cl-opt-disable
kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  const ulong last = n / 1000;
  for (uint i = 0xfffffff0u; i != last; i++) out[id] += i;
}
