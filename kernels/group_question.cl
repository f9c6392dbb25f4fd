// Goes before a user's source, in order to ask whether one of its kernels minds its work-group. The worker defines
// each function that depends on the group as STINT_FORBIDDEN or STINT_ALLOWED, and marks the other kernels as
// unavailable. Clang lets only unavailable functions call such a one, so the source compiles only if neither the
// kernel nor any helper does.
#ifndef __clang__
#error Another compiler may ignore the attribute.
#endif
__attribute__((unavailable)) size_t stint_forbidden(void) { return 0; }
#define STINT_FORBIDDEN(...) stint_forbidden()
#define STINT_ALLOWED(...) get_global_id(0)
#define STINT_LOCAL __attribute__((aligned(sizeof(stint_forbidden())))) __local

// A CPU's assembly cannot reach another work-item. Only a statement can follow this, and no declaration's label.
#if defined(__x86_64__) || defined(__aarch64__)
#define STINT_ASSEMBLY switch (0) default: __asm__
#else
#define STINT_ASSEMBLY stint_poisoned_assembly
#endif
#pragma GCC poison pop_macro opencl_local
