// global=24576 program
// Its items work together, so they must stay in the driver's own groups.
#define WAIT(what) bar##what(CLK_GLOBAL_MEM_FENCE)
uint of_last_item(global uint* out) {
  WAIT(rier);
  const uint last = out[(get_group_id(0) + 1) * get_local_size(0) - 1];
  WAIT(rier);
  return last;
}
kernel void k(global uint* out) {
  out[get_global_id(0)] += get_global_id(0);
  const uint last = of_last_item(out);
  out[get_global_id(0)] += last;
}
