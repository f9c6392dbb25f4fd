// The second call's `total` seems to be needed during the first call.
uint sum(uint x, uint n) {
  if (n == 0) goto done;
  uint total = x;
  for (uint i = 0; i < n; i++) total = total * 3 + i;
done:
  return n == 0 ? 0 : total;
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  out[id] = sum(id, n);
  out[id + 8] = sum(id + 9, n);
}
