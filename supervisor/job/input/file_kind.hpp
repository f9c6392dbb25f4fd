#pragma once

#include <string_view>

// Any bytes are valid raw values, so a file of another kind would silently be read as nonsense. These
// functions tell from a file's first bytes what it seems to be.
namespace stint {

// Returns true for text with more than one word or number, in UTF-8, UTF-16 or a code page.
bool looks_like_text(std::string_view start);
// Returns a name such as "a PNG picture" or "a gzip archive". It is empty if the format is not known here.
std::string_view known_format(std::string_view start);

}  // namespace stint
