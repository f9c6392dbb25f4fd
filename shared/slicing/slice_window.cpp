#include "shared/slicing/slice_window.hpp"

#include <algorithm>

namespace stint {
namespace {

// More queues cost a little. They pay only where a slice of about full length is thin: just a few waves of
// long items.
constexpr double full_length_share = 0.5;  // of the target
constexpr std::uint64_t thin_waves = 16;
// A slice of fewer waves than this may have been cut short by its bound, so there the bound counts as its
// length.
constexpr std::uint64_t bounded_thin_waves = 4;
// Uneven items make thin slices and others by turns, so the choice lasts for this many.
constexpr int thin_memory = 8;

}  // namespace

std::size_t SliceWindow::prepare(bool overlapping, unsigned side_tracks) {
  const Forecast last = in_flight_.empty() ? Forecast{} : in_flight_.back().forecast;
  const bool is_full_length = last.likely > pacer_.target() * full_length_share ||
                              (last.longest > pacer_.target() * full_length_share &&
                               last.most_work < bounded_thin_waves * pacer_.filling_items());
  const bool thin = overlapping && is_full_length && last.most_work < thin_waves * pacer_.filling_items();
  thin_for_ = thin ? thin_memory : std::max(0, thin_for_ - 1);
  queues_ = thin_for_ > 0 && overlapping ? most_queues : usual_queues;
  // The next slice will be much like the last. If it will have to wait, it is better planned after the wait,
  // from newer times.
  return std::min(std::max<std::size_t>(queues_ - 1, room_for_side_tracks(side_tracks)), room_beside(last));
}

// Each track may need a slice of its own. But they may also run one after the other, and all of them, with
// one more like the newest, must then end under the ceiling.
std::size_t SliceWindow::room_for_side_tracks(unsigned side_tracks) const {
  if (side_tracks == 0 || in_flight_.empty()) return 0;
  std::size_t room = 0;
  Seconds all = std::max(pacer_.target(), in_flight_.back().forecast.likely);
  for (auto slice = in_flight_.rbegin(); slice != in_flight_.rend() && room <= side_tracks; ++slice, ++room) {
    all += slice->forecast.likely;
    if (all > pacer_.ceiling()) break;
  }
  return room;
}

std::size_t SliceWindow::room_beside(const Forecast& slice) const {
  if (slice.longest == 0s) return in_flight_.size();
  std::size_t room = 0;
  Seconds stretched = slice.longest;
  for (auto other = in_flight_.rbegin(); other != in_flight_.rend(); ++other, ++room) {
    stretched += other->forecast.longest;
    if (std::max(stretched, other->stretched + slice.longest) > pacer_.ceiling()) break;
  }
  return room;
}

void SliceWindow::add(const Forecast& slice) {
  Seconds stretched = slice.longest;
  for (Entry& other : in_flight_) {
    stretched += other.forecast.longest;
    other.stretched += slice.longest;
  }
  in_flight_.push_back({slice, stretched});
}

}  // namespace stint
