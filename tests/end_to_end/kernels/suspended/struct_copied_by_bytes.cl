typedef struct {
  global uint* place;
  uint step;
} Cursor;

void copy(void* to, const void* from, uint bytes) {
  for (uint i = 0; i < bytes; i++) ((char*)to)[i] = ((const char*)from)[i];
}

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  Cursor first = {out + id, 3}, second;
  copy(&second, &first, sizeof first);
  for (uint i = 0; i < n; i++) *second.place += second.step;
}
