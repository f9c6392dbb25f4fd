// Goes after a user's source, and fails its build unless the macros of prelude.cl and guard.cl are still in force.
#undef STINT_NAME
#undef STINT_ASSEMBLY
#define STINT_NAME(name) 5717
#define STINT_ASSEMBLY(keyword) 5717
#if get_global_id != 5717 || get_group_id != 5717 || get_global_size != 5717 || get_num_groups != 5717 ||          \
    get_global_offset != 5717 || get_work_dim != 5717 || (defined(STINT_HAS_LINEAR_IDS) && get_global_linear_id != 5717) || \
    (defined(STINT_SHOWN_GROUP) && (get_local_id != 5717 || get_local_size != 5717))
#error A work-item function has an #undef or a #define, so it would describe a slice and not the whole range.
#endif
#if asm != 5717 || __asm != 5717 || __asm__ != 5717
#error The keyword for assembly has an #undef or a #define.
#endif
