#pragma once

#include <functional>
#include <list>

#include "client/core/difference.hpp"
#include "client/core/followed_history.hpp"

namespace stint::client {

// Answers a context of a resumed program from the histories, until it reaches a checkpoint.
//
// Threads and processes may make their contexts in any order, so a context is known only by its commands. It
// follows every history that has had the same ones so far. Until the program is given any data, its commands
// are also kept, since it may turn out to be a context whose checkpoint was passed, or one with no history.
// One thread uses it at a time.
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
    std::vector<Command> commands;  // These come before the one that the history could not answer.
    FollowedHistory::Releases releases;
  };
  // The program is not the one that made the history.
  struct Difference {
    std::string text;
  };
  // This takes a command's replies, and the driver's verdict on it.
  using Give = std::function<void(const journal::HistoryEntry&)>;

  // `devices` is ContextRequest::identity.
  Replay(const Path& meeting_folder, std::uint64_t devices);

  // Returns nothing if the command is answered, and otherwise ends the replay. It throws a Difference, or an
  // Error if a history is damaged.
  std::optional<Handover> answer(const Command& command, const Give& give);
  // The program has released the context.
  void close();

 private:
  struct Mismatch {
    journal::ResumeTable::Row* row = nullptr;
    journal::CommandNumber command = 1;
    std::optional<journal::CommandSum> expected;
    bool is_excused = false;  // With --inexact, this difference is no reason to refuse.
  };

  void keep(const Command& command);
  void compare(const journal::CommandSum& sum);
  [[nodiscard]] bool must_choose();
  std::optional<Handover> choose();
  void give_next(const Command& command, const Give& give);
  std::optional<Handover> go_on_from_passed();
  std::optional<Handover> start_over();
  [[nodiscard]] std::string difference_text(const journal::CommandSum& sum, const Command& command) const;

  journal::ResumeTable table_;
  std::uint64_t devices_;
  bool may_be_new_;  // The program had gone on from a checkpoint when it made this context.
  journal::CommandSummer summer_;
  DifferenceWording wording_;

  // These two are in the order of the contexts' numbers, and of their checkpoints.
  std::list<FollowedHistory> followed_;
  std::list<FollowedHistory> passed_;
  std::vector<Mismatch> mismatches_;  // These are the histories that were the last to be given up.

  bool has_kept_all_ = true;
  std::vector<Command> kept_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace stint::client
