#include "worker/kernel/group_probe.hpp"

#include <algorithm>
#include <numeric>

namespace stint {
namespace {

constexpr std::string_view probe_source = R"(
__kernel void stint_group(__global unsigned* size) {
  if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) != 0) return;
  for (unsigned d = 0; d < 3; ++d) size[d] = get_local_size(d);
})";

constexpr std::size_t most_known_ranges = 4096;
constexpr double most_probe_items = 1 << 28;

// The probe must not come near a watchdog itself. A driver picks among the divisors of each extent, so a huge
// range is replaced by a smaller one, still far larger than any device, with the same divisors that could
// serve.
Extents with_fewer_items(Extents global, std::uint64_t most_group_items) {
  const auto items = [&] {
    return static_cast<double>(global[0]) * static_cast<double>(global[1]) * static_cast<double>(global[2]);
  };
  if (items() <= most_probe_items) return global;
  const auto wanted = global;
  for (std::size_t d = 0; d < 3; ++d) {
    global[d] = 1;
    for (std::uint64_t divisor = 2; divisor <= most_group_items; ++divisor) {
      if (wanted[d] % divisor == 0) global[d] = std::lcm(global[d], divisor);
    }
  }
  // A prime above any work-group's size adds items, and no divisor that matters.
  constexpr std::uint64_t large_prime = 8209;
  for (std::size_t d = 0; d < 3; ++d) {
    while (global[d] * large_prime <= wanted[d] && items() * large_prime <= most_probe_items)
      global[d] *= large_prime;
  }
  return global;
}

}  // namespace

GroupProbe::GroupProbe(cl::Context context, cl::Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      has_query_(device_.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_suggested_local_work_size") !=
                 std::string::npos) {}

Kernel& GroupProbe::probe(bool allows_uneven_groups) {
  if (const auto found = probes_.find(allows_uneven_groups); found != probes_.end()) return found->second;
  const bool is_version_2 = device_.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2.");
  const char* options = !allows_uneven_groups ? "" : is_version_2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
  const Build built = Compiler{context_, device_, {std::string(probe_source), options}}.build();
  check_call(built.status, "clBuildProgram");
  if (probes_.empty()) answer_ = cl::Buffer(context_, CL_MEM_READ_WRITE, 3 * sizeof(cl_uint));
  Kernel& made = probes_.try_emplace(allows_uneven_groups, built, "stint_group").first->second;
  made.handle.setArg(0, answer_);
  return made;
}

Extents GroupProbe::choice_for_probe(const Question& question) {
  const Range& range = question.range;
  const std::tuple key(range.dimensions, range.global, question.allows_uneven_groups);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Kernel& kernel = probe(question.allows_uneven_groups);
  std::array<cl_uint, 3> size{};
  const auto probed =
      to_sizes(with_fewer_items(range.global, device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()));
  queue_.enqueueFillBuffer(answer_, cl_uint{0}, 0, sizeof size);
  check_call(clEnqueueNDRangeKernel(queue_(), kernel.handle(), range.dimensions, nullptr, probed.data(),
                                    nullptr, 0, nullptr, nullptr),
             "clEnqueueNDRangeKernel");
  queue_.enqueueReadBuffer(answer_, CL_TRUE, 0, sizeof size, size.data());
  for (std::size_t d = 0; d < 3; ++d) {
    if (size[d] == 0 || (range.global[d] % size[d] != 0 && !question.allows_uneven_groups))
      throw cl::Error(CL_OUT_OF_RESOURCES, "the launch that finds the work-group");
  }
  if (known_.size() == most_known_ranges) known_.clear();
  return known_[key] = {size[0], size[1], size[2]};
}

std::optional<Extents> GroupProbe::suggestion_for(const Question& question) const {
  using Query =
      cl_int(CL_API_CALL*)(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, size_t*);
  if (!has_query_) return std::nullopt;
  const auto query = reinterpret_cast<Query>(clGetExtensionFunctionAddressForPlatform(
      device_.getInfo<CL_DEVICE_PLATFORM>(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  std::array<std::size_t, 3> size{1, 1, 1};
  if (query == nullptr ||
      query(queue_(), question.kernel.handle(), question.range.dimensions, to_sizes(question.offset).data(),
            to_sizes(question.range.global).data(), size.data()) != CL_SUCCESS)
    return std::nullopt;
  return Extents{size[0], size[1], size[2]};
}

GroupProbe::Choice GroupProbe::choice_for(const Question& question) {
  if (queue_() == nullptr) queue_ = cl::CommandQueue(context_, device_);
  if (const auto suggested = question.takes_suggestion ? suggestion_for(question) : std::nullopt)
    return {*suggested};
  const Extents probed = choice_for_probe(question);
  const auto limit = question.kernel.most_group_items;
  const bool is_heavier = limit < probe(question.allows_uneven_groups).most_group_items;
  // Rusticl and NVIDIA report one low limit for every kernel, and pass it themselves. NVIDIA does so only for
  // a light kernel.
  return {probed, volume(probed) <= limit || (!is_heavier && !compiles_to_ptx(device_)),
          is_heavier && volume(probed) > limit};
}

Extents fitting_group(const Extents& global, const Kernel& kernel, const DeviceInfo& device) {
  Extents group{};
  auto room = kernel.most_group_items;
  for (std::size_t d = 0; d < 3; ++d) {
    group[d] = std::min({room, global[d], device.most_local.at(d)});
    while (global[d] % group[d] != 0) --group[d];
    room /= group[d];
  }
  return group;
}

}  // namespace stint
