#pragma once

#include <map>
#include <optional>

#include "shared/journal/history.hpp"
#include "shared/journal/resume_table.hpp"
#include "shared/journal/stored/program_run.hpp"
#include "supervisor/folder/slot_files.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// What a program's folder holds of its contexts, as a resume finds it, and how far the program has got
// through that. Nothing that is stored changes until its context goes on.
class StoredRun {
 public:
  struct Context {
    journal::StoredContext listed;
    std::optional<Stored>
        checkpoint;                  // The context goes on from this, if it goes on and does not start over.
    journal::HistoryExtent history;  // This is the part of its history up to that checkpoint.
  };

  // Checks the checkpoints and histories, tells the user of any damage, and lists the contexts for the
  // program's clients.
  StoredRun(const RunLayout& run, const ProgramRun& program, Monitor& monitor);

  [[nodiscard]] const std::map<std::uint32_t, Context>& contexts() const { return contexts_; }

  // If the program differs from its history or cannot go on, this ends a sentence that starts with its name.
  [[nodiscard]] std::optional<std::string> obstacle() const { return table_.obstacle(); }
  [[nodiscard]] bool has_met_other_upload() const { return table_.notes().met_other_upload != 0; }
  // Returns whether the program has not got as far as some context's checkpoint. With `or_an_end`, the end of
  // a context counts too, as long as the program has used no device.
  [[nodiscard]] bool is_short_of_a_checkpoint(bool or_an_end) const;

 private:
  std::map<std::uint32_t, Context> contexts_;
  journal::ResumeTable table_;
};

}  // namespace stint
