#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "shared/platform/machine/slow_close.hpp"

namespace stint {

// Tells another process of the same user where a region is.
struct RegionAddress {
  std::uint32_t process = 0;
  std::int32_t descriptor = 0;
  std::uint64_t volume = 0;
  std::uint64_t identity = 0;
  std::uint64_t bytes = 0;
};

// Owns memory that processes can share, and that has no disk behind it. A page takes memory only once it is
// used. The region has no name, so it is freed when its owner and its views have gone, however they end.
// Windows has none.
class SharedRegion {
 public:
  // Returns null where the system has none to give.
  static std::unique_ptr<SharedRegion> try_make(std::uint64_t bytes);
  SharedRegion(File file, const RegionAddress& address) : file_(std::move(file)), address_(address) {}
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion() { close_without_waiting(std::move(file_)); }

  [[nodiscard]] const RegionAddress& address() const { return address_; }

 private:
  File file_;
  RegionAddress address_;
};

// Maps all of a region. Like a SharedFile, it holds no descriptor, and children do not inherit it.
class RegionView {
 public:
  // Returns null unless that very region can be reached from this process, as it cannot from a sandbox.
  static std::unique_ptr<RegionView> try_open(const RegionAddress& address);
  explicit RegionView(std::span<std::byte> mapped) : bytes_(mapped) {}
  RegionView(const RegionView&) = delete;
  RegionView& operator=(const RegionView&) = delete;
  ~RegionView();  // NOLINT(performance-trivially-destructible): it is trivial only on Windows.

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  // Puts memory behind whole pages. Returns false if there is none.
  [[nodiscard]] static bool try_populate(std::span<std::byte> part);
  // No other memory of this process will ever get the view's addresses.
  void retain_addresses() { retains_addresses_ = true; }

 private:
  std::span<std::byte> bytes_;
  bool retains_addresses_ = false;
};

}  // namespace stint
