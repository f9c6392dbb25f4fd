#include "tests/driver/devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "tests/driver/faults.hpp"
#include "tests/driver/habits.hpp"
#include "tests/driver/journal.hpp"

namespace stint::driver {
namespace {

std::vector<cl_device_id> real_devices(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  if (real.clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  real.clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
  return devices;
}

struct AllDevices {
  std::vector<cl_device_id> list;

  AllDevices() {
    cl_uint count = 0;
    real.clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    real.clGetPlatformIDs(count, platforms.data(), nullptr);
    for (auto* platform : platforms) {
      std::ranges::copy(real_devices(platform, CL_DEVICE_TYPE_ALL), std::back_inserter(list));
    }
  }
};

std::size_t number_of(cl_device_id device) {
  const auto& list = the<AllDevices>().list;
  return std::ranges::find(list, device) - list.begin();
}

cl_device_id device_of(cl_command_queue queue) {
  cl_device_id device = nullptr;
  real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  return device;
}

bool has_faults(cl_device_id device) {
  const auto& only = settings().faulty_device;
  return !only || *only == number_of(device);
}

bool is_recovering() {
  if (settings().absent == Milliseconds::zero()) return false;
  return Journal().age_of_last("reset").value_or(settings().absent) < settings().absent;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
  hang_if_asked(Phase::list);
  if (settings().gpu && (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0)
    return CL_DEVICE_NOT_FOUND;
  auto devices = real_devices(platform, settings().gpu ? CL_DEVICE_TYPE_ALL : type);
  if (is_unplugged() || is_recovering()) std::erase_if(devices, has_faults);
  if (count != nullptr) *count = static_cast<cl_uint>(devices.size());
  if (ids != nullptr) std::copy_n(devices.begin(), std::min<std::size_t>(room, devices.size()), ids);
  return devices.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

template <class Value>
void overwrite(void* answer, const std::optional<std::uint64_t>& claim) {
  if (!claim) return;
  const auto value = static_cast<Value>(*claim);
  std::memcpy(answer, &value, sizeof value);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void* answer, size_t* size) {
  const cl_int result = real.clGetDeviceInfo(device, name, room, answer, size);
  if (result != CL_SUCCESS || answer == nullptr) return result;
  const Settings& claims = settings();
  if (name == CL_DEVICE_TYPE && claims.gpu) overwrite<cl_device_type>(answer, CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && claims.gpu) overwrite<cl_bool>(answer, CL_FALSE);
  if (name == CL_DEVICE_VENDOR_ID) overwrite<cl_uint>(answer, claims.vendor_id);
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS) overwrite<cl_uint>(answer, claims.units);
  if (name == CL_DEVICE_GLOBAL_MEM_SIZE) overwrite<cl_ulong>(answer, claims.memory);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) overwrite<cl_ulong>(answer, claims.allocation);
  return CL_SUCCESS;
}

// Releasing waits for the device, so one that is stuck never lets go.
void before_release() {
  verdict_on_wait();
  hang_if_asked(Phase::release);
}

}  // namespace

bool is_faulty(cl_command_queue queue) { return has_faults(device_of(queue)); }

bool is_unplugged() {
  return !settings().absent_file.empty() && access(settings().absent_file.c_str(), F_OK) == 0;
}

double slowdown_of(cl_command_queue queue) {
  const auto& factors = settings().slowdown;
  if (factors.empty()) return 1;
  const auto number = number_of(device_of(queue));
  return number < factors.size() ? factors[number] : 1;
}

bool is_really_cpu(cl_command_queue queue) {
  cl_device_type type = 0;
  real.clGetDeviceInfo(device_of(queue), CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  return (type & CL_DEVICE_TYPE_CPU) != 0;
}

void intercept_devices(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = get_device_ids;
  table.clGetDeviceInfo = get_device_info;
  table.clReleaseCommandQueue = [](cl_command_queue queue) {
    before_release();
    return real.clReleaseCommandQueue(queue);
  };
  table.clReleaseContext = [](cl_context context) {
    before_release();
    return real.clReleaseContext(context);
  };
  add_device_habits(table);
}

}  // namespace stint::driver
