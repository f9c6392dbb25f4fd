constant uint bounds[2] = {5000, 7};
typedef struct {
  constant uint* bound;
} Limits;

kernel void k(global uint* out, uint n) {
  const uint id = get_global_id(0);
  Limits limits;
  limits.bound = bounds;
  Limits* p = &limits;
  for (uint i = 0; i < *p->bound; i++) {
    out[id] += i;
    if (i == id + 20) p->bound++;
  }
}
