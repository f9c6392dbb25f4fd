// global=201,106
#include "ids.h"
kernel void k(global uint* out) {
  uint sum = get_work_dim();
  for (uint d = 0; d < 3; ++d) MIX(sum, get_global_id(d)), MIX(sum, get_global_size(d)), MIX(sum, get_global_offset(d));
  out[PLACE] += sum;
}
