#pragma once

#include <string_view>

namespace stint {

// A struct that is also stored lists its members with their keys, for shared/journal/named.hpp.
template <typename T>
struct Keyed {
  std::string_view key;
  T& value;
};
template <typename T>
Keyed<T> keyed(std::string_view key, T& value) {
  return {key, value};
}

}  // namespace stint
