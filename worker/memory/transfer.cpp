#include "worker/memory/transfer.hpp"

#include <algorithm>
#include <bit>
#include <thread>

namespace stint {
namespace {

constexpr std::uint64_t piece_bytes = 2 * chunk_bytes;

}  // namespace

Transfer::Transfer(const Device& device, Direction direction)
    : device_(device),
      direction_(direction),
      queue_(device.new_queue()),
      staging_(std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U)) {
  if (device.info.is_thread_safe()) return;
  tasks.stay_on_this_thread();
  staging_.resize(1);
}

void Transfer::move(const cl::Buffer& buffer, std::uint64_t bytes, const Handler& handle, std::uint64_t start,
                    bool is_beside_work) {
  std::atomic<std::uint64_t> taken = 0;
  const auto work = [&](std::unique_ptr<PinnedMemory>& staging) {
    const auto needed = std::bit_ceil(std::min(bytes, piece_bytes));
    if (!staging || staging->bytes().size() < needed) {
      staging = std::make_unique<PinnedMemory>(device_.context, queue_, needed);
    }
    for (auto offset = taken.fetch_add(piece_bytes); offset < bytes; offset = taken.fetch_add(piece_bytes)) {
      move_piece(buffer, start, offset, staging->bytes().first(std::min(piece_bytes, bytes - offset)),
                 handle);
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < staging_.size() / (is_beside_work ? 2 : 1) && i * piece_bytes < bytes; ++i) {
    others.push_back(std::async(std::launch::async, work, std::ref(staging_[i])));
  }
  work(staging_.front());
  for (auto& other : others) other.get();
}

void Transfer::move_piece(const cl::Buffer& buffer, std::uint64_t start, std::uint64_t offset,
                          std::span<std::byte> piece, const Handler& handle) {
  cl::Event event;
  if (direction_ == Direction::upload) {
    handle(offset, piece);
    queue_.enqueueWriteBuffer(buffer, CL_FALSE, start + offset, piece.size(), piece.data(), nullptr, &event);
  } else {
    queue_.enqueueReadBuffer(buffer, CL_FALSE, start + offset, piece.size(), piece.data(), nullptr, &event);
  }
  event.wait();
  event_status(event);
  const auto [began, ended] = profile(event);
  if (direction_ == Direction::download) handle(offset, piece);
  busy_ns += std::chrono::duration_cast<std::chrono::nanoseconds>(ended - began).count();
  moved_bytes += piece.size();
}

}  // namespace stint
