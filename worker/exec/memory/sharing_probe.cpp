#include "worker/exec/memory/sharing_probe.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "shared/base/units.hpp"
#include "worker/kernel/module.hpp"

namespace stint::exec {
namespace {

constexpr std::size_t probed_bytes = 64 * kib;

class SharingProbe {
 public:
  SharingProbe(const Build& own_kernels, const cl::Context& context, const cl::CommandQueue& queue)
      : context_(context), queue_(queue), note_(own_kernels, "stint_note") {}

  // The address is a multiple of the alignment, and of nothing larger up to a page.
  bool shares_array(std::size_t alignment, std::size_t bytes) {
    std::byte* array = aligned(alignment);
    const cl::Buffer buffer = wrap(array, bytes);
    return buffer() != nullptr && is_shared(buffer, array);
  }

  bool copies_array_at_first_use() {
    std::byte* array = aligned(16);
    const cl::Buffer buffer = wrap(array, probed_bytes);
    if (buffer() == nullptr) return false;
    const cl_uint expected = write_and_tick(buffer, array);
    cl_uint found = 0;
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof found, &found);
    return found == expected;
  }

  bool shares_map(cl_mem_flags flags) {
    const cl::Buffer buffer(context_, CL_MEM_READ_WRITE | flags, probed_bytes);
    void* mapped = queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, probed_bytes);
    const bool shares = is_shared(buffer, static_cast<std::byte*>(mapped));
    queue_.enqueueUnmapMemObject(buffer, mapped);
    queue_.finish();
    return shares;
  }

  bool shares_image() {
    std::byte* pixels = aligned(page_bytes);
    *pixels = std::byte{0};
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> size{128, 128, 1};
    const cl_image_desc shape{
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = size[0], .image_height = size[1]};
    const cl::Memory image(clCreateImage(context_(), CL_MEM_USE_HOST_PTR, &format, &shape, pixels, nullptr),
                           false);
    if (image() == nullptr) return false;
    const std::array<cl_uint, 4> colour{7, 7, 7, 7};
    check_call(
        clEnqueueFillImage(queue_(), image(), colour.data(), origin.data(), size.data(), 0, nullptr, nullptr),
        "clEnqueueFillImage");
    queue_.finish();
    return *pixels == std::byte{7};
  }

 private:
  std::byte* aligned(std::size_t alignment) {
    const auto address = reinterpret_cast<std::uintptr_t>(memory_.data());
    return memory_.data() + (round_up(address, page_bytes) - address) + alignment % page_bytes;
  }

  // The buffer is null if the driver refuses this array.
  cl::Buffer wrap(std::byte* array, std::size_t bytes) {
    return cl::Buffer(clCreateBuffer(context_(), CL_MEM_USE_HOST_PTR, bytes, array, nullptr), false);
  }

  // Returns what the first word holds afterwards, if the device has seen what the host wrote to it.
  cl_uint write_and_tick(const cl::Buffer& buffer, std::byte* host) {
    ++written_;
    std::memcpy(host, &written_, sizeof written_);
    note_.handle.setArg(0, buffer);
    note_.handle.setArg(1, buffer);
    for (const cl_uint index : {2U, 3U, 4U}) note_.handle.setArg(index, cl_uint{0});
    queue_.enqueueNDRangeKernel(note_.handle, cl::NullRange, {1}, {1});
    queue_.finish();
    return written_ * 1664525U + 1013904223U;
  }

  // A driver may move the memory to the device at its first use, so one round would not tell.
  bool is_shared(const cl::Buffer& buffer, std::byte* host) {
    for (int round = 0; round < 2; ++round) {
      const cl_uint expected = write_and_tick(buffer, host);
      if (std::memcmp(host, &expected, sizeof expected) != 0) return false;
    }
    return true;
  }

  const cl::Context& context_;
  const cl::CommandQueue& queue_;
  std::vector<std::byte> memory_ = std::vector<std::byte>(probed_bytes + 2 * page_bytes);
  Kernel note_;
  cl_uint written_ = 0;
};

}  // namespace

journal::DriverAnswer answer_to(const journal::AskSharing& /*question*/, ObjectTable& objects) {
  const cl::CommandQueue queue(objects.context(), objects.device(0));
  SharingProbe probe(objects.own_kernels(), objects.context(), queue);
  journal::Sharing found{.allocated_maps = probe.shares_map(CL_MEM_ALLOC_HOST_PTR),
                         .other_maps = probe.shares_map(0)};
  if (probe.shares_array(page_bytes, probed_bytes)) {
    found.array_alignment = page_bytes;
    for (const std::uint32_t alignment : {256U, 128U, 64U, 32U, 16U, 8U, 4U}) {
      if (!probe.shares_array(alignment, probed_bytes)) break;
      // A kernel cannot try less than a word.
      found.array_alignment = alignment == 4 ? 1 : alignment;
    }
    found.array_size_multiple = probe.shares_array(page_bytes, probed_bytes - 4)    ? 1
                                : probe.shares_array(page_bytes, probed_bytes - 64) ? 64
                                                                                    : page_bytes;
    found.images = objects.device(0).getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE && probe.shares_image();
  }
  found.copies_arrays_at_first_use = probe.copies_array_at_first_use();
  return {.bytes = journal::encode(found)};
}

}  // namespace stint::exec
