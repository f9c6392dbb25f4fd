kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  uint late;
  const uint size = sizeof(late);
  late = 3;
  for (uint i = 0; i < n; i++) out[id] += late + size;
}
