// Goes before a kernel that worker/kernel/suspend has rewritten. Each launch of it is a turn: every work-item runs
// until it has ended or used up its fuel, and is then kept in its frame. A table says which items of the user's launch
// each real work-group stands for. Checkpoints hold this text, so worker/engine/turn_runner.cpp must always be
// able to drive it. The worker defines these:
//   STINT_GROUPS            0 if the real work-groups are Stint's own, 1 if they are the user's, and 2 if the user's
//                           last ones are not full
//   STINT_GROUP_ATTRIBUTE   nothing, or the size of the work-groups
//   STINT_HAS_REDUX         if it is defined, the compiler takes that instruction of NVIDIA's
//
// The table starts with the bytes of a frame, the bytes of local memory, and a flag for a pointer that was lost. Then
// come the bytes behind each argument, and then the entries.
#define STINT_PARAMETERS __global char* stint_state, __global ulong* stint_table, ulong16 stint_range, int stint_given
#define STINT_IS_LOST stint_table[2]
#define STINT_ARGUMENT_BYTES(number) stint_table[3 + number]

typedef struct {
  ulong first[3];  // This is the group's place among the user's, or its first item's if the group is Stint's own.
  ulong offset;    // The group's local memory and frames lie here in the state.
  uint items;
  uint is_new;
  uint stopped;  // The turn counts the items that are not done.
  uint burnt;    // It also adds up the fuel that they burnt, in parts of 256 of what each was given.
} stint_entry;

// An entry has 2^sb real work-groups. Each lies sc, sd and se items on from the one before, in the three dimensions.
#define STINT_PART(range) ((uint)get_group_id(0) & ((1u << (uint)range.sb) - 1))
#define STINT_ENTRY ((__global stint_entry*)(stint_table + stint_range.sa) + ((uint)get_group_id(0) >> (uint)stint_range.sb))
#define STINT_ITEM                                                                                            \
  (((STINT_PART(stint_range) * (uint)get_local_size(2) + (uint)get_local_id(2)) * (uint)get_local_size(1) +   \
    (uint)get_local_id(1)) * (uint)get_local_size(0) + (uint)get_local_id(0))
#if __OPENCL_C_VERSION__ >= 120
#define STINT_FUNCTION static inline
#else
#define STINT_FUNCTION
#endif

// A work-item's place in the user's launch. Every function that asks for a part of it is given it.
typedef struct {
  ulong size[3], offset[3], full[3], group[3], within[3], id[3], dimensions;
} stint_place;

// Returns how often an id has passed the end of its dimension. It lies less than a work-group beyond that.
STINT_FUNCTION uint stint_carry(ulong id, ulong size) {
  return id < size ? 0 : id - size < size ? 1 : (uint)id / (uint)size;
}

// An item's global id takes no division of 64 bits. With one anywhere in the kernel, NVIDIA's compiler spreads the
// instructions of the user's loop over the device's pipelines in a worse way.
STINT_FUNCTION stint_place stint_place_of(__global const ulong* first, ulong16 range) {
  stint_place place = {{range.s0, range.s1, range.s2}, {range.s3, range.s4, range.s5}, {range.s6, range.s7, range.s8}};
  place.dimensions = range.s9;
#if STINT_GROUPS == 0
  const ulong column = first[0] + get_local_id(0);
  const uint rows = stint_carry(column, range.s0), planes = stint_carry(first[1] + rows, range.s1);
#define STINT_SPLIT(d, at) place.id[d] = at, place.group[d] = (at) / place.full[d], place.within[d] = (at) % place.full[d]
  STINT_SPLIT(0, column - rows * range.s0), STINT_SPLIT(1, first[1] + rows - planes * range.s1), STINT_SPLIT(2, first[2] + planes);
#else
#define STINT_JOIN(d, step)                                                                  \
  place.group[d] = first[d], place.within[d] = STINT_PART(range) * (uint)step + (uint)get_local_id(d), \
  place.id[d] = first[d] * place.full[d] + place.within[d]
  STINT_JOIN(0, range.sc), STINT_JOIN(1, range.sd), STINT_JOIN(2, range.se);
#endif
  return place;
}

