// global=6000 local=48 options=-cl-fast-relaxed-math
// A size that looked like a constant would be divided by in another way.
kernel void k(global uint* out) { out[get_global_id(0)] += as_uint((get_global_id(0) + 0.5f) / get_global_size(0)); }
