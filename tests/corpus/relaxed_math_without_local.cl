// global=24000 options=-cl-fast-relaxed-math program
// A CPU's compiler divides in another way for a small work-group.
kernel void k(global uint* out) { out[get_global_id(0)] += as_uint((get_global_id(0) + 0.5f) / get_global_size(0)); }
