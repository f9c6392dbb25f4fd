#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "shared/journal/replies.hpp"
#include "worker/engine/engine.hpp"
#include "worker/exec/object_table.hpp"

namespace stint::exec {

// Shows a program that polls shared memory how far a long launch has got. The reads that follow the launch
// are done early, at a checkpoint within it. Their data goes out only once that checkpoint is committed, so
// no failure can take back what the program has seen.
class Previews {
 public:
  explicit Previews(Path journal_file) : journal_file_(std::move(journal_file)) {}

  // Returns whether this launch, which is in progress, is worth a checkpoint now.
  [[nodiscard]] bool are_due(CommandNumber launch, ObjectTable& objects);
  // Call it for a checkpoint within the launch, with the device idle and before the integrity check.
  void download(CommandNumber launch, ObjectTable& objects, SliceQueue& queue, Transfer& down);
  // Call it when that checkpoint is committed. `launch` is the one in progress now, or 0.
  void publish(CommandNumber launch, journal::ReplyWriter& writer);

 private:
  struct Preview {
    CommandNumber command = 0;
    journal::Read read;
    std::vector<std::byte> data;
  };

  std::vector<Preview> wanted_after(CommandNumber launch, ObjectTable& objects) const;

  Path journal_file_;
  CommandNumber launch_ = 0;
  Clock::time_point looked_;  // It was then that the launch was first met, or last looked at.
  bool is_due_ = false;
  std::vector<Preview> downloaded_;
};

}  // namespace stint::exec
