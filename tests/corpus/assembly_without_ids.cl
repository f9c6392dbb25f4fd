// global=4096 local=16 optional
kernel void k(global uint* out) {
  uint group = get_group_id(0);
#ifdef __NV_CL_C_VERSION
  if (group % 2) asm("brev.b32 %0, %0;" : "+r"(group));
#else
  if (group % 2) __asm__ volatile("" ::: "memory");
#endif
  else group += 9;
  out[get_global_id(0)] += group;
}
