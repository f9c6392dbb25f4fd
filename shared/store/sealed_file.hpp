#pragma once

#include <optional>
#include <string>

#include "shared/base/error.hpp"
#include "shared/format/encoding.hpp"
#include "shared/platform/files.hpp"

// A run's small files are sealed: a line with the format version and a checksum precedes a line of JSON. Each
// file is replaced whole by a rename. Damage is a storage error that names the file.
namespace stint {

void write_sealed_text(const Path& path, const std::string& json, std::uint32_t version,
                       Durability durability, Privacy privacy);
std::string read_sealed_text(const Path& path);

template <typename T>
void write_sealed(const Path& path, const T& value, Durability durability = Durability::flushed) {
  constexpr bool is_private = requires { requires T::is_private; };
  write_sealed_text(path, encode(value), format_version_of<T>, durability,
                    is_private ? Privacy::private_to_user : Privacy::usual);
}

template <typename T>
T read_sealed(const Path& path) {
  return decode<T>(read_sealed_text(path), to_text(path));
}

// Returns nothing for a file that cannot be read. Use this for files that a run can do without.
template <typename T>
std::optional<T> try_read_sealed(const Path& path) {
  try {
    return read_sealed<T>(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace stint
