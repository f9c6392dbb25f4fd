// global=201,106
#include "ids.h"
kernel void k(global uint* out) {
  uint sum = get_work_dim() + get_global_offset(0) + get_global_offset(1) + get_global_offset(2);
  for (uint d = 0; d < 3; ++d) MIX(sum, get_global_id(d)), MIX(sum, get_global_size(d));
  out[PLACE] += sum;
}
