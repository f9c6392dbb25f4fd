#include "supervisor/job/binding/work_groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

namespace stint {
namespace {

// Every GPU runs work-groups of this size, so the run can move to another device.
constexpr std::uint64_t most_fixed_group_items = 64;

// Collective functions pass values between work-items without local memory, so the driver's report does not
// show them.
bool may_use_collectives(const Vocabulary& words) {
  constexpr std::array prefixes{"work_group_a",       "work_group_barrier",         "work_group_broadcast",
                                "work_group_reduce_", "work_group_scan_",           "sub_group_",
                                "get_sub_group_",     "get_num_sub_groups",         "get_max_sub_group_size",
                                "intel_sub_group_",   "get_enqueued_num_sub_groups"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return words.may_form_word_starting(prefix); });
}

}  // namespace

bool uses_local_memory(const KernelInfo& kernel) {
  return kernel.local_memory_bytes > 0 ||
         std::ranges::count(kernel.parameters, ParameterInfo::Space::local, &ParameterInfo::space) > 0;
}

std::vector<Expression> unstated_local(const Stage& stage, const KernelInfo& kernel,
                                       const Vocabulary& words) {
  const bool is_required = kernel.required_local[0] != 0;
  if (!is_required && !uses_local_memory(kernel) && !may_use_collectives(words)) return {};
  std::vector<Expression> local;
  auto room = std::min(most_fixed_group_items, kernel.most_group_items);
  for (const auto& extent : stage.global) {
    // Only 1 divides every value of an extent that changes during the run.
    std::uint64_t size = extent.is_constant() ? room : 1;
    while (size > 1 && extent.count({}, "'global'") % size != 0) --size;
    room /= size;
    if (is_required) size = kernel.required_local.at(local.size());
    local.push_back(Expression::constant(from_unsigned(size), stage.origin));
  }
  return local;
}

std::string fixed_group_notice(const Stage& stage) {
  std::vector<std::string> extents(stage.local.size());
  std::ranges::transform(stage.local, extents.begin(), &Expression::text);
  return fmt::format(
      "{}: the items of kernel '{}' may work together, so it runs in work-groups of {}. Add `local` to "
      "choose another size.",
      stage.origin, stage.kernel, fmt::join(extents, " x "));
}

}  // namespace stint
