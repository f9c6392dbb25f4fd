// What each vendor's runtime answers to queries. launch_habits.cpp has what it does with a launch.
#include "tests/driver/habits.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/mutex.hpp"

namespace stint::driver {
namespace {

// This comes from OpenCL 2.0, whose names the headers leave out here.
constexpr cl_program_build_info variable_total_size = 0x1185;

bool is_amd() { return settings().habits == Vendor::amd; }

// Where the answer to a query goes.
struct Answer {
  size_t room;
  void* place;
  size_t* size;

  cl_int bytes(const void* from, size_t count) const {
    if (place != nullptr && room < count) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, from, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  template <class Value>
  cl_int value(const Value& given) const {
    return bytes(&given, sizeof given);
  }
  cl_int text(const std::string& given) const { return bytes(given.c_str(), given.size() + 1); }
};

template <class Query, class... Subject>
std::string queried_text(Query query, Subject... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::vector<char> text(size + 1);
  query(subject..., size, text.data(), nullptr);
  return text.data();
}

template <class Value>
Value group_info(cl_kernel kernel, cl_kernel_work_group_info name) {
  cl_context context = nullptr;
  real.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, nullptr);
  std::array<cl_device_id, 64> devices{};
  real.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices.data(), nullptr);
  Value value{};
  // The kernel may be built for only one of its context's devices.
  for (cl_device_id device : devices) {
    if (real.clGetKernelWorkGroupInfo(kernel, device, name, sizeof value, &value, nullptr) == CL_SUCCESS)
      break;
  }
  return value;
}

// AMD: opencl/amdocl/cl_device.cpp and rocclr/utils/versions.hpp. Intel:
// opencl/source/platform/platform_info.h.
const char* vendor_name() { return is_amd() ? "Advanced Micro Devices, Inc." : "Intel(R) Corporation"; }

cl_int vendor_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* place,
                            size_t* size) {
  const Answer answer{room, place, size};
  switch (name) {
    case CL_PLATFORM_NAME:
      return answer.text(is_amd() ? "AMD Accelerated Parallel Processing" : "Intel(R) OpenCL Graphics");
    case CL_PLATFORM_VENDOR: return answer.text(vendor_name());
    case CL_PLATFORM_VERSION: return answer.text(is_amd() ? "OpenCL 2.1 AMD-APP (3581.0)" : "OpenCL 3.0 ");
    default: return real.clGetPlatformInfo(platform, name, room, place, size);
  }
}

// AMD gives its preferred size of work-groups as the device's limit, and the true limit for each dimension
// (opencl/amdocl/cl_device.cpp, rocclr/device/rocm/rocsettings.cpp). Intel:
// shared/source/device/device_caps.cpp.
constexpr size_t hardware_group_limit = 1024;
size_t device_group_limit() { return is_amd() ? 256 : hardware_group_limit; }

// The layer's own answers about devices, which lie under these.
decltype(real.clGetDeviceInfo) plain_device_info = nullptr;

// AMD: rocclr/device/rocm/rocdevice.cpp. Intel: opencl/source/cl_device/cl_device_caps.cpp.
cl_int vendor_device_info(cl_device_id device, cl_device_info name, size_t room, void* place, size_t* size) {
  const Answer answer{room, place, size};
  const auto limited = [&](size_t limit) {
    size_t most = limit;
    real.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, nullptr);
    return std::min(most, limit);
  };
  switch (name) {
    case CL_DEVICE_NAME: return answer.text(is_amd() ? "gfx906" : "Intel(R) Arc(TM) A770 Graphics");
    case CL_DEVICE_VENDOR: return answer.text(vendor_name());
    case CL_DRIVER_VERSION: return answer.text(is_amd() ? "3581.0 (HSA1.1,LC)" : "26.31.0");
    case CL_DEVICE_VERSION: return answer.text(is_amd() ? "OpenCL 2.0 " : "OpenCL 3.0 NEO ");
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.value(limited(device_group_limit()));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: {
      const size_t most = limited(hardware_group_limit);
      return answer.value(Extents{most, most, most});
    }
    case CL_DEVICE_QUEUE_PROPERTIES:
      if (is_amd()) return answer.value(cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
      [[fallthrough]];
    default: return plain_device_info(device, name, room, place, size);
  }
}

// AMD: opencl/amdocl/cl_program.cpp. Intel: opencl/source/kernel/kernel.cpp.
cl_int vendor_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                         void* place, size_t* size) {
  const cl_int result = real.clGetKernelWorkGroupInfo(kernel, device, name, room, place, size);
  if (result != CL_SUCCESS) return result;
  const Answer answer{room, place, size};
  if (name == CL_KERNEL_WORK_GROUP_SIZE) return answer.value(group_limit(kernel));
  if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) return answer.value(size_t{is_amd() ? 64U : 32U});
  // AMD rounds up to the size of a long16.
  if (name == CL_KERNEL_LOCAL_MEM_SIZE && is_amd())
    return answer.value((local_bytes(kernel) + 127) / 128 * 128);
  return result;
}

// Both describe a kernel's arguments whatever its build options were (the same two files).
constexpr std::string_view argument_option = " -cl-kernel-arg-info";
decltype(real.clBuildProgram) plain_build = nullptr;

cl_int build_with_argument_info(cl_program program, cl_uint device_count, const cl_device_id* devices,
                                const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                                void* data) {
  const auto all = std::string(options == nullptr ? "" : options).append(argument_option);
  return plain_build(program, device_count, devices, all.c_str(), notify, data);
}

