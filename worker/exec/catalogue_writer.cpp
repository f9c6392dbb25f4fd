#include "worker/exec/catalogue_writer.hpp"

#include <algorithm>

#include "shared/base/units.hpp"
#include "shared/platform/files.hpp"
#include "worker/opencl/device.hpp"

namespace stint::exec {
namespace {

struct QueryRange {
  cl_uint first;
  cl_uint last;
};

constexpr std::array<QueryRange, 2> platform_queries{{{0x0900, 0x0907}, {0x0920, 0x0920}}};
// Those of OpenCL itself, of the Khronos extensions and of the vendors, with room for the ones to come.
constexpr std::array<QueryRange, 4> device_queries{
    {{0x1000, 0x10FF}, {0x1200, 0x12FF}, {0x2000, 0x20FF}, {0x4000, 0x44FF}}};

template <typename Handle, typename Query>
std::vector<journal::QueryAnswer> ask_all(Handle handle, Query ask, std::span<const QueryRange> ranges) {
  std::vector<journal::QueryAnswer> answers;
  for (const auto& range : ranges) {
    for (auto query = range.first; query <= range.last; ++query) {
      // Wine's loader crashes on one query if it is asked for the size alone, so each is first given room.
      std::string bytes(kib, '\0');
      std::size_t size = 0;
      if (ask(handle, query, bytes.size(), bytes.data(), &size) != CL_SUCCESS) {
        if (ask(handle, query, 0, nullptr, &size) != CL_SUCCESS) continue;
        bytes.resize(size);
        if (size > 0 && ask(handle, query, size, bytes.data(), nullptr) != CL_SUCCESS) continue;
      }
      answers.push_back({query, bytes.substr(0, size)});
    }
  }
  return answers;
}

std::string name_among(const std::vector<journal::QueryAnswer>& answers) {
  const auto found = std::ranges::find(answers, cl_uint{CL_DEVICE_NAME}, &journal::QueryAnswer::query);
  return found == answers.end() ? "" : found->bytes.substr(0, found->bytes.find('\0'));
}

}  // namespace

void write_catalogue(const std::string& file) {
  journal::Catalogue catalogue;
  for (cl_platform_id platform : real_platforms()) {
    auto& entry = catalogue.platforms.emplace_back();
    entry.answers = ask_all(platform, clGetPlatformInfo, platform_queries);
    for (cl_device_id device : real_devices(platform))
      entry.devices.push_back({ask_all(device, clGetDeviceInfo, device_queries)});
  }
  journal::write_private_file(to_path(file), journal::encode(catalogue));
  journal::MeetingPlace(folder_above(to_path(file))).bell().ring();
}

std::vector<cl::Device> requested_devices(const journal::MeetingPlace& place,
                                          const journal::ContextRequest& request) {
  const journal::Catalogue catalogue = place.catalogue(request.drivers).value_or(journal::Catalogue());
  if (request.platform >= catalogue.platforms.size() || request.devices.empty())
    journal::reject("its request names no device");
  const auto& listed = catalogue.platforms[request.platform].devices;
  const auto platforms = real_platforms();
  const auto present = request.platform < platforms.size() ? real_devices(platforms[request.platform])
                                                           : std::vector<cl_device_id>();
  constexpr std::array<QueryRange, 1> name_query{{{CL_DEVICE_NAME, CL_DEVICE_NAME}}};
  std::vector<cl::Device> devices;
  for (const auto index : request.devices) {
    if (index >= listed.size()) journal::reject("its request names no device");
    const auto name = name_among(listed[index].answers);
    if (index >= present.size() || name_among(ask_all(present[index], clGetDeviceInfo, name_query)) != name) {
      fail(ExitCode::no_device, "The program's device, {}, is not there.", name);
    }
    devices.emplace_back(present[index]);
  }
  return devices;
}

}  // namespace stint::exec
