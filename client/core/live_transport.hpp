#pragma once

#include <deque>

#include "client/core/transport.hpp"
#include "shared/base/mutex.hpp"
#include "shared/journal/journal.hpp"

namespace stint::client {

// A context's journal and replies. There is no thread for the replies: whoever waits for anything takes them
// all.
class LiveTransport final : public Transport {
 public:
  // Makes both files, for commands from `first` on. The program has heard of those up to `done`.
  LiveTransport(SupervisorLink& supervisor, const Path& folder, CommandNumber first, CommandNumber done);
  // Waits for the reads that are under way.
  ~LiveTransport() override;

  std::optional<CommandNumber> send(const Outgoing& command, Expectation& expectation) override;
  // These are the two halves of send(). The first waits only for room in the journal.
  CommandNumber append(const Outgoing& command, Expectation&& expectation);
  void await_verdict(CommandNumber command);
  // Waits until the worker has done this command, even if the program has heard of it before.
  void await_worker(CommandNumber command);
  // The program has had this much of what the kernels will print.
  void leave_out_printed(std::uint64_t bytes);

  [[nodiscard]] CommandNumber last_sent() const override { return journal_.last(); }
  CommandNumber receive() override;
  [[nodiscard]] bool has_failed() const override { return supervisor_.is_lost || replies_.has_failed(); }
  journal::Bell& bell() override { return replies_.bell(); }
  void hurry(CommandNumber command) override { journal_.want(command); }
  CommandNumber last_read_into(const HostRegion& region) override;
  [[nodiscard]] bool needs_receiving(CommandNumber awaited) const override {
    return finished_ < awaited || expected_bytes_ > journal::most_unasked_reply_bytes;
  }

 private:
  static constexpr std::uint64_t reply_overhead = 64;  // bytes of the ring, for headers and a timing
  struct Expected {
    CommandNumber command = 0;
    Expectation expectation;
    journal::Timing timing;
  };
  struct Printed {
    CommandNumber command = 0;
    std::string text;
  };

  void take(const journal::Reply& reply) STINT_REQUIRES(mutex_);
  void finish_up_to(CommandNumber last) STINT_REQUIRES(mutex_);

  journal::JournalWriter journal_;
  journal::ReplyReader replies_;
  std::atomic<std::uint64_t> expected_bytes_ = 0;

  Mutex mutex_;  // It is taken after the connection's turn.
  std::deque<Expected> expected_ STINT_GUARDED_BY(mutex_);
  std::deque<Printed> printed_ STINT_GUARDED_BY(mutex_);
  std::uint64_t printed_before_ STINT_GUARDED_BY(mutex_) = 0;
  std::uintptr_t reads_begin_ STINT_GUARDED_BY(mutex_) = 0;  // the expected data lies between these addresses
  std::uintptr_t reads_end_ STINT_GUARDED_BY(mutex_) = 0;
};

}  // namespace stint::client
