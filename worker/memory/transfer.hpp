#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "worker/opencl/device.hpp"
#include "worker/queue/background.hpp"

namespace stint {

// Moves bytes between files and the device in one direction, on a queue of its own. Several threads each take
// a piece through pinned memory, so the bus is busy while the others copy and take checksums.
class Transfer : public TransferActivity {
 public:
  enum class Direction { upload, download };
  // Fills a piece for an upload, or takes a piece of a download. Several threads call it at once. Each offset
  // is a multiple of chunk_bytes.
  using Handler = std::function<void(std::uint64_t offset, std::span<std::byte> piece)>;

  Transfer(const Device& device, Direction direction);

  // Call these two only from a task in `tasks`. move() transfers `bytes` of the buffer, and the
  // handler's offsets count from `start`. Beside other work it takes half as many threads.
  void move(const cl::Buffer& buffer, std::uint64_t bytes, const Handler& handle, std::uint64_t start = 0,
            bool is_beside_work = false);
  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }

 private:
  void move_piece(const cl::Buffer& buffer, std::uint64_t start, std::uint64_t offset,
                  std::span<std::byte> piece, const Handler& handle);

  const Device& device_;
  Direction direction_;
  cl::CommandQueue queue_;
  std::vector<std::unique_ptr<PinnedMemory>> staging_;  // Each thread has one, made when first needed.
};

}  // namespace stint
