// Stands in for a user's kernel while Stint checks itself on a driver. Each work-item writes down what it is told about
// its launch, in the order that worker/engine/driver_check.cpp expects.

void stint_tell_dimension(__global unsigned long* told, unsigned d) {
  told[0] = get_global_id(d);
  told[1] = get_global_size(d);
  told[2] = get_global_offset(d);
  told[3] = get_group_id(d);
  told[4] = get_num_groups(d);
  told[5] = get_local_id(d);
  told[6] = get_local_size(d);
}

__kernel void stint_tell(__global unsigned long* out, unsigned items) {
  size_t place = get_global_id(2) - get_global_offset(2);
  place = place * get_global_size(1) + get_global_id(1) - get_global_offset(1);
  place = place * get_global_size(0) + get_global_id(0) - get_global_offset(0);
  if (place >= items) return;
  __global unsigned long* told = out + 24 * place;
  told[0] += 1;
  told[1] = get_work_dim();
#if __OPENCL_C_VERSION__ >= 200
  told[2] = get_global_linear_id();
#else
  told[2] = place;
#endif
  stint_tell_dimension(told + 3, 0);
  stint_tell_dimension(told + 10, 1);
  stint_tell_dimension(told + 17, 2);
}
