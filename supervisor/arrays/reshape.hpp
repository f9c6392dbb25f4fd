#pragma once

#include <optional>
#include <string>

#include "supervisor/arrays/array_set.hpp"

namespace stint {

// Reads an array's bytes as another shape or type. What is not given stays, except that a new type without a
// shape gives a flat array. A vector type adds a last dimension, and one of three loses its padding. It is a
// bad-input error unless the bytes fit exactly.
Contents reshaped(const Contents& contents, const std::optional<Shape>& shape,
                  const std::optional<std::string>& type);

}  // namespace stint
