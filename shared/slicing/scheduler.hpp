#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

namespace stint {

// Spreads commands over tracks, which are queues that each run in order. A command follows those that it
// names, and earlier ones that use its memory, unless both only read it. So the result is that of running all
// commands in turn. Pure: it only says where to put marks, and which to wait for.
class Scheduler {
 public:
  static constexpr unsigned main_track = 0;
  static constexpr unsigned tracks = 9;
  // Commands and barriers count from 1, over all tracks.
  using Place = std::uint64_t;

  struct Use {
    std::uint64_t memory = 0;
    bool writes = false;
  };
  struct Command {
    std::uint64_t number = 0;  // The caller's numbers rise, and may have gaps.
    std::uint64_t kind = 0;    // Commands of one kind tend to have the same role.
    // This command, and every later one, follows all commands up to this number.
    std::uint64_t all_until = 0;
    std::vector<std::uint64_t> after;
    std::vector<Use> uses;
    // A launch takes this part of the device's compute units. If it would not fit with the launches beside
    // it, it follows the oldest of them. It would gain nothing there, and would stretch their times.
    double share = 0;
    bool is_transfer = false;  // It only moves data between the host and the device.
  };
  // An event that completes when its track has ended this place.
  struct Mark {
    unsigned track = main_track;
    Place place = 0;
  };
  // The caller first adds the new marks to their tracks, and then has `track` wait.
  struct Step {
    unsigned track = main_track;
    std::vector<Mark> new_marks;
    std::vector<Mark> waits;
    bool is_beside_others = false;  // The command does not follow all earlier ones.
  };

  Step place(const Command& command);
  // Has the main track follow all commands so far. Later commands need not follow what it does next.
  Step gather();
  // The same, but all later commands follow what the main track does until the next call of place().
  Step barrier();
  // All commands up to this number have ended.
  void end(std::uint64_t number);

  // No mark up to this place is waited for again.
  [[nodiscard]] Place settled() const { return settled_; }
  // Returns how many tracks besides the main one have work that may not have ended.
  [[nodiscard]] unsigned busy_side_tracks() const;

 private:
  using Places = std::array<Place, tracks>;  // one on each track, or 0
  struct Entry {
    std::uint64_t number = 0;
    Mark at;
  };
  struct KeptMark {
    Place place = 0;
    std::uint64_t between = 0;  // the kinds of command before and after it, or 0 if it was made on demand
  };
  struct Track {
    Place last = 0;
    std::uint64_t last_kind = 0;
    Place last_launch = 0;
    double largest_share = 0;  // This covers all of its launches that are not settled.
    Places follows{};
    std::deque<KeptMark> marks;
  };
  struct Users {
    Places all{};
    Places writers{};
  };

  Places needs_of(const Command& command);
  void make_room(double share, Places& needs) const;
  [[nodiscard]] bool covers_all(const Places& needs) const;
  [[nodiscard]] unsigned track_beside_others(const Places& needs) const;
  [[nodiscard]] bool lacks_mark(unsigned track) const;
  void add_mark(unsigned track, std::uint64_t between, Step& step);
  void mark_if_useful(std::uint64_t next_kind, Step& step);
  void add_waits(const Places& needs, Step& step);
  Step wait_for_side_tracks();
  void settle(Place place);

  std::array<Track, tracks> tracks_;
  Place count_ = 0;
  Place settled_ = 0;   // What lies up to here has ended, or comes before the last barrier.
  Place gathered_ = 0;  // The main track's next command would wait for all up to here.
  bool is_at_barrier_ = false;
  std::deque<Entry> entries_;  // those that are not settled
  Places floor_{};             // Every command follows these.
  std::uint64_t floor_number_ = 0;
  std::unordered_map<std::uint64_t, Users> users_;  // The key is a memory.
  // For each pair of kinds, how often it has come since a mark between them was waited for.
  std::unordered_map<std::uint64_t, std::uint64_t> unawaited_;
};

}  // namespace stint
