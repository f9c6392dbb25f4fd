#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/format/user_state.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// Holds a supervisor's place in the user's queue for devices. Every supervisor takes one as it starts, so
// that those with --queue can wait for it. The place is a ticket in the user's state folder, and counts only
// while its process holds a lock, so one that was killed holds nobody up. A process may have only one place.
class QueuePlace {
 public:
  // A run that does not `wait` has its turn at once, and goes on even if the ticket cannot be written.
  QueuePlace(const RunLayout& run, bool wait);
  ~QueuePlace();
  QueuePlace(const QueuePlace&) = delete;
  QueuePlace& operator=(const QueuePlace&) = delete;

  // Names the devices that the run needs, and returns whether it has its turn. No devices means all of them.
  bool ask_for(const std::vector<DeviceKey>& devices);
  // Takes the turn, unless a run has one of those devices, or came earlier and waits for one. It then returns
  // that run's folder.
  std::optional<std::string> try_to_take_turn();
  [[nodiscard]] bool is_inside_program() const { return !ticket_.inside.empty(); }

 private:
  void take_ticket();
  void write_ticket();

  Ticket ticket_;
  Path file_;
  FileLock lock_;
};

}  // namespace stint
