#include "shared/slicing/pacer.hpp"

#include <algorithm>
#include <bit>

#include "shared/base/list_of.hpp"

namespace stint {
namespace {

// A size is at most this multiple of the one that was last measured.
constexpr double growth = 4;
// A jump in cost multiplies the slice that meets it. So once slices take this share of the target, and are
// long enough to be efficient, they grow only by the smaller factor.
constexpr double efficient_share = 1.0 / 8;
constexpr double slow_growth = 1.2;
// Sizes are rounded down to whole waves, so growth is at least a wave, and this much more against rounding
// errors.
constexpr double rounding_slack = 1.01;
// The last slice of a range may be larger by one part in this many, which saves a tiny one after it.
constexpr std::uint64_t last_slice_parts = 4;
// Nothing is known of the items ahead on the first pass over a range. It takes at least this many slices,
// unless they would be smaller than a few waves.
constexpr std::uint64_t first_pass_slices = 128;
constexpr std::uint64_t first_pass_waves = 4;
// A longer batch loads and stores the state less often, so a range that can spare the items is cut up to this
// often.
constexpr std::uint64_t most_cuts_for_batch = 8;

// Slices are planned for this much of what is promised, since a device's speed varies from launch to launch.
constexpr double planning_margin = 0.95;
// With two queues, a slice is in flight with the one before it and then with the one after it. All three must
// fit under the ceiling.
constexpr double slices_under_ceiling = 3;
// Without a watchdog the ceiling only keeps checkpoints and stops prompt.
constexpr Seconds ceiling_without_watchdog = 1s;

// Where a stage gives no `local`, a GPU gets work-groups of a power of two between these sizes.
constexpr std::uint64_t smallest_gpu_group = 64;
constexpr std::uint64_t largest_gpu_group = 256;

// A launch that takes this multiple of both the target and its prediction marks its items as a slow range.
constexpr double surprise = 4;
// Slices are small on the first pass, so a costly range may take only this multiple of the target. It is
// marked anyway, if the launch had enough waves that a smaller one would be shorter.
constexpr double first_pass_surprise = 2;
constexpr std::uint64_t first_pass_surprise_waves = 2;
// A launch in a slow range was quick if it took under this share of the target, or under this multiple of a
// launch with no work in it. A pass with only quick launches multiplies the slow range's limit.
constexpr double quick_share = 0.5;
constexpr double quick_overheads = 3;
constexpr std::uint64_t slow_range_loosening = 2;
constexpr std::size_t most_slow_ranges = 16;

// Some drivers report no time at all for a short launch, and sizes are divided by times.
constexpr Seconds least_time = 1us;

double work_of(const Launch& launch) {
  return static_cast<double>(launch.items()) * static_cast<double>(launch.batch);
}

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(std::clamp(value, 0.0, 0x1p60)); }

// The next size, after `done` of it took `time`. A small sample says little, so it never lowers the size.
double resized(double size, double done, Seconds time, Seconds goal, double most_growth = growth) {
  const double fitting = done * std::min(most_growth, goal / time);
  return time * growth > goal ? fitting : std::max(size, fitting);
}

}  // namespace

Pacer::Pacer(Tuning tuning, const DeviceInfo& device)
    : tuning_(std::move(tuning)),
      compute_units_(device.compute_units),
      filling_items_(device.filling_items()),
      is_cpu_(device.is_cpu()),
      ceiling_(tuning_.watchdog ? *tuning_.watchdog * slice_ceiling_share * planning_margin
                                : std::max(tuning_.slice, ceiling_without_watchdog)),
      target_(tuning_.watchdog ? std::min(tuning_.slice, ceiling_ / slices_under_ceiling) : tuning_.slice),
      unmeasured_{{}, LaunchBound(tuning_.watchdog.value_or(0s))} {
  for (const auto& slow_range : tuning_.slow_ranges) watched_.push_back({slow_range});
}

Occupancy Pacer::occupancy(const Range& range) const {
  const auto layer = compute_units_ * (range.has_local ? range.group_items()
                                       : is_cpu_       ? 1
                                                       : smallest_gpu_group);
  return {layer, is_cpu_ ? 1 : std::max<std::uint64_t>(1, filling_items_ / layer),
          is_cpu_ || range.has_local ? 1 : largest_gpu_group / smallest_gpu_group};
}

double Pacer::share_of_device(const Range& range) const {
  const Occupancy sizes = occupancy(range);
  return static_cast<double>(range.items()) / static_cast<double>(sizes.layer * sizes.depth);
}

