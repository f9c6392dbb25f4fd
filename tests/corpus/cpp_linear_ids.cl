// global=64,45 local=8,5 options=-cl-std=CLC++ optional
template <uint scale> uint scaled() { return scale * get_global_linear_id(); }
kernel void k(global uint* out) { out[get_global_linear_id()] += scaled<3>() + get_group_id(1); }
