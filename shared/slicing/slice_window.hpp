#pragma once

#include <deque>

#include "shared/slicing/pacer.hpp"

namespace stint {

// What is expected of a slice before it runs.
struct Forecast {
  Seconds likely{};
  Seconds longest{};            // Pacer::longest of its first launch
  std::uint64_t most_work = 0;  // in one launch
};

// Decides how many slices are in flight, and on how many queues. Slices that are in flight together stretch
// each other, so their longest times must fit under the pacer's ceiling as a sum. Pure.
class SliceWindow {
 public:
  // Two queues hide the tail of an even kernel. Uneven items leave long, thin tails, which take more to fill.
  static constexpr unsigned usual_queues = 2;
  static constexpr unsigned most_queues = 4;

  // The pacer must outlive the window.
  explicit SliceWindow(const Pacer& pacer) : pacer_(pacer) {}

  // Call this once before planning each slice. It gives how many of the newest slices may still be in flight
  // by then. `overlapping` says that the last slice was part of a launch which takes turns on several queues.
  // `side_tracks` is the number of further queues on which independent commands are under way.
  std::size_t prepare(bool overlapping, unsigned side_tracks = 0);
  [[nodiscard]] unsigned queues() const { return queues_; }
  // How many of the newest slices may still be in flight when this one is enqueued. A slice that has to wait
  // must be planned again afterwards, from the newer times.
  [[nodiscard]] std::size_t room_beside(const Forecast& slice) const;

  [[nodiscard]] std::size_t size() const { return in_flight_.size(); }
  void add(const Forecast& slice);
  void remove_oldest() { in_flight_.pop_front(); }

 private:
  struct Entry {
    Forecast forecast;
    Seconds stretched{};  // its longest time, with that of every slice that has been in flight beside it
  };

  [[nodiscard]] std::size_t room_for_side_tracks(unsigned side_tracks) const;

  const Pacer& pacer_;
  std::deque<Entry> in_flight_;
  unsigned queues_ = usual_queues;
  int thin_for_ = 0;  // slices
};

}  // namespace stint
