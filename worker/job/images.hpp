#pragma once

#include <map>
#include <vector>

#include "shared/plan/plan.hpp"
#include "worker/memory/image.hpp"
#include "worker/opencl/samplers.hpp"
#include "worker/queue/slice_queue.hpp"

namespace stint {

// Keeps an image beside each buffer that kernels take as one. Checkpoints, records and resets know only the
// buffer. The pixels are copied on the device, and only when the side that lacks them is used, so kernels
// that pass images to each other copy nothing. The constructor's arguments must outlive this object.
class Images {
 public:
  // `memory` holds the plan's buffers by number.
  Images(const Device& device, SliceQueue& queue, const Plan& plan, const std::vector<cl::Buffer>& memory);

  // Returns the image with the newest pixels, for a kernel that is enqueued next.
  const cl::Memory& for_kernel(std::size_t buffer, bool writes);

  // The remaining methods do nothing for a buffer that has no image. Call this one before the buffer is used.
  void leave_to_buffer(std::size_t buffer);
  // Call this when all of the buffer is overwritten.
  void discard(std::size_t buffer);
  // Call this just before the two buffers trade places.
  void swap(std::size_t first, std::size_t second);

 private:
  enum class Newest { buffer, both, image };
  struct Image {
    cl::Memory handle;
    ImageRegion size{};
    Newest newest = Newest::buffer;
  };

  void copy(std::size_t buffer, bool to_image);

  SliceQueue& queue_;
  const Plan& plan_;
  const std::vector<cl::Buffer>& memory_;
  std::map<std::size_t, Image> images_;
};

const cl::Sampler& sampler_for(const Sampler& sampler, Samplers& samplers);

}  // namespace stint
