#pragma once

#include <deque>
#include <functional>

#include "worker/engine/engine.hpp"
#include "worker/exec/command_runner.hpp"
#include "worker/exec/memory/race_results.hpp"
#include "worker/queue/launch_feed.hpp"

namespace stint::exec {

// Tells the program of a command's end once the device is known to have lived through it. Commands pass these
// stages in their order, and each stage is known by the last command that has reached it:
//
//   performed  It is wholly enqueued.                  (CommandRunner)
//   covered    A proof has been asked for behind it.
//   proven     That proof has come, and was right.
//   delivered  The program has been told.              (CommandRunner)
class Delivery {
 public:
  // A program that waits for a short slice is answered without a sleep, as its own driver would answer it.
  static constexpr Seconds longest_spin = 4ms;

  // The first four must outlive this. `on_difference` hears of each read that gave other bytes when it was
  // done again, and may throw.
  Delivery(Engine& engine, CommandRunner& runner, RaceResults& races, const LaunchFeed& feed, bool is_cpu,
           std::function<void(const Difference&)> on_difference);

  [[nodiscard]] CommandNumber covered() const { return covered_; }
  [[nodiscard]] CommandNumber proven() const { return proven_; }
  // Call this when a slice has been ended with this proof.
  void cover_performed(IntegrityCheck::Proof proof);

  // Tells of the slices that the queue has seen end.
  void tell();
  // This first asks the driver, but not often while the feed is at work, since the two would take turns at
  // the driver's lock. It never waits.
  void look_and_tell();
  // These wait for slices, and tell of each as it ends. The command must be covered.
  void await_oldest(Seconds spin = SliceQueue::usual_spin);
  void await(CommandNumber command);
  void await_all();
  // Waits only briefly, and without sleeping. Returns whether the program has been told of the command.
  bool try_soon(CommandNumber command);

 private:
  struct Unproven {
    std::uint64_t slices = 0;  // The proof can be read once this many have ended.
    CommandNumber last = 0;
    IntegrityCheck::Proof proof;
  };

  void tell_of_proven();

  Engine& engine_;
  CommandRunner& runner_;
  RaceResults& races_;
  const LaunchFeed& feed_;
  Clock::time_point looked_;
  Seconds spin_;
  std::function<void(const Difference&)> on_difference_;
  std::deque<Unproven> unproven_;
  CommandNumber covered_;
  CommandNumber proven_;
};

}  // namespace stint::exec
