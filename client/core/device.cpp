#include "client/core/device.hpp"

#include "client/core/hidden_features.hpp"

namespace stint::client {

Device::Device(const Platform& owner, std::uint32_t index_in_platform, const journal::CatalogueDevice& real)
    : ObjectOf(true),
      platform(owner),
      index(index_in_platform),
      answers(real.answers),
      most_group_items(answers.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      most_local(answers.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES)),
      address_bits(answers.value<cl_uint>(CL_DEVICE_ADDRESS_BITS)) {
  answers.set<cl_platform_id>(CL_DEVICE_PLATFORM, platform.handle());
  answers.set<cl_device_id>(CL_DEVICE_PARENT_DEVICE, nullptr);
  answers.set<cl_uint>(CL_DEVICE_REFERENCE_COUNT, 1);
  // Programs key their caches of binaries by this. One that was filled without Stint would give binaries
  // whose source Stint does not know, and those run uncut.
  answers.set_text(CL_DRIVER_VERSION, answers.text(CL_DRIVER_VERSION) + " (Stint " STINT_CLIENT_VERSION ")");
  hide_device_features(answers);
}

bool Device::has_extension(std::string_view name) const {
  return answers.has_word(CL_DEVICE_EXTENSIONS, name);
}

}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                                  cl_device_id* devices, cl_uint* num_devices) {
  return status_of([&] {
    const auto self = Platform::named(platform);
    require(devices != nullptr ? num_entries > 0 : num_devices != nullptr, CL_INVALID_VALUE);
    if (num_devices != nullptr) *num_devices = 0;
    give_list(handles_of(self->devices_of_type(device_type)), num_entries, devices, num_devices);
  });
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                                   void* param_value, size_t* param_value_size_ret) {
  return status_of([&] {
    get<Device>(device)->answers.give(param_name, {param_value_size, param_value, param_value_size_ret});
  });
}

// Every device is a root device, and those have no reference count.
cl_int CL_API_CALL clRetainDevice(cl_device_id device) {
  return status_of([&] { get<Device>(device); });
}

cl_int CL_API_CALL clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }
