#include "worker/opencl/device.hpp"

#include <array>

namespace stint {
namespace {

std::string trimmed_name(const std::string& padded) {
  const std::string text = padded.substr(0, padded.find('\0'));
  const auto first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

// Makes a query that belongs to an extension, which a driver may not know.
template <typename T>
std::optional<T> optional_info(const cl::Device& device, cl_device_info query) {
  T value{};
  if (clGetDeviceInfo(device(), query, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::string device_address(const cl::Device& device) {
  if (const auto uuid = optional_info<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR)) {
    return fmt::format("{:02x}", fmt::join(*uuid, ""));
  }
  const auto bus = optional_info<std::array<cl_uint, 4>>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  return bus ? fmt::format("{:x}", fmt::join(*bus, ":")) : "";
}

}  // namespace

std::vector<cl_platform_id> real_platforms() {
  return list_from<cl_platform_id>(clGetPlatformIDs, "clGetPlatformIDs");
}

std::vector<cl_device_id> real_devices(cl_platform_id platform) {
  return list_from<cl_device_id>(clGetDeviceIDs, "clGetDeviceIDs", platform, CL_DEVICE_TYPE_ALL);
}

std::vector<cl::Device> list_devices() {
  std::vector<cl::Device> all;
  for (cl_platform_id platform : real_platforms()) {
    try {
      for (cl_device_id device : real_devices(platform)) all.emplace_back(device, true);
    } catch (const cl::Error&) {
      continue;  // A broken driver must not hide the rest.
    }
  }
  return all;
}

DeviceInfo describe_device(const cl::Device& device) {
  const auto type = device.getInfo<CL_DEVICE_TYPE>();
  const auto most_local = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const auto times_out = optional_info<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV);
  return {
      .name = trimmed_name(device.getInfo<CL_DEVICE_NAME>()),
      .platform =
          trimmed_name(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>()),
      .driver = trimmed_name(device.getInfo<CL_DRIVER_VERSION>()),
      .address = device_address(device),
      .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? "GPU"
              : (type & CL_DEVICE_TYPE_CPU) != 0 ? "CPU"
                                                 : "accelerator",
      .vendor_id = device.getInfo<CL_DEVICE_VENDOR_ID>(),
      .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .most_group_items = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
      .most_local = {most_local.at(0), most_local.at(1), most_local.at(2)},
      .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .constant_bytes = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(),
      .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .most_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .shares_host_memory = optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == cl_bool{CL_TRUE},
      .nvidia_times_out = times_out ? std::optional(*times_out != CL_FALSE) : std::nullopt,
  };
}

bool has_redux(const cl::Device& device) {
  constexpr cl_uint first_with_redux = 8;
  return optional_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value_or(0) >=
         first_with_redux;
}

bool compiles_to_ptx(const cl::Device& device) {
  return optional_info<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV).has_value();
}

bool has_clock(const cl::Device& device) {
  return optional_info<std::size_t>(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION) != std::size_t{0};
}

bool takes_uneven_groups(const cl::Device& device) {
  constexpr cl_device_info non_uniform_work_group_support = 0x1065;  // from OpenCL 3.0
  const auto answer = optional_info<cl_bool>(device, non_uniform_work_group_support);
  return answer ? *answer != CL_FALSE : device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2.");
}

Device::Device(const cl::Device& device, bool spans_platform)
    : handle(device), info(describe_device(device)) {
  std::vector devices{device};
  if (spans_platform)
    cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  context = cl::Context(devices);
}

PinnedMemory::PinnedMemory(const cl::Context& context, cl::CommandQueue queue, std::size_t bytes)
    : queue_(std::move(queue)), buffer_(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes) {
  void* mapped = queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  bytes_ = {static_cast<std::byte*>(mapped), bytes};
}

PinnedMemory::~PinnedMemory() {
  clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
}

}  // namespace stint
