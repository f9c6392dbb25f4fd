#include "client/core/mirror.hpp"

#include <cstring>

#include "shared/base/units.hpp"

namespace stint::client {
namespace {

template <typename Word>
Word word_at(const std::byte* place) {
  Word word{};
  std::memcpy(&word, place, sizeof word);
  return word;
}

// A value is stored whole, so that a program that polls it never sees a part. The value beside it is not
// touched, since the program may be writing that one.
void merge_eight_bytes(std::byte* host, const std::byte* agreed, const std::byte* device) {
  const auto before = word_at<std::uint64_t>(agreed);
  const auto changes = before ^ word_at<std::uint64_t>(device);
  if ((changes & 0xFFFFFFFF) != 0 && (changes >> 32) != 0 && word_at<std::uint64_t>(host) == before) {
    std::memcpy(host, device, 8);
    return;
  }
  for (std::size_t half = 0; half < 8; half += 4) {
    if (static_cast<std::uint32_t>(changes >> (8 * half)) == 0) continue;
    if (word_at<std::uint32_t>(host + half) == word_at<std::uint32_t>(agreed + half)) {
      std::memcpy(host + half, device + half, 4);
      continue;
    }
    for (auto i = half; i < half + 4; ++i) {
      if (device[i] != agreed[i]) host[i] = device[i];
    }
  }
}

}  // namespace

void Mirror::write(std::byte* to, const std::byte* from, std::uint64_t bytes) {
  const Lock lock(mutex_);
  std::byte* agreed = agreed_.data() + (to - host_);
  for (std::uint64_t page = 0; page < bytes; page += page_bytes) {
    const auto end = std::min(page + page_bytes, bytes);
    if (std::memcmp(agreed + page, from + page, end - page) == 0) continue;
    auto at = page;
    for (; at + 8 <= end; at += 8) merge_eight_bytes(to + at, agreed + at, from + at);
    if (at + 4 <= end && std::memcmp(to + at, agreed + at, 4) == 0) {
      if (std::memcmp(from + at, agreed + at, 4) != 0) std::memcpy(to + at, from + at, 4);
      at += 4;
    }
    for (; at < end; ++at) {
      if (from[at] != agreed[at]) to[at] = from[at];
    }
    std::memcpy(agreed + page, from + page, end - page);
  }
}

bool Mirror::has_host_changes(const ByteRange& range) {
  const Lock lock(mutex_);
  return std::memcmp(host_ + range.begin, agreed_.data() + range.begin, range.bytes()) != 0;
}

std::vector<ByteRange> Mirror::take_host_changes(const ByteRange& range) {
  const Lock lock(mutex_);
  std::vector<ByteRange> runs;
  for (auto at = range.begin; at < range.end; at += page_bytes) {
    const auto count = std::min(page_bytes, range.end - at);
    if (std::memcmp(host_ + at, agreed_.data() + at, count) == 0) continue;
    std::memcpy(agreed_.data() + at, host_ + at, count);
    // A command costs more than a small gap does.
    if (runs.empty() || at - runs.back().end > 8 * page_bytes) runs.push_back({at, at});
    runs.back().end = at + count;
  }
  return runs;
}

const std::byte* Mirror::agreed() {
  const Lock lock(mutex_);
  return agreed_.data();
}

}  // namespace stint::client
