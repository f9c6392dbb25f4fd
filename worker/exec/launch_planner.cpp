#include "worker/exec/launch_planner.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstring>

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

const KernelLaunch::Outlook& LaunchPlanner::prepare(KernelLaunch& launch, bool is_at_start) const {
  if (!launch.is_prepared()) hooks_.before_slow_call();
  return launch.prepare_to_cut({device_, is_at_start, pacer_.has_watchdog()});
}

std::optional<Launcher::Request> LaunchPlanner::plan_turns(KernelLaunch& launch, ExecCursor at) const {
  if (!at.is_within_launch() && std::ranges::count(order_.whole_kernels, launch.kernel().name) > 0)
    return std::nullopt;
  if (!prepare(launch, !at.is_within_launch()).has_order) return std::nullopt;
  at.items = launch.items();
  const bool stops_within = until_ && exec_cursor(*until_).command == at.command;
  return launch.request_for(at, stops_within ? until_->item : at.items);
}

bool LaunchPlanner::may_cut(KernelLaunch& launch, CommandNumber command, std::uint64_t item, bool must_cut) {
  const std::string& name = launch.kernel().name;
  // If this launch succeeds whole after hanging when cut, the kernel's later ones would hang too.
  if (command == order_.try_whole) whole_kernels_.insert(name);
  const bool is_kept_whole = whole_kernels_.contains(name);
  if (is_kept_whole && !must_cut) return false;
  const auto& outlook = prepare(launch, item == 0);
  if (!outlook.notice.empty()) hooks_.notice(fmt::format("Kernel '{}' {}.", name, outlook.notice));
  return outlook.is_cuttable && !is_kept_whole;
}

LaunchPlanner::Part LaunchPlanner::plan(KernelLaunch& launch, CommandNumber command, std::uint64_t item) {
  const bool stops_within = until_ && exec_cursor(*until_).command == command;
  const bool must_cut = item > 0 || stops_within;
  const auto kind = kind_of(launch);
  launch.kernel_as_asked(hooks_.before_slow_call);
  const auto all_that_is_left = [&] {
    return Launch{ExecCursor{command, item, launch.items()}, launch.range(), launch.items(), kind};
  };
  if (const Launch whole = all_that_is_left();
      !must_cut && pacer_.items(whole) >= whole.end && launch.can_run_as_asked())
    return {whole, true};

  const bool is_paced = may_cut(launch, command, item, must_cut || !launch.can_run_as_asked());
  Launch rest = all_that_is_left();
  if (!is_paced && !must_cut && launch.can_run_as_asked()) {
    // To the engine this is one work-group, since it cannot be made any smaller.
    rest.range.local = rest.range.global;
    rest.range.has_local = true;
    if (!whole_kernels_.contains(launch.kernel().name)) return {rest, true, prepare(launch, true).obstacle};
    const bool is_named = std::ranges::count(order_.whole_kernels, launch.kernel().name) > 0;
    return {rest, true, is_named ? "--whole names it" : "it hung when it was cut"};
  }
  if (const auto items = is_paced ? pacer_.items(rest) : rest.end; items < rest.items())
    rest.end = tidy_end(rest.range, item, items);
  if (stops_within) rest.end = std::min(rest.end, until_->item);
  return {rest, !rest.is_cut()};
}

}  // namespace stint::exec
