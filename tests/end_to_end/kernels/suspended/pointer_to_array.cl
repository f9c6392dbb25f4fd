void fill(uint (*rows)[2], uint n) {
  for (uint i = 0; i < n; i++) rows[i & 1][i >> 1 & 1] += i;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  uint rows[2][2] = {{id, 1}, {2, 3}};
  fill(rows, n);
  out[id] = rows[0][0] + 3 * rows[1][1];
}
