// This is a unit of its own. Its assembly reads no id.
uint reversed_group(void) {
  uint group = get_group_id(0);
#ifdef __NV_CL_C_VERSION
  asm("brev.b32 %0, %0;" : "+r"(group));
#else
  group = rotate(group, 20u);
#endif
  return group;
}
