#include "worker/kernel/group_probe.hpp"

#include <numeric>

#include "worker/kernel/compiler.hpp"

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

Extents GroupProbe::choice_for(unsigned dimensions, const Extents& global) {
  if (const auto found = known_.find({dimensions, global}); found != known_.end()) return found->second;
  std::array<cl_uint, 3> size{};
  if (kernel_() == nullptr) {
    const Build probe = Compiler{context_, device_, {std::string(probe_source)}}.build();
    check_call(probe.status, "clBuildProgram");
    queue_ = cl::CommandQueue(context_, device_);
    answer_ = cl::Buffer(context_, CL_MEM_READ_WRITE, sizeof size);
    kernel_ = cl::Kernel(probe.handle, "stint_group");
    kernel_.setArg(0, answer_);
  }
  const auto probed = to_sizes(with_fewer_items(global, device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()));
  queue_.enqueueFillBuffer(answer_, cl_uint{0}, 0, sizeof size);
  check_call(clEnqueueNDRangeKernel(queue_(), kernel_(), dimensions, nullptr, probed.data(), nullptr, 0,
                                    nullptr, nullptr),
             "clEnqueueNDRangeKernel");
  queue_.enqueueReadBuffer(answer_, CL_TRUE, 0, sizeof size, size.data());
  for (std::size_t d = 0; d < 3; ++d) {
    if (size[d] == 0 || global[d] % size[d] != 0)
      throw cl::Error(CL_OUT_OF_RESOURCES, "the launch that finds the work-group");
  }
  if (known_.size() == most_known_ranges) known_.clear();
  return known_[{dimensions, global}] = {size[0], size[1], size[2]};
}

}  // namespace stint
