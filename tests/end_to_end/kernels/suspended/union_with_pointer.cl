// refused: <source>:4: a union with a pointer in it
kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  union {
    global uint* word;
    global uchar* byte;
  } place;
  place.word = out + id;
  for (uint i = 0; i < n; i++) *place.byte += i;
}
