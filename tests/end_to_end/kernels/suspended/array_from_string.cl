kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  char text[8] = "letters";
  for (uint i = 0; i < n; i++) out[id] += text[i % 7]++;
}
