// Goes before a user's source. When a launch is cut, it makes the work-item functions answer for the whole
// launch, and otherwise it changes nothing. One build can serve every size and offset.
//
// A helper function can learn nothing about its launch except through the work-item functions. So a box is
// launched in 3-D, and its three offsets are no offsets at all, but a string of 89 bits. The layout is described in
// worker/kernel/box_code.hpp. The worker defines these:
//   STINT_NAME(name)       gives each compiled unit its own names
//   STINT_LAYOUT           only where the layout is compiled in, with STINT_DIMENSIONS and STINT_COUNTS_GROUPS
//   STINT_NEVER_CUT        only in a build for whole launches, whose offsets are real
//   STINT_SHOWN_GROUP      only where the real work-groups change from slice to slice; items are told of this one
//   STINT_UNEVEN_GROUPS    only where a range need not be a multiple of its work-group
#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
#define STINT_HAS_LINEAR_IDS
#endif
#if __OPENCL_C_VERSION__ >= 120 || defined(__OPENCL_CPP_VERSION__)
#define STINT_FUNCTION static inline
#else
#define STINT_FUNCTION
#endif

// PoCL 7.1 drops a whole kernel that asks for the offset of a dimension which is not a constant.
#define STINT_OFFSET(stint_d) \
  (stint_d == 0 ? get_global_offset(0) : stint_d == 1 ? get_global_offset(1) : stint_d == 2 ? get_global_offset(2) : 0)

// For a small range PoCL tells its compiler that the offsets are small too, and their high bits would be optimized
// away. So a zero that the compiler cannot know is added to them. Only a sum will do: it may carry into the high bits,
// while an exclusive or leaves the compiler free to drop the offset from them. A launch without offsets pays nothing.
STINT_FUNCTION size_t STINT_NAME(stint_word)(unsigned stint_d) {
#ifdef POCL_DEVICE_ADDRESS_BITS
  const size_t stint_zero = get_group_id(0) > get_num_groups(0) ? get_group_id(0) - get_num_groups(0) : 0;
  return STINT_OFFSET(stint_d) == 0 ? 0 : STINT_OFFSET(stint_d) + stint_zero * (size_t)0x9E3779B97F4A7C15ul;
#else
  return STINT_OFFSET(stint_d);
#endif
}

#ifdef STINT_LAYOUT
#define STINT_IS_BOX 1
#else
#ifdef STINT_NEVER_CUT
#define STINT_IS_BOX 0
#else
#define STINT_IS_BOX (STINT_NAME(stint_word)(2) >> 30 != 0)
#endif
#define STINT_DIMENSIONS ((unsigned)get_global_offset(0) & 3)
#define STINT_COUNTS_GROUPS ((get_global_offset(0) & 4) != 0)
#endif

STINT_FUNCTION unsigned long STINT_NAME(stint_bits)(unsigned stint_at, unsigned stint_width) {
  const unsigned long stint_low = STINT_NAME(stint_word)(0) | (unsigned long)STINT_NAME(stint_word)(1) << 30;
  const unsigned long stint_high = STINT_NAME(stint_word)(2) & 0x1FFFFFFF;
  return (stint_at < 60 ? stint_low >> stint_at | stint_high << (60 - stint_at) : stint_high >> (stint_at - 60)) &
         ((1ul << stint_width) - 1);
}

#define STINT_ENTRY_BITS (STINT_DIMENSIONS == 1 ? 6u : 5u)
#define STINT_ENTRY(stint_i) ((unsigned)STINT_NAME(stint_bits)(3 + STINT_ENTRY_BITS * (stint_i), STINT_ENTRY_BITS))
#define STINT_SPAN(stint_d) (2 * STINT_ENTRY(2 * stint_d) + STINT_ENTRY(2 * stint_d + 1))

// Field 0 is the box's start, 1 is the whole extent less one, and 2 is the launch's own offset.
STINT_FUNCTION size_t STINT_NAME(stint_field)(unsigned stint_d, unsigned stint_field) {
  if (stint_d >= STINT_DIMENSIONS) return 0;
#ifdef STINT_LAYOUT
  const unsigned long stint_layout[3][3][3] = STINT_LAYOUT;
  return STINT_NAME(stint_bits)(stint_layout[stint_d][stint_field][0], stint_layout[stint_d][stint_field][1]) +
         stint_layout[stint_d][stint_field][2];
#else
  const unsigned stint_width = STINT_ENTRY(2 * stint_d);
  const unsigned stint_at = 3 + STINT_ENTRY_BITS * (2 * STINT_DIMENSIONS - 1) + (stint_d > 0 ? STINT_SPAN(0) : 0) +
                            (stint_d > 1 ? STINT_SPAN(1) : 0) + stint_field * stint_width;
  return (size_t)STINT_NAME(stint_bits)(stint_at, stint_field < 2                   ? stint_width
                                       : stint_d + 1 < STINT_DIMENSIONS ? STINT_ENTRY(2 * stint_d + 1)
                                                                        : 63);
#endif
}

