// global=128,64
// This takes the local mean of no group, and waits at no barrier.
#include "ids.h"
#define TWICE(name) name##_twice
uint place_twice(uint place) { return 2 * place; }
kernel void other(global uint* out, local uint* shared) {
  shared[get_local_id(0)] = get_group_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = shared[0];
}
kernel void k(global uint* out) { out[PLACE] += TWICE(place)(PLACE); }