// An index that is not a constant would move the whole struct into memory.
#define STINT_PICK(part, otherwise) (d == 0 ? p.part[0] : d == 1 ? p.part[1] : d == 2 ? p.part[2] : otherwise)
STINT_FUNCTION uint stint_get_work_dim(stint_place p) { return (uint)p.dimensions; }
STINT_FUNCTION size_t stint_get_global_size(stint_place p, uint d) { return STINT_PICK(size, 1); }
STINT_FUNCTION size_t stint_get_global_offset(stint_place p, uint d) { return STINT_PICK(offset, 0); }
STINT_FUNCTION size_t stint_get_enqueued_local_size(stint_place p, uint d) { return STINT_PICK(full, 1); }
STINT_FUNCTION size_t stint_get_group_id(stint_place p, uint d) { return STINT_PICK(group, 0); }
STINT_FUNCTION size_t stint_get_local_id(stint_place p, uint d) { return STINT_PICK(within, 0); }
STINT_FUNCTION size_t stint_get_num_groups(stint_place p, uint d) { return (STINT_PICK(size, 1) - 1) / STINT_PICK(full, 1) + 1; }
STINT_FUNCTION size_t stint_from_offset(stint_place p, uint d) { return STINT_PICK(id, 0); }
STINT_FUNCTION size_t stint_get_global_id(stint_place p, uint d) { return STINT_PICK(offset, 0) + stint_from_offset(p, d); }
STINT_FUNCTION size_t stint_get_local_size(stint_place p, uint d) {
  const ulong rest = STINT_PICK(size, 1) - STINT_PICK(group, 0) * STINT_PICK(full, 1);
  return STINT_GROUPS != 1 && rest < STINT_PICK(full, 1) ? rest : STINT_PICK(full, 1);
}
STINT_FUNCTION size_t stint_get_global_linear_id(stint_place p) {
  return (stint_from_offset(p, 2) * p.size[1] + stint_from_offset(p, 1)) * p.size[0] + stint_from_offset(p, 0);
}
STINT_FUNCTION size_t stint_get_local_linear_id(stint_place p) {
  return (p.within[2] * stint_get_local_size(p, 1) + p.within[1]) * stint_get_local_size(p, 0) + p.within[0];
}

// A saved pointer is one of the objects that it may point to, numbered from 1, and an offset. The start of one object
// may also be the end of another. The pointer is lost if those two lie apart when it is restored.
typedef struct {
  long offset;
  int object, other;
  ulong gap;  // A pointer that lies outside all objects, such as `a - 1`, belongs to the nearest.
} stint_pointer;

STINT_FUNCTION stint_pointer stint_nearer(stint_pointer best, int object, long offset, ulong bytes) {
  if (bytes != 0 && (ulong)offset == bytes) best.other = object;
  const ulong gap = offset < 0 ? 1 - (ulong)offset : (ulong)offset < bytes ? 0 : (ulong)offset - bytes + 1;
  if (best.object == 0 || gap < best.gap) best.object = object, best.offset = offset, best.gap = gap;
  return best;
}
STINT_FUNCTION stint_pointer stint_settled(stint_pointer best) {
  if (best.offset != 0) best.other = 0;
  return best;
}

// The alignment is that of the type, which both sides of a copy have. It divides the size, so the struct has no padding.
#define STINT_LOWEST_BIT(number) ((number) & -(number))
#define STINT_BYTES(variable) \
  struct { uchar bytes[sizeof(variable)] __attribute__((aligned(STINT_LOWEST_BIT(sizeof(variable) | __alignof__(*&variable))))); }
#define STINT_MOVE(to_space, to, from_space, from, like) \
  do { typedef STINT_BYTES(like) stint_bytes; *(to_space stint_bytes*)&to = *(from_space stint_bytes*)&from; } while (0)
#define STINT_COPY(to, from) STINT_MOVE(__private, to, __private, from, to)
#define STINT_SAVE(member, variable) STINT_MOVE(__global, stint_own->member, __private, variable, variable)
#define STINT_RESTORE(variable, member) STINT_MOVE(__private, variable, __global, stint_own->member, variable)
#define STINT_ASSIGN(to, from) to = from
#define STINT_DISTANCE(low, high) (sizeof(low) == 4 ? (ulong)((uint)high - (uint)low) : (ulong)high - (ulong)low)

// The items of a warp wait for each other at the end of an inner loop, so all pay for the one that took longest.
// They would otherwise stop one by one, and a turn would end with warps that are nearly empty.
#ifdef STINT_HAS_REDUX
#define STINT_SHARE_FUEL \
  __asm__ volatile("{ .reg .b32 mask; activemask.b32 mask; redux.sync.min.s32 %0, %0, mask; }" : "+r"(stint_fuel));
#else
#define STINT_SHARE_FUEL
#endif

#define STINT_ROUND_UP(bytes) (((bytes) + 127) / 128 * 128)
#define STINT_ADD_BYTES(address, bytes) + STINT_ROUND_UP(bytes)
#define STINT_LOCAL_BYTES (0 STINT_FOR_LOCAL_MEMORY(STINT_ADD_BYTES))
#define STINT_OWN \
  __global stint_frame* const stint_own = (__global stint_frame*)(stint_state + STINT_ENTRY->offset + STINT_LOCAL_BYTES) + STINT_ITEM;

