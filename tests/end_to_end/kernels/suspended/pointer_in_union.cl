// refused: <source>:3: a union with a pointer in it
kernel void k(global uint* out, uint n) {
  union { global uint* words; global uchar* bytes; } view;
  view.words = out + get_global_id(0);
  for (uint i = 0; i < n; i++) *view.words += *view.bytes + i;
}
