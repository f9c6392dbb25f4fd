#pragma once

#include <string_view>

namespace stint {

// Returns the release, such as "0.2.0". CMake writes the definition.
std::string_view stint_version();

}  // namespace stint
