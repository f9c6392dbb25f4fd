#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "shared/journal/commands.hpp"
#include "shared/platform/shared_file.hpp"

// The supervisor of a resumed run lists the stored contexts in a mapped file of the meeting place. The
// program's new contexts, in whichever process and order they are made, agree there which is which.
namespace stint::journal {

struct StoredContext {
  enum class State : std::uint32_t {
    between_commands,  // It goes on from a checkpoint before command `next`.
    within_launch,     // It goes on from a checkpoint within command `next`.
    ended,             // The program had finished with it, before command `next`.
    lost,              // Nothing of it can be used, so it starts over.
  };
  std::uint32_t context = 0;
  State state = State::lost;
  std::uint64_t devices = 0;  // This is ContextRequest::identity.
  CommandNumber next = 1;
};

class ResumeTable {
 public:
  struct Row {
    StoredContext stored;
    std::atomic<CommandNumber> matched;      // Some new context has had the same commands up to this one.
    std::atomic<std::uint32_t> taken;        // One new context has made this one its own.
    std::atomic<std::uint32_t> caught_up;    // Some new context has had all of the commands before `next`.
    std::atomic<std::uint32_t> has_gone_on;  // That context has gone on from the checkpoint.
    std::atomic<std::uint32_t> is_given_up;  // With --inexact, a context that is like it has started anew.
  };
  struct Notes {
    std::uint32_t allows_other_uploads;  // This is --inexact.
    std::atomic<std::uint32_t> met_other_upload;
    std::atomic<std::uint32_t> has_gone_on;  // Some context has left its history, and uses the device.
  };

  // For the supervisor: makes the file.
  ResumeTable(const Path& meeting_folder, std::span<const StoredContext> contexts, bool inexact);
  // For clients, where the run is a resumed one.
  explicit ResumeTable(const Path& meeting_folder);
  static bool exists_in(const Path& meeting_folder);

  [[nodiscard]] Notes& notes() const;
  [[nodiscard]] std::span<Row> rows() const;

  // A client says here why its program cannot go on, and then waits to be ended. The text follows the
  // program's name in a sentence.
  void report_obstacle(const std::string& text) const;
  [[nodiscard]] std::optional<std::string> obstacle() const;

 private:
  SharedFile file_;
};

}  // namespace stint::journal
