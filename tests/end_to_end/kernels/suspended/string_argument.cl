uint h(constant char* s, uint n) { uint t = 0; while (n--) t = t * 31 + s[n & 3]; return t; }

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  out[id] = h("abcd", n);
}