std::uint64_t Pacer::wave(const Range& range) const {
  const auto layer = occupancy(range).layer;
  return std::max<std::uint64_t>(1, filling_items_ / layer) * layer;
}

// Rounds down, so that every compute unit gets the same number of work-groups.
std::uint64_t Pacer::evenly_spread(std::uint64_t items, const Range& range) const {
  auto unit = wave(range);
  if (items < unit) {
    unit = occupancy(range).layer;
    if (items < unit) return items;
    unit *= std::min(std::bit_floor(items / unit), occupancy(range).grain);
  }
  return items / unit * unit;
}

std::uint64_t Pacer::paced_items(const Launch& rest) const {
  const Cursor& at = rest.at;
  const Range& range = rest.range;
  const Pace& pace = kind_of(rest.kind).pace;
  if (pace.explored && pace.budget >= static_cast<double>(range.items()) * static_cast<double>(rest.batch))
    return range.items();
  const auto [layer, depth, grain] = occupancy(range);
  const auto batch = static_cast<double>(rest.batch);

  // Until the device is full, more items may take no more time: go past the target, as far as the ceiling.
  auto items = std::max(whole(pace.budget / batch), std::min(whole(pace.safe / batch), layer * depth));
  // Less than a layer is rarely shorter, and parts work-groups that may be waiting for each other. Only a
  // failure window goes below it.
  items = std::max(items, layer);

  if (!pace.explored)
    items = std::min(items, std::max(range.items() / first_pass_slices, first_pass_waves * wave(range)));

  if (range.items() - at.item <= items + items / last_slice_parts) return range.items();
  return evenly_spread(items, range);
}

std::uint64_t Pacer::bounded_items(const Launch& rest) const {
  const Cursor& at = rest.at;
  const Range& range = rest.range;
  const auto paced = paced_items(rest);
  if (!tuning_.watchdog) return paced;
  const LaunchBound& bound = kind_of(rest.kind).bound;
  const Occupancy sizes = occupancy(range);
  const auto wanted = std::min(paced, range.items() - at.item);
  // A slice leaves room for its neighbours, unless it needs all of the ceiling to fill the device.
  const auto shared = bound.items_within(ceiling_ / slices_under_ceiling, rest.with_items(wanted), sizes);
  if (shared == wanted) return paced;
  const auto filling = std::min(wanted, sizes.layer * sizes.depth);
  const auto items = std::max(shared, bound.items_within(ceiling_, rest.with_items(filling), sizes));
  if (items == wanted) return paced;
  // A small last slice would not fill the device, so its items would seem costly, and hold back the next
  // pass.
  const auto half_of_rest = round_up(divide_up(range.items() - at.item, 2), sizes.layer);
  return evenly_spread(std::min(items, half_of_rest), range);
}

std::uint64_t Pacer::items(const Launch& rest) const {
  const Cursor& at = rest.at;
  const Range& range = rest.range;
  auto items = bounded_items(rest);
  if (tuning_.least_cuts > 1) items = std::min(items, divide_up(range.items(), tuning_.least_cuts));
  for (const auto& [slow_range, longest] : watched_) {
    if (slow_range.kind != rest.kind || at.item >= slow_range.end) continue;
    items = std::min(
        items, at.item < slow_range.begin ? slow_range.begin - at.item : slow_range.most_work / rest.batch);
  }
  if (const auto& failure_window = tuning_.failure_window) {
    if (is_careful(at)) return std::min(items, failure_window->most_work / rest.batch);
    if (at.launch == failure_window->from.launch && at.item < failure_window->from.item) {
      return std::min(items, failure_window->from.item - at.item);
    }
  }
  return items;
}

std::uint64_t Pacer::batch(const Launch& rest) const {
  const Range& range = rest.range;
  const auto items = std::max<std::uint64_t>(1, range.items());
  const auto cuts = std::clamp<std::uint64_t>(items / filling_items_, 1, most_cuts_for_batch);
  auto batch = range.items() == 0 ? most_box_items : whole(kind_of(rest.kind).pace.budget) * cuts / items;
  if (tuning_.watchdog && range.items() > 0)
    batch = std::min(batch, whole(kind_of(rest.kind).bound.batch_within(ceiling_, range, occupancy(range))));
  return batch;
}

Seconds Pacer::predict(const Launch& launch) const {
  const Pace& pace = kind_of(launch.kind).pace;
  return pace.budget == 0 ? target_ : pace.cost * work_of(launch);
}

Seconds Pacer::longest(const Launch& launch) const {
  return !tuning_.watchdog
             ? 0s
             : kind_of(launch.kind)
                   .bound.longest(launch, occupancy(launch.range), ceiling_ / slices_under_ceiling);
}

