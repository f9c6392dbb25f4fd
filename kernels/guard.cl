// Goes between prelude.cl and a user's source, and puts the prelude's functions in place of the driver's. No scan of
// text sees every included file and every macro, so the compiler itself refuses what would get round them.
//
// Assembly and pop_macro are allowed only in a second build, with STINT_IS_LENIENT, which is checked in other ways.
#if defined(STINT_IS_LENIENT) && defined(__clang__)
// These overloads win over the driver's own functions, wherever a macro below has been taken away for a while.
#define STINT_HIDDEN __attribute__((overloadable, enable_if(1, ""), unavailable))
size_t get_global_id(unsigned) STINT_HIDDEN, get_group_id(unsigned) STINT_HIDDEN;
size_t get_global_size(unsigned) STINT_HIDDEN, get_num_groups(unsigned) STINT_HIDDEN;
size_t get_global_offset(unsigned) STINT_HIDDEN;
unsigned get_work_dim(void) STINT_HIDDEN;
#ifdef STINT_HAS_LINEAR_IDS
size_t get_global_linear_id(void) STINT_HIDDEN;
#endif
#ifdef STINT_SHOWS_ASSEMBLY
#define STINT_ASSEMBLY(keyword) keyword
#else
// Only a statement can follow this. A declaration's label could give one of the driver's functions another name.
#define STINT_ASSEMBLY(keyword) switch (0) default: keyword
#endif
#else
#pragma GCC poison pop_macro
// Libraries often have assembly in macros that they never use, which the pragma would refuse too.
#define STINT_ASSEMBLY(keyword) stint_poisoned_assembly
#endif
#undef asm
#define asm STINT_ASSEMBLY(__asm__)
#define __asm STINT_ASSEMBLY(__asm)
#define __asm__ STINT_ASSEMBLY(__asm__)

#undef get_global_id
#undef get_group_id
#undef get_global_size
#undef get_num_groups
#undef get_global_offset
#undef get_work_dim
#define get_global_id STINT_NAME(stint_global_id)
#define get_group_id STINT_NAME(stint_group_id)
#define get_global_size STINT_NAME(stint_global_size)
#define get_num_groups STINT_NAME(stint_num_groups)
#define get_global_offset STINT_NAME(stint_global_offset)
#define get_work_dim STINT_NAME(stint_work_dim)
#ifdef STINT_HAS_LINEAR_IDS
#undef get_global_linear_id
#define get_global_linear_id STINT_NAME(stint_global_linear_id)
#endif

#pragma GCC poison _Z13get_global_idj _Z12get_group_idj _Z15get_global_sizej _Z14get_num_groupsj
#pragma GCC poison _Z17get_global_offsetj _Z12get_work_dimv _Z20get_global_linear_idv
#pragma GCC poison __nvvm_read_ptx_sreg_ctaid_x __nvvm_read_ptx_sreg_ctaid_y __nvvm_read_ptx_sreg_ctaid_z
#pragma GCC poison __nvvm_read_ptx_sreg_nctaid_x __nvvm_read_ptx_sreg_nctaid_y __nvvm_read_ptx_sreg_nctaid_z
#pragma GCC poison __builtin_amdgcn_workgroup_id_x __builtin_amdgcn_workgroup_id_y __builtin_amdgcn_workgroup_id_z
#pragma GCC poison __builtin_amdgcn_grid_size_x __builtin_amdgcn_grid_size_y __builtin_amdgcn_grid_size_z
#pragma GCC poison __builtin_amdgcn_dispatch_ptr __builtin_amdgcn_implicitarg_ptr
#pragma GCC poison __ockl_get_global_id __ockl_get_group_id __ockl_get_global_size __ockl_get_num_groups
#pragma GCC poison __ockl_get_global_offset __ockl_get_work_dim __ockl_get_global_linear_id
#pragma GCC poison __builtin_IB_get_group_id __builtin_IB_get_global_size __builtin_IB_get_num_groups
#pragma GCC poison __builtin_IB_get_global_offset __builtin_IB_get_work_dim
#pragma GCC poison __spirv_BuiltInGlobalInvocationId __spirv_BuiltInWorkgroupId __spirv_BuiltInGlobalSize
#pragma GCC poison __spirv_BuiltInNumWorkgroups __spirv_BuiltInGlobalOffset __spirv_BuiltInWorkDim
#pragma GCC poison __spirv_BuiltInGlobalLinearId
