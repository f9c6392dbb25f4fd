#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>

#include "shared/base/units.hpp"
#include "shared/store/npy.hpp"

namespace stint {

// The case of the extension does not matter.
bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions);
bool is_npy(const Path& path);

// Gets pieces of whole elements, and may change them.
using PieceSink = std::function<void(std::span<std::byte>)>;

// Reads a .npy file's elements in C order and little-endian. Returns whether the file holds them just so.
bool read_npy_elements(const Path& path, const NpyHeader& header, const PieceSink& sink);

}  // namespace stint
