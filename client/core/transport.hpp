#pragma once

#include <functional>
#include <memory>

#include "client/core/host_region.hpp"
#include "client/core/platform.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/journal/predecessors.hpp"
#include "shared/journal/replies.hpp"

namespace stint::client {

using journal::CommandNumber;
using journal::ObjectId;

// A command that is about to be sent. It is encoded only where it will lie, so an upload is copied once.
struct Outgoing {
  std::uint16_t type;
  journal::Wishes wishes;
  std::uint64_t bytes;
  std::function<void(std::byte*)> encode;
  std::optional<journal::Predecessors> predecessors{};
};

// The command must outlive the result.
template <typename Command>
Outgoing outgoing(const Command& command, journal::Wishes wishes = {}) {
  return {Command::type, wishes, journal::encoded_size(command),
          [&command](std::byte* to) { journal::Encoder(to, journal::ReadBy::device).put(command); }};
}

// What to do with the replies to one command. The answer and the timing may be read once it has finished.
struct Expectation {
  HostRegion data;
  std::shared_ptr<void> data_owner;
  std::shared_ptr<std::string> answer;
  std::shared_ptr<journal::Timing> timing;  // is added to, since one event may cover several commands
};

// The system ends the program with the supervisor, but not the processes that the program has started. So
// whoever waits also looks whether the supervisor lives.
struct SupervisorLink {
  static constexpr Seconds check_interval = 0.5s;
  journal::MeetingPlace place{meeting_folder()};
  std::atomic<bool> is_lost = false;
};

// Takes a context's commands and gives their replies. One thread at a time may send, and any may call the
// rest.
class Transport {
 public:
  virtual ~Transport() = default;

  // Returns the command's number, and ends the call if the driver refuses the command. Where only a worker
  // can answer and there is none, it returns nothing and leaves the expectation as it was.
  virtual std::optional<CommandNumber> send(const Outgoing& command, Expectation& expectation) = 0;
  [[nodiscard]] virtual CommandNumber last_sent() const = 0;
  // Takes the replies that have come, and returns the last command that has finished.
  virtual CommandNumber receive() = 0;
  [[nodiscard]] CommandNumber finished() const { return finished_; }
  [[nodiscard]] virtual bool has_failed() const { return supervisor_.is_lost; }
  // It rings at any news.
  virtual journal::Bell& bell() = 0;

  // The next three matter only where replies come after send() has returned.
  // Has the worker report on this command as soon as it can.
  virtual void hurry(CommandNumber /*command*/) {}
  // Returns the last unfinished read whose data will land in this part of the program's memory, or 0.
  virtual CommandNumber last_read_into(const HostRegion& /*region*/) { return 0; }
  // Whether this command is under way, or so many replies are due that the worker would stall on them.
  [[nodiscard]] virtual bool needs_receiving(CommandNumber /*awaited*/) const { return false; }

  template <typename Condition>
  void wait_until(const Condition& condition) {
    for (auto checked = Clock::now();;) {
      const auto seen = bell().rings();
      receive();
      if (condition()) return;
      require(!has_failed(), CL_OUT_OF_RESOURCES);
      if (auto& thread = calling_thread(); !thread.is_clients_own) {
        if (thread.first_wait == Clock::time_point()) thread.first_wait = checked;
        supervisor_.place.note_waiting_call(thread.first_wait);
      }
      if (bell().wait(seen, SupervisorLink::check_interval)) continue;
      if (since(checked) < SupervisorLink::check_interval) continue;
      checked = Clock::now();
      if (!supervisor_.place.supervisor_lives()) supervisor_.is_lost = true;
    }
  }

 protected:
  Transport(SupervisorLink& supervisor, CommandNumber done) : supervisor_(supervisor), finished_(done) {}

  SupervisorLink& supervisor_;
  std::atomic<CommandNumber> finished_;
};

}  // namespace stint::client
