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
  bool is_earlier = false;  // It belongs to an earlier run, from which the program has differed.
};

// A message in a mapped file. It has its room from the start, since it may be about a full disk.
class SharedText {
 public:
  // While another thread or process is using the text, these do nothing and return nothing.
  void write(std::string_view text);
  std::optional<std::string> read();

 private:
  std::atomic<std::uint32_t> is_in_use_;
  std::atomic<std::uint32_t> bytes_;
  std::array<char, 1000> letters_;
};

class ResumeTable {
 public:
  struct Row {
    StoredContext stored;
    std::atomic<CommandNumber> matched;      // Some new context has had the same commands up to this one.
    std::atomic<std::uint32_t> taken;        // One new context has made this one its own.
    std::atomic<std::uint32_t> caught_up;    // Some new context has had all of the commands before `next`.
    std::atomic<std::uint32_t> has_gone_on;  // That context has gone on from the checkpoint.
    // A new context has left this history at this command. Unless it had made the history its own, it may
    // just be another context, while the owner is still on its way.
    std::atomic<CommandNumber> left_at;
    std::atomic<std::uint32_t> was_left_by_owner;
    SharedText difference;  // This follows the words "differs from its history".
  };
  struct Notes {
    std::uint32_t ignores_padding;
    std::uint32_t is_inexact;
    std::atomic<std::uint64_t> most_kept_bytes;  // A context keeps this much of its commands on the disk.
    std::atomic<std::uint32_t> met_other_padding;
    std::atomic<std::uint32_t> met_other_read;
    std::atomic<std::uint32_t> has_gone_on;  // Some context has left its history, and uses the device.
    // A client says here why its program cannot go on, and then waits to be ended. The text follows the
    // program's name in a sentence.
    SharedText obstacle;
    std::atomic<std::uint32_t>
        has_failed_to_redo;  // A start without any history would get round the obstacle.
  };

  // For the supervisor: makes the file.
  ResumeTable(const Path& meeting_folder, std::span<const StoredContext> contexts);
  // For clients, where the run is a resumed one.
  explicit ResumeTable(const Path& meeting_folder);
  static bool exists_in(const Path& meeting_folder);

  [[nodiscard]] Notes& notes() const;
  [[nodiscard]] std::span<Row> rows() const;

 private:
  SharedFile file_;
};

// The files in which a process keeps its commands lie in the meeting place, and their names begin with this
// and the process's id.
constexpr std::string_view kept_commands_prefix = "commands-";

}  // namespace stint::journal
