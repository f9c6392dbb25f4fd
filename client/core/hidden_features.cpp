#include "client/core/hidden_features.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace stint::client {
namespace {

// An extension or a feature of OpenCL C is hidden if its name has one of these parts. docs/your-program.md
// lists the same groups.
// clang-format off
constexpr auto hidden_name_parts = std::to_array<std::string_view>({
    // Memory that is known by its address.
    "svm", "shared_virtual_memory", "unified_shared_memory", "device_address", "allocations_info",
    // Sharing with other interfaces, devices and processes.
    "_sharing", "_gl_", "_egl_", "_external_", "semaphore", "import_memory", "host_ptr", "gralloc",
    "bus_addressable", "liquid_flash", "_p2p",
    // State that no checkpoint holds.
    "device_enqueue", "_pipes", "host_pipe", "program_scope_global_variables",
    // Kernels that come neither from source nor from a binary.
    "il_program", "spirv", "assembly_program", "builtin_kernels", "intel_accelerator", "intel_motion_estimation",
    "advanced_motion_estimation", "exp_tensor", "ml_ops",
    // Sub-devices, and other ways to enqueue or to end work.
    "device_fission", "device_partition", "offline_devices", "command_buffer", "recordable_queues",
    "queue_families", "no_sync_operations", "exec_by_local_thread", "concurrent_dispatch", "job_slot",
    "scheduling_controls", "kernel_termination", "terminate_context", "cancel_command", "nv_kernel_attribute",
    // Further properties of contexts.
    "initialize_memory", "arm_printf", "driver_diagnostics", "safety_mechanisms", "perf_hint", "_protected_",
    "ContextLogging", "icd_unloadable",
    // Further properties and functions of memory objects.
    "_mem_", "immutable_memory", "create_buffer", "cached_allocations", "content_size", "migrate_memobject",
    "MemObjectDestructor",
    // Images with several levels or planes, or with parts of bytes for pixels.
    "mipmap", "planar_yuv", "img_yuv", "image_plane", "raw10", "ext_image_from_buffer", "image_requirements",
});
// clang-format on

// These queries of a device belong to hidden extensions. Each pair is a first and a last one.
constexpr auto hidden_queries = std::to_array<std::pair<cl_uint, cl_uint>>({
    {0x1077, 0x1077},  // unified SVM
    {0x129A, 0x12BB},  // command buffers and SPIR-V
    {0x2031, 0x2031},  // ending a context
    {0x204C, 0x2052},  // semaphores and external memory
    {0x4054, 0x4058},  // sub-devices
    {0x40B6, 0x40B6},  // Arm's SVM
    {0x4104, 0x4105},  // sharing
    {0x418B, 0x418B},  // queue families
    {0x4190, 0x4194},  // Intel's unified shared memory
});

bool is_hidden_name(std::string_view name) {
  return std::ranges::any_of(
      hidden_name_parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

// The spaces stay as the driver has them, since programs search for a name with the space after it.
void hide_among_words(Answers& answers, cl_uint query) {
  const auto real = answers.text(query);
  std::string shown;
  for (std::size_t at = 0; at < real.size();) {
    const auto word = real.substr(at, real.find_first_not_of(' ', real.find(' ', at)) - at);
    if (!is_hidden_name(word)) shown += word;
    at += word.size();
  }
  answers.set_text(query, shown);
}

void hide_in_list(Answers& answers, cl_uint query) {
  if (!answers.has(query)) return;
  auto entries = answers.list<cl_name_version>(query);
  std::erase_if(entries, [](const auto& entry) { return is_hidden_name(entry.name); });
  for (auto& entry : entries) {
    // The next version is another contract between a loader and its driver.
    if (std::string_view(entry.name) == "cl_khr_icd") entry.version = CL_MAKE_VERSION(1, 0, 0);
  }
  answers.set_list(query, entries);
}

// A query that the driver does not know stays unknown.
template <typename T>
void replace_answers(Answers& answers, std::initializer_list<cl_uint> queries, const std::vector<T>& answer) {
  for (const cl_uint query : queries) {
    if (answers.has(query)) answers.set_list(query, answer);
  }
}

}  // namespace

void hide_platform_features(Answers& answers) {
  hide_among_words(answers, CL_PLATFORM_EXTENSIONS);
  hide_in_list(answers, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
  replace_answers<cl_ulong>(answers, {CL_PLATFORM_HOST_TIMER_RESOLUTION}, {0});
}

void hide_device_features(Answers& answers) {
  hide_among_words(answers, CL_DEVICE_EXTENSIONS);
  hide_in_list(answers, CL_DEVICE_EXTENSIONS_WITH_VERSION);
  hide_in_list(answers, CL_DEVICE_OPENCL_C_FEATURES);
  for (const auto& [first, last] : hidden_queries) answers.erase(first, last);

  replace_answers<cl_uint>(
      answers,
      {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, CL_DEVICE_MAX_ON_DEVICE_QUEUES, CL_DEVICE_MAX_ON_DEVICE_EVENTS,
       CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_PIPE_SUPPORT,
       CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, CL_DEVICE_PIPE_MAX_PACKET_SIZE},
      {0});
  replace_answers<cl_bitfield>(answers,
                               {CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
                                CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_DEVICE_PARTITION_AFFINITY_DOMAIN},
                               {0});
  replace_answers<std::size_t>(
      answers, {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE}, {0});
  replace_answers<cl_device_partition_property>(answers, {CL_DEVICE_PARTITION_PROPERTIES}, {0});
  replace_answers<cl_device_exec_capabilities>(answers, {CL_DEVICE_EXECUTION_CAPABILITIES}, {CL_EXEC_KERNEL});
  replace_answers<char>(answers, {CL_DEVICE_IL_VERSION, CL_DEVICE_BUILT_IN_KERNELS}, {'\0'});
  replace_answers<cl_name_version>(answers,
                                   {CL_DEVICE_ILS_WITH_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION}, {});
  replace_answers<cl_bitfield>(answers, {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES},
                               {answers.value<cl_bitfield>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) &
                                (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)});
  // Programs that see a time limit shrink their launches, or refuse to run.
  replace_answers<cl_bool>(answers, {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV}, {CL_FALSE});
}

}  // namespace stint::client
