kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  const float three = 3;
  const bool one = 2;
  for (int i = 0; i < (int)n; i += three / 2 * 2) out[id] += i;
  for (int i = 0; i < (int)n; i += 3 - one) out[id + 8] += i;
}
