#include "supervisor/job/binding/stage_counts.hpp"

#include <algorithm>

#include "shared/base/error.hpp"

namespace stint {
namespace {

std::vector<std::uint64_t> whole_values(const std::vector<Expression>& expressions,
                                        const Variables& variables) {
  std::vector<std::uint64_t> values;
  for (const auto& expression : expressions) {
    try {
      values.push_back(expression.count(variables));
    } catch (const Error&) {
      continue;
    }
  }
  return values;
}

}  // namespace

StageCounts::StageCounts(const Stage& stage, const Variables& variables)
    : extents(whole_values(stage.global, variables)) {
  if (extents.size() == stage.global.size()) items = element_count(extents);
  groups = items / std::max<std::uint64_t>(1, element_count(whole_values(stage.local, variables)));
  for (const auto& argument : stage.arguments) {
    if (argument.kind == Argument::Kind::scalar)
      std::ranges::copy(whole_values(argument.values, variables), std::back_inserter(arguments));
  }
}

bool StageCounts::in_range(std::uint64_t count) const {
  return items == count || std::ranges::find(extents, count) != extents.end();
}

bool StageCounts::in_arguments(std::uint64_t count) const {
  return std::ranges::find(arguments, count) != arguments.end();
}

}  // namespace stint