#define STINT_START                                                                                      \
  const stint_place stint_here = stint_place_of(STINT_ENTRY->first, stint_range);                        \
  event_t stint_event = 0;
#define STINT_TAKES_PART \
  (STINT_ITEM < STINT_ENTRY->items && (STINT_GROUPS != 2 || (stint_from_offset(stint_here, 0) < stint_range.s0 && \
   stint_from_offset(stint_here, 1) < stint_range.s1 && stint_from_offset(stint_here, 2) < stint_range.s2)))

// `stint_at` is 0 while an item runs and -1 once it has ended. Otherwise it is the number of a site: that of a loop
// is below 2^20, that of a work-group's meeting below 2^21, and that of a sub-group's meeting above.
#define STINT_LOOK_UP                                                                    \
  int stint_fuel = stint_given, stint_at = -1;                                           \
  if (STINT_TAKES_PART) { STINT_OWN stint_at = STINT_ENTRY->is_new ? 0 : stint_own->stint_site; }

// A group with no items loses no pointer, so that flag's place is free.
#define STINT_TELL_SUB_GROUP_SIZE if (STINT_ENTRY->items == 0) stint_table[2] = get_max_sub_group_size();

#define STINT_END                                                                                              \
  if (STINT_ENTRY->items == 0) stint_table[0] = sizeof(stint_frame), stint_table[1] = STINT_LOCAL_BYTES;       \
  if (STINT_ITEM < STINT_ENTRY->items) {                                                                       \
    STINT_OWN stint_own->stint_site = stint_at;                                                                \
    if (stint_at > 0) atomic_inc(&STINT_ENTRY->stopped);                                                       \
    const uint stint_share = (uint)min(256 * ((float)stint_given - (float)stint_fuel) / (float)stint_given, 65536.0f); \
    if (stint_share != 0) atomic_add(&STINT_ENTRY->burnt, stint_share);                                        \
  }

// The rest serves kernels with local memory or barriers. There is only one real barrier in their loop, which all items
// come to, also those that have ended. Each round has one half of the votes, so that a fast item cannot overwrite what
// a slow one has yet to read.
#define STINT_EACH_BYTE(bytes, statement)                                                                             \
  for (ulong stint_i = STINT_ITEM; stint_i < (bytes); stint_i += get_local_size(0) * get_local_size(1) * get_local_size(2)) \
    statement;                                                                                                        \
  stint_kept += STINT_ROUND_UP(bytes);
#define STINT_RESTORE_LOCAL(address, bytes) STINT_EACH_BYTE(bytes, ((__local char*)address)[stint_i] = stint_kept[stint_i])
#define STINT_SAVE_LOCAL(address, bytes) STINT_EACH_BYTE(bytes, stint_kept[stint_i] = ((__local char*)address)[stint_i])

#define STINT_START_GROUP                                               \
  __local volatile uint stint_votes[2][4];                              \
  uint stint_round = 1;                                                 \
  bool stint_waits = stint_at >= 1 << 20, stint_group_stops = false;    \
  if (STINT_ITEM == 0)                                                  \
    for (int stint_i = 0; stint_i < 8; stint_i++) stint_votes[stint_i / 4][stint_i % 4] = 0; \
  if (!STINT_ENTRY->is_new) {                                           \
    __global char* stint_kept = stint_state + STINT_ENTRY->offset;      \
    STINT_FOR_LOCAL_MEMORY(STINT_RESTORE_LOCAL)                         \
  }                                                                     \
  barrier(CLK_LOCAL_MEM_FENCE);

#define STINT_VOTES stint_votes[stint_round & 1]
#define STINT_VOTE(fence)                                      \
  if (stint_at > 0) STINT_VOTES[stint_at >> 20] = stint_round; \
  if (stint_at >> 20 == 1) STINT_VOTES[3] = stint_at;          \
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE | fence); \
  stint_group_stops = STINT_VOTES[0] == stint_round;

// The meetings of sub-groups come first, since the other items may be waiting for those at a barrier.
#define STINT_MEET                                                                          \
  const bool stint_sub_groups_meet = STINT_VOTES[2] == stint_round;                         \
  if (stint_group_stops || (!stint_sub_groups_meet && STINT_VOTES[1] != stint_round)) break; \
  const uint stint_group_site = stint_sub_groups_meet ? 0 : STINT_VOTES[3];                 \
  stint_waits = stint_sub_groups_meet && stint_at >> 20 == 1;

#define STINT_END_GROUP                                            \
  if (stint_group_stops) {                                         \
    __global char* stint_kept = stint_state + STINT_ENTRY->offset; \
    STINT_FOR_LOCAL_MEMORY(STINT_SAVE_LOCAL)                       \
  }
