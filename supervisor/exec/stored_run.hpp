#pragma once

#include <map>
#include <optional>
#include <set>

#include "shared/journal/history.hpp"
#include "shared/journal/resume_table.hpp"
#include "supervisor/exec/folder/saved_files.hpp"
#include "supervisor/exec/histories.hpp"
#include "supervisor/exec/run_program.hpp"
#include "supervisor/folder/slot_files.hpp"

namespace stint {

// What a program's folder holds of its contexts, as a resume finds it, and how far the program has got
// through that. No history or newest checkpoint changes until its context goes on. Any thread may call
// contexts(), and one alone the rest.
class StoredRun {
 public:
  struct Context {
    journal::StoredContext listed;
    std::optional<Stored>
        checkpoint;                  // The context goes on from this, if it goes on and does not start over.
    journal::HistoryExtent history;  // This is the part of its history up to that checkpoint.

    [[nodiscard]] Position position() const;
  };

  // Checks the checkpoints and histories, tells the user of any damage, lists the contexts for the program's
  // clients, and copies the program's files aside. The references must outlive this. Without
  // `uses_histories`, all stored contexts become an earlier run, and none is listed.
  StoredRun(const RunLayout& run, const ExecRequest& request, Histories& histories, Monitor& monitor,
            bool uses_histories = true);

  [[nodiscard]] const std::map<std::uint32_t, Context>& contexts() const { return contexts_; }
  [[nodiscard]] bool is_of_earlier_run(std::uint32_t context) const { return earlier_.contains(context); }

  // Call this many times a second while the program runs. It tells the user when the program differs, and
  // drops the copies of its files once it has caught up. What a program does on its way out, after a signal,
  // is no difference.
  void attend(bool is_on_its_way_out);
  // Call this once the program and its workers have ended. Only the first call counts.
  void conclude();

  // If the program cannot go on, this ends a sentence that starts with its name.
  [[nodiscard]] std::optional<std::string> obstacle() const { return table_.notes().obstacle.read(); }
  [[nodiscard]] bool has_failed_to_redo() const { return table_.notes().has_failed_to_redo != 0; }
  // For a program that has ended, this returns whether it has neither differed nor got as far as some
  // context's checkpoint. With `or_an_end`, the end of a context counts too, as long as it has used no
  // device.
  [[nodiscard]] bool is_short_of_a_checkpoint(bool or_an_end);

 private:
  using Row = journal::ResumeTable::Row;

  void follow_program(bool has_ended);
  [[nodiscard]] std::optional<std::string> find_difference(bool has_ended);
  void set_unreached_aside();
  void set_earlier(std::uint32_t context, bool is_earlier);
  void restore_stored_run();
  void tend_kept_commands();
  void tell_of_other_bytes();

  const RunLayout& run_;
  const ProgramRun& program_;
  Histories& histories_;
  Monitor& monitor_;
  bool was_short_;  // The program had got further than its history goes, and so may its files have.
  std::map<std::uint32_t, Context> contexts_;
  journal::ResumeTable table_;
  SavedFiles saved_;

  std::set<std::uint32_t> earlier_;
  std::map<std::uint32_t, Clock::time_point> left_since_;  // A new context left these histories then.
  Clock::time_point tended_;
  bool is_on_its_way_out_ = false;
  bool has_differed_ = false;
  bool is_concluded_ = false;
  bool told_of_padding_ = false;
  bool told_of_read_ = false;
};

}  // namespace stint
