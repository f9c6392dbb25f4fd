#pragma once

#include <string>
#include <string_view>

namespace stint {

// Returns the same lines with the comments blanked, and without a byte-order mark or carriage returns. The
// compiler never gets this text. It serves to tell an edited comment from an edited kernel.
std::string without_comments(std::string_view source);

}  // namespace stint
