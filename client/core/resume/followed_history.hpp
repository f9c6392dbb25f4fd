#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "shared/journal/history.hpp"
#include "shared/journal/replies.hpp"
#include "shared/journal/resume_table.hpp"

namespace stint::client {

// A place in the history of one stored context, as far as a new context has had the same commands.
//
// Some commands may differ without harm, and are not compared: a garbage collector releases objects when it
// likes, a program polls with as many markers as it has time for, and one that finds a binary in its cache
// does not ask for it again.
class FollowedHistory {
 public:
  // An object has 1 here if only the history has released it so far, and -1 if only the program has. The
  // newest comes first, since a sub-buffer must be released before its parent.
  using Releases = std::map<journal::ObjectId, int, std::greater<>>;

  FollowedHistory(const Path& context_folder, journal::ResumeTable::Row& row);

  [[nodiscard]] journal::ResumeTable::Row& row() const { return *row_; }
  [[nodiscard]] journal::CommandNumber next_number() const { return reader_.next_number(); }
  // Returns whether the checkpoint, or the context's end, comes before the next command is done.
  [[nodiscard]] bool is_at_end() const { return next_number() >= row_->stored.next; }

  // Moves past what need not be compared, if the program's next command has this type.
  void skip_to(std::uint16_t type);
  // Returns the entry that the program's next command must match. At the end, only a launch that was begun
  // has one.
  const journal::HistoryEntry* expected();
  // Moves past that entry, which has matched.
  void advance();

  // Makes the stored context this one's own, unless another has done so.
  bool try_take();
  // The context has turned out to be another one, or to differ.
  void give_back();
  [[nodiscard]] bool is_own() const { return is_own_; }
  [[nodiscard]] bool belongs_to_another() const { return !is_own_ && row_->taken != 0; }

  // The program has released this object.
  void note_release(journal::ObjectId object) { count_release(object, -1); }
  [[nodiscard]] const Releases& releases() const { return releases_; }

  // Kernels have printed this much up to here.
  [[nodiscard]] std::uint64_t printed_bytes() const { return printed_bytes_; }
  // Forgets the first `shown` bytes of that, and returns the rest.
  std::string_view printed_after(std::uint64_t shown);

  // Once the program has passed the checkpoint, the replay's kept commands from this one on come after it.
  std::size_t first_kept = 0;
  // These are the times of the markers that follow the last command which has matched.
  std::deque<journal::Timing> marker_times;

 private:
  void count_release(journal::ObjectId object, int change);
  const journal::HistoryEntry& entry();
  void pass_entry();

  journal::ResumeTable::Row* row_;
  journal::HistoryReader reader_;
  Releases releases_;
  std::string printed_;
  std::uint64_t printed_bytes_ = 0;
  bool is_own_ = false;
};

}  // namespace stint::client
