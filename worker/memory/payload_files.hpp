#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "shared/store/slot.hpp"

namespace stint {

// Knows the payload files of an attempt's last snapshot, so that the next one names them again and downloads
// nothing for them. The supervisor deletes a file only once a later checkpoint has done without it.
class PayloadFiles {
 public:
  // A smaller payload is not worth a file.
  static constexpr std::uint64_t least_bytes = 16 * mib;

  // Gives the payload the file that holds this version of it, or else a new one.
  void place(Payload& payload, const std::string& version);
  // Returns null unless the payload's file has been written.
  [[nodiscard]] const std::vector<std::byte>* checksums_of(const Payload& payload) const;

  // Call this for a snapshot that is whole, with its SlotReader or SlotWriter.
  void remember(const SlotLayout& layout, const auto& slot) {
    written_.clear();
    for (const Payload& payload : layout.payloads) {
      if (payload.file != 0) written_[payload.version] = {payload.file, slot.checksums_of(payload)};
    }
  }

 private:
  struct Written {
    std::uint64_t file = 0;
    std::vector<std::byte> checksums;
  };

  std::map<std::uint64_t, Written> written_;  // The key is a version.
  // A worker that would not die may still write its files, so no two workers use one number.
  std::random_device random_;
};

}  // namespace stint
