// global=4096 local=16
#define GET(what) get_##what(0)
kernel void k(global uint* out) { out[GET(global_id)] += GET(group_id) * 5 + GET(num_\
groups); }
