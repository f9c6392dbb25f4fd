#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stint {

// Returns a hint for an unknown word, such as "Did you mean 'global'?". If no word is close, the hint lists
// the known words.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace stint
