// global=4096 local=16 link=reversed_group.h optional program
uint reversed_group(void);
kernel void k(global uint* out) { out[get_global_id(0)] += reversed_group() + get_num_groups(0); }
