#include "worker/queue/slice_meter.hpp"

#include <algorithm>

namespace stint {

Seconds SliceMeter::record(const QueuedSlice& slice, bool is_newest) {
  if (slice.began) return record_by_host(slice);
  if (slice.timed.empty()) return slice.extent.launches == 0 ? 0s : record_untimed(slice, is_newest);
  Seconds total{};
  Seconds longest{};
  const Seconds first_start = start_of(slice);
  for (const auto& [launch, kernel, is_beside_others, events] : slice.timed) {
    Seconds time{};
    Seconds span{};
    Seconds longest_piece{};
    for (const auto& event : events) {
      event_status(event);
      const auto [start, end] = profile(event);
      time += std::max<Seconds>(end - std::max(start, busy_until_), 0s);
      span += end - start;
      longest_piece = std::max(longest_piece, end - start);
      busy_until_ = std::max(busy_until_, end);
    }
    // Beside another launch it may add no time, but it would take all of its span alone too.
    const Seconds own = is_beside_others ? span : time;
    pacer_.record_launch(launch, {own, span, slice.sharing});
    kernels_.add_time(kernel, launch.at, own, longest_piece);
    longest = std::max(longest, longest_piece);
    total += time;
  }
  // Most short launches are not timed one by one. A lazy compile between them is no part of their time.
  if (slice.timed.size() < slice.extent.launches && slice.compiling.empty()) {
    busy_until_ = profile(slice.end.get()).end;
    const Seconds untimed = std::max<Seconds>(busy_until_ - first_start - slice.stall() - total, 0s);
    kernels_.share_time(slice.untimed, untimed);
    total += untimed;
  }
  pacer_.record_slice(slice.extent.launches, total);
  return count(total, std::max(longest, total - slice.allowance));
}

// Launches that come before the first timed one began where the last slice ended. On an idle device, they are
// what that one has waited for.
Seconds SliceMeter::start_of(const QueuedSlice& slice) const {
  if (slice.begins_untimed && slice.follows_launches) return busy_until_;
  const cl::Event& first = slice.timed.front().events.front();
  const auto [start, end] = profile(first);
  return std::max(slice.begins_untimed ? std::min(start, end - time_since_queued(first)) : start,
                  busy_until_);
}

// Such a slice began where the one before it ended. Or it was enqueued on an idle device, and its last
// command has waited for nothing but its launches.
Seconds SliceMeter::record_untimed(const QueuedSlice& slice, bool is_newest) {
  // A program may be waiting, and the driver takes microseconds to answer. So the host times a brief slice.
  constexpr Seconds brief_slice = 200us;
  Seconds total = since(slice.closed);
  if (!is_newest || slice.follows_launches || total > brief_slice) {
    const cl::Event& end = slice.end.get();
    const Seconds before = std::exchange(busy_until_, std::max(busy_until_, profile(end).end));
    total = slice.follows_launches ? std::max<Seconds>(busy_until_ - before - slice.stall(), 0s)
                                   : time_since_queued(end);
  }
  if (!slice.compiling.empty()) return {};
  kernels_.share_time(slice.untimed, total - slice.allowance);
  return count(total, total - slice.allowance);
}

// Such a slice has run alone, and was waited for at once. Its time may include a compile, which only makes
// the next slice smaller.
Seconds SliceMeter::record_by_host(const QueuedSlice& slice) {
  const Seconds total = since(*slice.began);
  const Seconds each = total / static_cast<double>(std::max<std::uint64_t>(1, slice.extent.launches));
  for (const auto& timed : slice.timed) {
    pacer_.record_launch(timed.launch, {each, each});
    kernels_.add_time(timed.kernel, timed.launch.at, each, slice.compiling.empty() ? each : 0s);
  }
  kernels_.share_time(slice.untimed, total - each * static_cast<double>(slice.timed.size()));
  pacer_.record_slice(slice.extent.launches, total);
  return count(total, slice.compiling.empty() ? total - slice.allowance : 0s);
}

Seconds SliceMeter::count(Seconds total, Seconds longest) {
  ++counters_.slices;
  counters_.kernel_s += total.count();
  counters_.longest_slice_ms = std::max(counters_.longest_slice_ms, 1e3 * longest.count());
  return longest;
}

}  // namespace stint
