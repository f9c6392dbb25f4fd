// global=20,15,14 local=4,3,2
#include "ids.h"
uint answers(uint d) { return get_group_id(d) + 31 * get_num_groups(d) + 961 * get_local_id(d) + 29791 * get_local_size(d); }
kernel void k(global uint* out) {
  uint sum = get_work_dim();
  for (uint d = 0; d < 3; ++d) MIX(sum, answers(d));
  out[PLACE] += sum;
}
