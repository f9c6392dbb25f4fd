#pragma once

#include <functional>
#include <list>
#include <memory>

#include "client/core/resume/difference.hpp"
#include "client/core/resume/followed_history.hpp"
#include "client/core/resume/kept_commands.hpp"

namespace stint::client {

// Answers a context of a resumed program from the histories, until it reaches a checkpoint or differs.
//
// Threads and processes may make their contexts in any order, so a context is known only by its commands. It
// follows every history that has had the same commands and the same data so far. It keeps those commands, so
// a wrong guess costs only the time to do them on the device. One thread uses it at a time.
class Replay {
 public:
  struct Command {
    std::uint16_t type = 0;
    journal::Wishes wishes;
    std::string body;
  };
  // Says how the context goes on with a worker.
  struct Handover {
    std::optional<std::uint32_t> context;  // A context that the run has not had before has no number yet.
    journal::CommandNumber first = 1;
    // The worker must first do the kept commands from `first_kept` on. Their kernels have printed
    // `printed_bytes` already.
    std::unique_ptr<KeptCommands> kept;
    std::uint64_t first_kept = 0;
    std::uint64_t printed_bytes = 0;
    // This is set if the context goes on from a checkpoint. It then replaces the kept releases.
    std::optional<FollowedHistory::Releases> releases;
    std::string cause;  // This says why there is work to do again, and follows the program's name.
  };
  // The program cannot go on. The text follows its name.
  struct Obstacle {
    std::string text;
  };
  // This takes a command's replies, and the driver's verdict on it.
  using Give = std::function<void(const journal::HistoryEntry&)>;

  // `devices` is ContextRequest::identity.
  Replay(const Path& meeting_folder, std::uint64_t devices);

  // Returns nothing if the command is answered, and otherwise ends the replay. It throws an Obstacle, or an
  // Error if a history is damaged. It takes no markers.
  std::optional<Handover> answer(const Command& command, const Give& give);
  // Returns the stored time of the program's next timed marker, if the history has as many here.
  std::optional<journal::Timing> next_marker_time();
  // The program has released the context.
  void close();

 private:
  struct Mismatch {
    journal::ResumeTable::Row* row = nullptr;
    journal::CommandNumber command = 1;
    std::optional<journal::CommandSum> expected;
    bool was_own = false;
  };

  void compare(const journal::CommandSum& sum);
  [[nodiscard]] bool must_choose();
  std::optional<Handover> choose();
  void give_next(const Command& command, const Give& give);
  void show_printed(FollowedHistory& history);
  Handover leave_histories(const journal::CommandSum& sum, const Command& command);
  std::optional<Handover> go_on_from_passed();
  Handover start_over();
  [[nodiscard]] std::string difference_text(const Mismatch& mismatch, const journal::CommandSum& sum,
                                            const Command& command) const;

  journal::ResumeTable table_;
  std::uint64_t devices_;
  bool may_be_new_;  // The program had begun to use a device when it made this context.
  journal::CommandSummer summer_;
  DifferenceWording wording_;

  // These two are in the order of the table's rows, and of their checkpoints.
  std::list<FollowedHistory> followed_;
  std::list<FollowedHistory> passed_;
  std::vector<Mismatch> mismatches_;  // These are the histories that were the last to be given up.

  std::unique_ptr<KeptCommands> kept_;
  std::uint64_t staged_parts_ = 0;  // The last kept commands are this many parts of the next build.
  std::uint64_t printed_bytes_ = 0;
};

}  // namespace stint::client
