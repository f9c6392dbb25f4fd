#include "worker/queue/slice_meter.hpp"

#include <algorithm>

namespace stint {

Seconds SliceMeter::record(const QueuedSlice& slice) {
  if (slice.began) return record_by_host(slice);
  if (slice.timed.empty()) return slice.extent.launches == 0 ? 0s : record_untimed(slice);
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
    busy_until_ = profile(slice.end).end;
    const Seconds untimed = std::max<Seconds>(busy_until_ - first_start - slice.stall() - total, 0s);
    kernels_.share_time(slice.untimed, untimed);
    total += untimed;
  }
  pacer_.record_slice(slice.extent.launches, total);
  return count(total, std::max(longest, total - slice.allowance));
}

// A slice begins untimed only on an idle device. Its first timed launch has then waited for nothing but the
// others.
Seconds SliceMeter::start_of(const QueuedSlice& slice) const {
  const cl::Event& first = slice.timed.front().events.front();
  const auto [start, end] = profile(first);
  return std::max(slice.begins_untimed ? std::min(start, end - time_since_queued(first)) : start,
                  busy_until_);
}

// Such a slice was enqueued on an idle device, so its last command has waited for nothing but its launches.
Seconds SliceMeter::record_untimed(const QueuedSlice& slice) {
  if (!slice.compiling.empty()) return {};
  // A program may be waiting, and the driver takes microseconds to answer. So the host times a brief slice.
  constexpr Seconds brief_slice = 200us;
  const Seconds on_host = since(slice.last_launch);
  const Seconds total = on_host <= brief_slice ? on_host : time_since_queued(slice.end);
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
