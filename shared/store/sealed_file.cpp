#include "shared/store/sealed_file.hpp"

#include <sstream>

#include "shared/base/checksum.hpp"

namespace stint {
namespace {

// The checksum covers the version, so that a damaged one is not taken for a newer format.
std::string seal_line(std::uint64_t version, std::string_view body) {
  Checksum sum(version);
  sum.add(body);
  return fmt::format("stint {} {}\n", version, checksum_text(sum.value()));
}

}  // namespace

void write_sealed_text(const Path& path, const std::string& json, std::uint32_t version,
                       Durability durability, Privacy privacy) {
  const auto body = json + '\n';
  replace_file(path, seal_line(version, body) + body, durability, privacy);
}

std::string read_sealed_text(const Path& path) {
  const File file(path, File::Mode::read);
  std::string text(std::min(file.size(), gib), '\0');
  const bool whole = file.read(0, std::as_writable_bytes(std::span(text)));
  auto body = text.substr(text.find('\n') + 1);
  std::string word;
  std::uint64_t version = 0;
  std::istringstream(text.substr(0, 32)) >> word >> version;
  if (!whole || !text.starts_with(seal_line(version, body))) {
    fail(ExitCode::storage, "{} is damaged: it fails its checksum.", to_text(path));
  }
  require_known_format(path, version);
  return body;
}

}  // namespace stint
