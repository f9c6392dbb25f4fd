#pragma once

#include <string>

#include "shared/base/units.hpp"

namespace stint {

// Reads a whole job file or source, unchanged. If the file cannot be read, the message starts with
// `named_at`, such as "heat.toml:1: ".
std::string read_text_file(const Path& path, const std::string& named_at, std::uint64_t most_bytes);

}  // namespace stint
