// global=4096 local=16
#define SCALE 3
#pragma push_macro("SCALE")
#undef SCALE
#pragma pop_macro("SCALE")
kernel void k(global uint* out) { out[get_global_id(0)] += SCALE * get_group_id(0); }
