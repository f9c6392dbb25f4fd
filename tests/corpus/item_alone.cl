// global=5003
// Plain offsets serve this one, and no size of work-group divides its range.
kernel void k(global uint* out) { out[get_global_id(0)] += get_global_id(0) * 7 + get_work_dim(); }