bool Pacer::is_careful(const Cursor& at) const {
  return tuning_.failure_window && !at.before(tuning_.failure_window->from) &&
         at.before(tuning_.failure_window->to);
}

bool Pacer::is_too_long(const Launch& part, Seconds time) const {
  if (!tuning_.watchdog || part.batch > 1) return false;
  if (part.items() <= occupancy(part.range).layer && time > ceiling_) return true;
  return !is_cpu_ && part.items() < wave(part.range) && part.range.items() >= wave(part.range) &&
         time > ceiling_ / slices_under_ceiling;
}

void Pacer::record_launch(const Launch& launch, const LaunchTimes& times) {
  if (launch.kind >= kinds_.size()) kinds_.resize(launch.kind + 1, unmeasured_);
  const Seconds time = std::max(times.own, least_time);
  shortest_ = std::min(shortest_, time);
  Seconds predicted = predict(launch);
  if (tuning_.watchdog) {
    LaunchBound& bound = kinds_[launch.kind].bound;
    predicted = std::max(predicted, bound.unchanged(launch, occupancy(launch.range)));
    // Slices that ran together share one span of time. At worst their costs rise evenly from 1 to n.
    // The last then has n parts of n (n + 1) / 2.
    const Seconds share = 2 * times.span / static_cast<double>(times.sharing + 1);
    bound.record(launch, occupancy(launch.range), std::max(time, share));
  }
  note_slow_ranges(launch, time, predicted);
  Pace& pace = kinds_[launch.kind].pace;
  const double work = work_of(launch);
  // What was learnt before a place of failure says nothing about what lies behind it.
  if (is_careful(launch.at)) pace = {};
  const double most_growth =
      launch.is_cut() && launch.batch == 1
          ? std::min(growth, std::max({target_ * efficient_share / time, slow_growth,
                                       rounding_slack + static_cast<double>(wave(launch.range)) / work}))
          : growth;
  const double budget = resized(pace.budget, work, time, target_, most_growth);
  pace = {budget, resized(pace.safe, work, time, ceiling_), std::min(time / work, target_ / budget),
          pace.explored || launch.end == launch.range.items()};
}

void Pacer::record_slice(std::uint64_t launches, Seconds time) {
  const auto next =
      resized(most_launches_, static_cast<double>(launches), std::max(time, least_time), target_);
  most_launches_ = std::max(1.0, next);
}

void Pacer::note_slow_ranges(const Launch& launch, Seconds time, Seconds predicted) {
  if (launch.batch > 1) return;
  const auto kind = launch.kind;
  const bool after_overrun = is_careful(launch.at) && tuning_.failure_window->overran;
  bool known = false;
  for (auto& [slow_range, longest] : watched_) {
    if (slow_range.kind != kind || launch.end <= slow_range.begin || launch.at.item > slow_range.end)
      continue;
    if (after_overrun && slow_range.most_work == tuning_.failure_window->most_work) {
      slow_range.end = std::max(slow_range.end, launch.end);
      known = true;
    }
    if (launch.at.item == slow_range.end) continue;
    longest = std::max(longest, time);
    if (launch.end < std::min(slow_range.end, launch.range.items()) || after_overrun) continue;
    // A pass that found nothing slow loosens the limit, until there is none.
    if (longest < std::max(target_ * quick_share, quick_overheads * shortest_))
      slow_range.most_work = slow_range.most_work > slow_range.end - slow_range.begin
                                 ? 0
                                 : slow_range_loosening * slow_range.most_work;
    longest = {};
  }
  std::erase_if(watched_, [](const Watched& entry) { return entry.slow_range.most_work == 0; });

  const bool met_first = !kind_of(kind).pace.explored && time > first_pass_surprise * target_ &&
                         launch.items() >= first_pass_surprise_waves * filling_items_;
  const auto layer = occupancy(launch.range).layer;
  const bool surprised =
      (met_first || time > surprise * std::max(target_, predicted)) && launch.items() > layer;
  if (!surprised && (known || !after_overrun)) return;
  if (watched_.size() == most_slow_ranges) watched_.erase(watched_.begin());
  const auto most_work = surprised ? std::max(layer, whole(work_of(launch) * (target_ / time)))
                                   : tuning_.failure_window->most_work;
  watched_.push_back({{kind, launch.at.item, launch.end, std::max<std::uint64_t>(1, most_work)}});
}

std::vector<SlowRange> Pacer::slow_ranges() const { return list_of(watched_, &Watched::slow_range); }

}  // namespace stint
