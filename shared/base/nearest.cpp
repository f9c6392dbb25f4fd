#include "shared/base/nearest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "shared/base/letter_case.hpp"

namespace stint {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    auto diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto replaced = diagonal + (lower_case(letter) == lower_case(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "There are none.";
  const auto distance = [&](std::string_view word) {
    return edit_distance(unknown.substr(0, 100), word.substr(0, 100));
  };
  const auto& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, unknown.size() / 2))
    return fmt::format("Did you mean '{}'?", nearest);
  const auto shown = std::span(known).first(std::min<std::size_t>(known.size(), 12));
  return fmt::format("The nearest is '{}', of: {}{}.", nearest, fmt::join(shown, ", "),
                     shown.size() < known.size() ? " and others" : "");
}

}  // namespace stint
