#include "worker/exec/launch_planner.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstring>

#include "shared/journal/exec_cursor.hpp"

namespace stint::exec {
namespace {

// Past this many kinds, new ones share the numbers of old ones. That keeps memory flat, and costs only
// accuracy.
constexpr std::size_t most_kinds = 1 << 14;

// An integer argument is often a count of loops, as when a program warms up with 1 and then asks for a
// million. So launches are of one kind only while such arguments stay within a factor of four.
std::uint64_t magnitude_of(const journal::Argument& argument, const journal::Parameter& parameter) {
  const bool is_real = parameter.type_name == "float" || parameter.type_name == "double";
  if (argument.kind != journal::Argument::Kind::value || is_real || argument.value.size() > 8) return 0;
  std::uint64_t value = 0;
  std::memcpy(&value, argument.value.data(), argument.value.size());
  // Larger values are mostly seeds and keys, which would only make many kinds.
  constexpr std::uint64_t largest_count = 1 << 26;
  return static_cast<std::uint64_t>(std::bit_width(std::min(value, largest_count)) + 1) / 2;
}

Range range_of(unsigned dimensions, const Triple& global, const Triple& local) {
  if (local == Triple{}) return {dimensions, global};
  return {dimensions, global, local, true};
}

}  // namespace

LaunchPlanner::LaunchPlanner(const Pacer& pacer, const DeviceInfo& device, const ExecOrder& order,
                             std::optional<Cursor> until, const std::vector<std::uint64_t>& kinds,
                             Hooks hooks)
    : pacer_(pacer),
      device_(device),
      order_(order),
      until_(until),
      hooks_(std::move(hooks)),
      whole_kernels_(order.whole_kernels.begin(), order.whole_kernels.end()) {
  for (const auto key : kinds) kinds_.emplace(key, kinds_.size() + 1);
}

std::vector<std::uint64_t> LaunchPlanner::kinds() const {
  std::vector<std::uint64_t> keys(kinds_.size());
  for (const auto& [key, number] : kinds_) keys[number - 1] = key;
  return keys;
}

std::uint64_t LaunchPlanner::kind_of(const KernelLaunch& launch) {
  const auto& command = launch.command();
  const auto& parameters = launch.kernel().parameters;
  std::size_t key = 0;
  boost::hash_combine(key, command.program);
  boost::hash_combine(key, command.kernel);
  for (std::size_t i = 0; i < std::min(command.arguments.size(), parameters.size()); ++i)
    boost::hash_combine(key, magnitude_of(command.arguments[i], parameters[i]));
  if (kinds_.size() == most_kinds && !kinds_.contains(key)) return 1 + key % most_kinds;
  return kinds_.try_emplace(key, kinds_.size() + 1).first->second;
}

bool LaunchPlanner::may_cut(KernelLaunch& launch, CommandNumber command) {
  const std::string& name = launch.kernel().name;
  // If this launch succeeds whole after hanging when cut, the kernel's later ones would hang too.
  if (command == order_.try_whole) whole_kernels_.insert(name);
  if (whole_kernels_.contains(name)) return false;
  if (std::exchange(examined_, command) == command) return is_cuttable_;
  hooks_.before_slow_call();
  const auto reason = launch.reason_not_to_cut(device_);
  if (!reason.empty()) hooks_.notice(fmt::format("Kernel '{}' runs uncut, because {}.", name, reason));
  return is_cuttable_ = reason.empty();
}

LaunchPlanner::Part LaunchPlanner::plan(KernelLaunch& launch, CommandNumber command, std::uint64_t item) {
  const auto& asked = launch.command();
  const auto all = launch.items();
  const auto end = until_ && exec_cursor(*until_).command == command ? until_->item : all;
  Launch rest{ExecCursor{command, item, all}, range_of(asked.dimensions, asked.global, asked.local), all,
              kind_of(launch)};
  if (item == 0 && end == all && (all == 0 || pacer_.items(rest) >= all)) return {rest, true};

  const bool is_paced = may_cut(launch, command);
  if (!is_paced && item == 0 && end == all) {
    // To the engine this is one work-group, since it cannot be made any smaller.
    rest.range = range_of(asked.dimensions, asked.global, asked.global);
    return {rest, true};
  }
  rest.range = launch.range();
  const auto items = is_paced ? pacer_.items(rest) : all;
  rest.end = std::min(end, items >= all - item ? all : tidy_end(rest.range, item, items));
  return {rest, !rest.is_cut()};
}

}  // namespace stint::exec
