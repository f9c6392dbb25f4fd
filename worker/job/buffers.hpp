#pragma once

#include <map>
#include <span>
#include <vector>

#include "shared/plan/stored/initial_contents.hpp"
#include "shared/plan/stored/job_order.hpp"
#include "shared/store/run_layout.hpp"
#include "shared/store/slot.hpp"
#include "worker/job/images.hpp"
#include "worker/memory/integrity_check.hpp"

namespace stint {

// A read-only buffer that stays on the device from one attempt to the next.
struct ResidentBuffer {
  Mapping file;  // This is set where the device reads the file in place.
  cl::Buffer memory;
  std::string
      source;  // This says where the contents came from, since a change to the run may give it others.
};
using ResidentBuffers = std::map<std::string, ResidentBuffer>;  // The key is the buffer's name.

// Owns the buffers that kernels see, by their number in the plan. No buffer shares memory with a slot, and
// none can write to an input file. The constructor's arguments must outlive this object.
class Buffers {
 public:
  Buffers(const Device& device, SliceQueue& queue, Transfer& up, const JobOrder& job,
          ResidentBuffers& resident);

  // Gives the buffers that are not tiled their contents at the attempt's start. The contents come from `slot`
  // unless it is null.
  void restore(const SlotReader* slot, const SlotLayout& layout, IntegrityCheck& integrity);

  // These two may enqueue a copy between a buffer and its image, so call them before the command that uses
  // it.
  [[nodiscard]] const cl::Buffer& operator[](std::size_t buffer) const {
    images_.leave_to_buffer(buffer);
    return current_[buffer];
  }
  [[nodiscard]] const cl::Memory& image(std::size_t buffer, bool writes) const {
    return images_.for_kernel(buffer, writes);
  }
  // Returns the buffer's size. For a tiled buffer, that is the size of the tile in progress.
  [[nodiscard]] std::uint64_t bytes(std::size_t buffer) const { return bytes_[buffer]; }
  [[nodiscard]] bool is_transposed(std::size_t buffer) const;
  [[nodiscard]] std::span<const Strides> strides() const { return strides_; }
  void set_tile_rows(std::uint64_t rows);

  // Gives a buffer its `fill`.
  void fill(std::size_t buffer);
  // If the buffer is reset from a copy, this keeps its present contents as that copy.
  void keep_original(std::size_t buffer);
  void reset(const Variables& variables);
  void swap();

 private:
  void load_initial(std::size_t buffer);
  void upload(std::size_t buffer, const Transfer::Handler& produce);
  [[nodiscard]] ResidentBuffer in_place(const Buffer& buffer) const;

  const Device& device_;
  SliceQueue& queue_;
  Transfer& up_;
  ResidentBuffers& resident_;
  const JobOrder& job_;
  const Plan& plan_;
  RunLayout run_;
  std::vector<cl::Buffer> current_;
  std::vector<cl::Buffer> originals_;
  std::vector<std::uint64_t> bytes_;
  std::vector<Strides> strides_ = plan_.c_order_strides();
  mutable Images images_{device_, queue_, plan_, current_};  // It only changes where the contents are.
};

}  // namespace stint
