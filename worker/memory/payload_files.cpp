#include "worker/memory/payload_files.hpp"

#include <fmt/format.h>

#include "shared/base/checksum.hpp"

namespace stint {

void PayloadFiles::place(Payload& payload, const std::string& version) {
  payload.version = checksum(bytes_of(fmt::format("{} {}", version, payload.bytes())));
  const auto found = written_.find(payload.version);
  payload.file =
      found != written_.end() ? found->second.file : std::uniform_int_distribution<std::uint64_t>(1)(random_);
}

const std::vector<std::byte>* PayloadFiles::checksums_of(const Payload& payload) const {
  const auto found = written_.find(payload.version);
  return found == written_.end() || found->second.file != payload.file ? nullptr : &found->second.checksums;
}

}  // namespace stint