cl_int vendor_build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                         void* place, size_t* size) {
  const Answer answer{room, place, size};
  // AMD counts every readable segment of the binary that is not code (rocclr/device/devprogram.cpp). Those
  // hold the kernels' descriptions too, so the size is never 0, and grows with the kernels.
  if (name == variable_total_size && is_amd()) {
    size_t variables = 0;
    size_t kernels = 0;
    real.clGetProgramBuildInfo(program, device, name, sizeof variables, &variables, nullptr);
    real.clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, nullptr);
    const auto names = queried_text(real.clGetProgramInfo, program, cl_program_info{CL_PROGRAM_KERNEL_NAMES});
    return answer.value(variables + 512 + 640 * kernels + 4 * names.size());
  }
  if (name == CL_PROGRAM_BUILD_OPTIONS) {
    auto options = queried_text(real.clGetProgramBuildInfo, program, device, name);
    if (options.ends_with(argument_option)) {
      options.resize(options.size() - argument_option.size());
      return answer.text(options);
    }
  }
  return real.clGetProgramBuildInfo(program, device, name, room, place, size);
}

// AMD accepts the flag for an out-of-order queue, which it does not advertise, and runs that queue in order
// (opencl/amdocl/cl_command.cpp).
constexpr cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

struct AskedProperties {
  Mutex mutex;
  std::map<cl_command_queue, cl_command_queue_properties> of_queues STINT_GUARDED_BY(mutex);
};

cl_command_queue create_amd_queue(cl_context context, cl_device_id device, cl_command_queue_properties asked,
                                  cl_int* result) {
  cl_command_queue queue = real.clCreateCommandQueue(context, device, asked & ~out_of_order, result);
  const Lock lock(the<AskedProperties>().mutex);
  the<AskedProperties>().of_queues[queue] = asked;
  return queue;
}

cl_command_queue CL_API_CALL create_amd_queue_from_list(cl_context context, cl_device_id device,
                                                        const cl_bitfield* list, cl_int* result) {
  cl_command_queue_properties asked = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    if (list[0] == CL_QUEUE_PROPERTIES) asked = list[1];
  }
  return create_amd_queue(context, device, asked, result);
}

cl_int amd_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room, void* place,
                      size_t* size) {
  const cl_int result = real.clGetCommandQueueInfo(queue, name, room, place, size);
  if (result != CL_SUCCESS || name != CL_QUEUE_PROPERTIES) return result;
  const Lock lock(the<AskedProperties>().mutex);
  return Answer{room, place, size}.value(the<AskedProperties>().of_queues[queue]);
}

}  // namespace

void assume_habits(Settings& all, Vendor vendor) {
  all.gpu = true;
  // Both take a buffer's memory when it is created. AMD: rocclr/platform/memory.cpp, for a context with one
  // device. Intel: opencl/source/mem_obj/buffer.cpp.
  all.eager_memory = true;
  if (vendor == Vendor::amd) {
    all.vendor_id = 0x1002;
    all.full_error = CL_MEM_OBJECT_ALLOCATION_FAILURE;  // opencl/amdocl/cl_memobj.cpp
    all.allocation_percent = 85;                        // rocclr/utils/flags.hpp
    all.kinds = {Kind::abort};  // rocclr/device/rocm/rocdevice.cpp, for any queue's error
  } else {
    all.vendor_id = 0x8086;
    all.full_error = CL_OUT_OF_HOST_MEMORY;  // opencl/source/mem_obj/buffer.cpp
    all.allocation_percent = 50;             // opencl/source/helpers/api_specific_config_ocl.cpp
    all.kinds = {Kind::status};
    all.reset_status = -777;                 // opencl/source/event/event.h
    all.reset_finish = CL_OUT_OF_RESOURCES;  // opencl/source/command_queue/finish.h
    // A kernel that needs many registers gets half of the device's limit
    // (shared/source/helpers/gfx_core_helper_xehp_and_later.inl). Here every user's kernel is such a one.
    all.kernel_limit = hardware_group_limit / 2;
  }
}

bool is_stints_own(cl_kernel kernel) {
  return queried_text(real.clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME})
      .starts_with("stint_");
}

size_t group_limit(cl_kernel kernel) {
  // The compiler makes a kernel fit its required size. For AMD that size becomes the limit, which is
  // otherwise 256 (clang/lib/CodeGen/Targets/AMDGPU.cpp in LLVM).
  const auto required = required_group(kernel);
  const size_t required_items = required[0] * required[1] * required[2];
  if (required_items > 0 && is_amd()) return required_items;
  size_t limit = std::min(device_group_limit(), group_info<size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE));
  if (!is_stints_own(kernel)) limit = std::min<size_t>(limit, settings().kernel_limit.value_or(limit));
  return std::max(limit, required_items);
}

Extents required_group(cl_kernel kernel) {
  return group_info<Extents>(kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
}

cl_ulong local_bytes(cl_kernel kernel) { return group_info<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE); }

void add_program_habits(cl_icd_dispatch& table) {
  if (!settings().habits) return;
  plain_build = std::exchange(table.clBuildProgram, build_with_argument_info);
  table.clGetProgramBuildInfo = vendor_build_info;
  table.clGetKernelWorkGroupInfo = vendor_group_info;
}

void add_device_habits(cl_icd_dispatch& table) {
  if (!settings().habits) return;
  plain_device_info = std::exchange(table.clGetDeviceInfo, vendor_device_info);
  table.clGetPlatformInfo = vendor_platform_info;
  if (!is_amd()) return;
  table.clCreateCommandQueue = create_amd_queue;
  table.clCreateCommandQueueWithProperties =
      reinterpret_cast<decltype(table.clCreateCommandQueueWithProperties)>(create_amd_queue_from_list);
  table.clGetCommandQueueInfo = amd_queue_info;
}

}  // namespace stint::driver
