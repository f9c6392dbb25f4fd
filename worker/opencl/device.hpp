#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "worker/opencl/opencl.hpp"

namespace stint {

std::vector<cl_platform_id> real_platforms();
// A driver left over from other hardware has none, and keeps its place among the platforms.
std::vector<cl_device_id> real_devices(cl_platform_id platform);
// Returns every device of every platform, in the loader's order. The list is empty if there is no driver.
std::vector<cl::Device> list_devices();
DeviceInfo describe_device(const cl::Device& device);
// Returns true for a device of NVIDIA's, whose binaries are readable text.
bool compiles_to_ptx(const cl::Device& device);
// Returns whether it is one of NVIDIA's with that instruction, which reduces a number over a warp.
bool has_redux(const cl::Device& device);
// Returns false where the times of events are made up, as rusticl's are on some devices.
bool has_clock(const cl::Device& device);
// Returns true if a range need not be a multiple of its work-group, from OpenCL C 2.0 on.
bool takes_uneven_groups(const cl::Device& device);

// Owns host memory that the device reaches at full speed.
class PinnedMemory {
 public:
  PinnedMemory(const cl::Context& context, cl::CommandQueue queue, std::size_t bytes);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::span<std::byte> bytes_;
};

struct Device {
  // With `spans_platform`, the context also holds the other devices of the same platform.
  explicit Device(const cl::Device& device, bool spans_platform = false);

  // The new queue runs its commands in order, and has profiling on.
  [[nodiscard]] cl::CommandQueue new_queue() const { return {context, handle, CL_QUEUE_PROFILING_ENABLE}; }
  [[nodiscard]] cl::Buffer new_buffer(std::uint64_t bytes) const {
    return {context, CL_MEM_READ_WRITE, bytes};
  }

  cl::Device handle;
  DeviceInfo info;
  cl::Context context;
};

}  // namespace stint