#define STINT_UNIT(stint_d) (STINT_COUNTS_GROUPS ? get_local_size(stint_d) : 1)

STINT_FUNCTION size_t STINT_NAME(stint_global_offset)(unsigned stint_d) {
  return STINT_IS_BOX ? STINT_NAME(stint_field)(stint_d, 2) : STINT_OFFSET(stint_d);
}

// What is added is the same for every work-item, so a CPU's compiler can still vectorize across them.
STINT_FUNCTION size_t STINT_NAME(stint_global_id)(unsigned stint_d) {
  return get_global_id(stint_d) +
         (STINT_IS_BOX
              ? STINT_NAME(stint_field)(stint_d, 2) + STINT_NAME(stint_field)(stint_d, 0) * STINT_UNIT(stint_d) - STINT_OFFSET(stint_d)
              : 0);
}

STINT_FUNCTION size_t STINT_NAME(stint_global_size)(unsigned stint_d) {
  const size_t stint_last = STINT_IS_BOX ? STINT_NAME(stint_field)(stint_d, 1) : 0;
  return stint_last != 0 ? (stint_last + 1) * STINT_UNIT(stint_d) : get_global_size(stint_d);
}

STINT_FUNCTION unsigned STINT_NAME(stint_work_dim)(void) { return STINT_IS_BOX ? STINT_DIMENSIONS : get_work_dim(); }

#define STINT_FROM_OFFSET(stint_d) (STINT_NAME(stint_global_id)(stint_d) - STINT_NAME(stint_global_offset)(stint_d))

#ifdef STINT_SHOWN_GROUP
STINT_FUNCTION size_t STINT_NAME(stint_full_local_size)(unsigned stint_d) {
  const size_t stint_group[3] = STINT_SHOWN_GROUP;
  return stint_d < 3 ? stint_group[stint_d] : 1;
}
#define STINT_FULL(stint_d) STINT_NAME(stint_full_local_size)(stint_d)
STINT_FUNCTION size_t STINT_NAME(stint_group_id)(unsigned stint_d) { return STINT_FROM_OFFSET(stint_d) / STINT_FULL(stint_d); }
STINT_FUNCTION size_t STINT_NAME(stint_local_id)(unsigned stint_d) { return STINT_FROM_OFFSET(stint_d) % STINT_FULL(stint_d); }
STINT_FUNCTION size_t STINT_NAME(stint_num_groups)(unsigned stint_d) {
  return (STINT_NAME(stint_global_size)(stint_d) - 1) / STINT_FULL(stint_d) + 1;
}
STINT_FUNCTION size_t STINT_NAME(stint_local_size)(unsigned stint_d) {
  const size_t stint_rest = STINT_NAME(stint_global_size)(stint_d) % STINT_FULL(stint_d);
  const bool stint_is_last = STINT_NAME(stint_group_id)(stint_d) + 1 == STINT_NAME(stint_num_groups)(stint_d);
  return stint_rest != 0 && stint_is_last ? stint_rest : STINT_FULL(stint_d);
}
#undef get_local_id
#undef get_local_size
#undef barrier
#define get_local_id STINT_NAME(stint_local_id)
#define get_local_size STINT_NAME(stint_local_size)
// Only a kernel that is shown groups of one comes to a barrier, and its real neighbours may never do so.
#define barrier(...) ((void)(__VA_ARGS__))
#ifdef STINT_HAS_LINEAR_IDS
#undef get_local_linear_id
#undef get_enqueued_local_size
#define get_local_linear_id() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define get_enqueued_local_size STINT_NAME(stint_full_local_size)
#endif
#else
// Where a kernel asks about groups, a box's code counts items only if the last group is not full.
#ifdef STINT_UNEVEN_GROUPS
#define STINT_IN_GROUPS(stint_d, stint_n) (STINT_COUNTS_GROUPS ? (stint_n) : (stint_n) / get_enqueued_local_size(stint_d))
#else
#define STINT_IN_GROUPS(stint_d, stint_n) (stint_n)
#endif

STINT_FUNCTION size_t STINT_NAME(stint_group_id)(unsigned stint_d) {
  return get_group_id(stint_d) + (STINT_IS_BOX ? STINT_IN_GROUPS(stint_d, STINT_NAME(stint_field)(stint_d, 0)) : 0);
}

STINT_FUNCTION size_t STINT_NAME(stint_num_groups)(unsigned stint_d) {
  const size_t stint_last = STINT_IS_BOX ? STINT_NAME(stint_field)(stint_d, 1) : 0;
  return stint_last != 0 ? STINT_IN_GROUPS(stint_d, stint_last) + 1 : get_num_groups(stint_d);
}
#endif

// Before OpenCL C 2.0 the name is free for the user's own function.
#ifdef STINT_HAS_LINEAR_IDS
STINT_FUNCTION size_t STINT_NAME(stint_global_linear_id)(void) {
  return (STINT_FROM_OFFSET(2) * STINT_NAME(stint_global_size)(1) + STINT_FROM_OFFSET(1)) * STINT_NAME(stint_global_size)(0) +
         STINT_FROM_OFFSET(0);
}
#endif
