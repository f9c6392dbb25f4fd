#pragma once

#include <deque>

#include "shared/journal/journal.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/captured_output.hpp"
#include "worker/exec/delivery/command_times.hpp"

namespace stint::exec {

using journal::CommandNumber;

// A read that was done again after a reset gave other bytes than the program got.
struct Difference {
  CommandNumber command = 0;
  std::string memory_name;  // KERNEL.ARGUMENT, or empty where no kernel has had it
};

// Holds replies back until the device is known to have lived, and gives each to the program once, however
// many workers do its command.
class ReplyQueue {
 public:
  ReplyQueue(const Path& context_folder, CommandNumber first, std::string printed);

  // Whether the program heard of this command's end from an earlier worker.
  [[nodiscard]] bool is_repeat(CommandNumber command) const { return command <= repeats_until_; }
  [[nodiscard]] CommandNumber delivered() const { return delivered_; }
  // Whether nothing more may be enqueued until all is complete and delivered. `next` is the next command.
  [[nodiscard]] bool must_finish_before(CommandNumber next) const;
  // Whether a command with a reply of this size can be performed now.
  [[nodiscard]] bool has_room(std::uint64_t bytes) const;
  journal::ReplyWriter& writer() { return writer_; }

  // Returns the place to download to, which lasts until the command is delivered. If `downloaded` is given,
  // the download goes there instead, and that place must last as long.
  std::span<std::byte> add_read(const journal::Record& record, std::uint64_t bytes,
                                const std::string& memory_name, std::span<const std::byte> downloaded);
  void add_answer(const journal::Record& record, std::string answer);
  void add_timing(CommandNumber command, CommandTimes times);
  void add_printing_launch(CommandNumber command) { last_printing_launch_ = command; }
  [[nodiscard]] bool awaits_printing() const { return last_printing_launch_ > delivered_; }
  // What the launch in progress has printed. The device must be idle.
  const std::string& printed_so_far();

  // `is_idle` says that nothing after `last` has been enqueued. It may put a part off until all is complete.
  // At a read that differs it stops and tells the program nothing. Another call goes on after that read.
  std::optional<Difference> deliver(CommandNumber last, bool is_idle);

 private:
  struct Held {
    CommandNumber command = 0;
    std::uint64_t end = 0;  // of the replies, with this one
    std::span<std::byte> place;
    // For a read:
    journal::Receipt* receipt = nullptr;
    std::span<const std::byte> downloaded;
    std::string memory_name;
    std::vector<std::byte> repeated;  // instead of a place among the replies
    std::optional<std::uint64_t> sum;
    // For a timing:
    CommandTimes times;
  };

  void sum_large_reads(CommandNumber last);
  bool complete(Held& held);
  bool add_parts(journal::ReplyKind kind, CommandNumber command, std::string& text);

  journal::ReplyWriter writer_;
  CapturedOutput output_;
  CommandNumber repeats_until_;
  CommandNumber delivered_;
  std::deque<Held> held_;
  std::uint64_t repeated_bytes_ = 0;
  Timeline timeline_;
  CommandNumber last_printing_launch_ = 0;
  bool is_overdue_ = false;  // a delivery had to be put off
  // These can be longer than the ring, and are sent as room appears.
  std::string printed_;
  std::string answer_;
  CommandNumber answered_command_ = 0;
};

}  // namespace stint::exec
