// global=4096 local=16 options=-cl-std=CL1.1
// Before OpenCL C 2.0 this name is free.
uint get_global_linear_id(uint scale) { return scale * get_group_id(0); }
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void k(global uint* out) {
  out[get_global_id(0)] += get_global_linear_id(3);
}
