#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace stint {

// Returns what `convert` makes of each item, in order. It may be a function or a pointer to a member.
template <typename Items, typename Convert>
auto list_of(Items&& items, const Convert& convert) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(convert, *items.begin()))>> list;
  list.reserve(items.size());
  for (auto&& item : items) list.push_back(std::invoke(convert, item));
  return list;
}

}  // namespace stint
