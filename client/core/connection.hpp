#pragma once

#include <set>

#include "client/core/live_transport.hpp"
#include "client/core/replaying_transport.hpp"

namespace stint::client {

// A context's way to its device. It is live from the start, or in a resumed run it replays first and goes
// live where the history ends. Once the context has failed, sending and waiting end the call with
// CL_OUT_OF_RESOURCES.
class Connection {
 public:
  // Asks the supervisor for a worker, unless the run is a resumed one, and does not wait for it.
  explicit Connection(journal::ContextRequest request);

  // The right to send. While a thread has it, it waits for nothing but the worker.
  Mutex turn;

  ObjectId new_object() STINT_REQUIRES(turn) { return ++last_object_; }
  template <typename Command>
  CommandNumber send(const Command& command, Expectation&& expectation = {}, bool judged = false,
                     const std::optional<journal::Predecessors>& predecessors = {}) STINT_REQUIRES(turn) {
    require(!has_failed(), CL_OUT_OF_RESOURCES);
    if constexpr (std::is_same_v<Command, journal::Launch>) supervisor_.place.note_launch();
    auto next = outgoing(
        command,
        {.timing = expectation.timing != nullptr, .verdict = judged, .previews = expectation.data.is_polled});
    next.predecessors = predecessors;
    const auto number = transport().send(next, expectation);
    return number ? *number : go_live(next, std::move(expectation));
  }
  // Sends a command, and waits for its answer without the turn.
  template <typename Command>
  std::string ask(const Command& command) {
    const auto answer = std::make_shared<std::string>();
    Lock lock(turn);
    const auto number = send(command, {.answer = answer});
    lock.unlock();
    wait_for(number);
    return std::move(*answer);
  }
  // For destructors. On a context that has failed, it does nothing.
  void release(ObjectId object) noexcept;

  // The one in use. It lasts as long as the connection, but another may replace it during a wait.
  [[nodiscard]] Transport& transport() const { return *transport_; }
  [[nodiscard]] bool has_failed() const { return transport().has_failed(); }

  template <typename Condition>
  void wait_until(const Condition& condition) {
    bool holds = false;
    while (!holds) {
      Transport& current = transport();
      current.wait_until([&] { return &current != &transport() || (holds = condition()); });
    }
  }
  void wait_for(CommandNumber command);
  // Waits for the reads whose data will land in this part of the program's memory.
  void wait_for_reads_into(const HostRegion& region) { wait_for(transport().last_read_into(region)); }
  // Makes every waiting thread test its condition again.
  void wake() const { transport().bell().ring(); }

 private:
  CommandNumber go_live(const Outgoing& command, Expectation&& expectation) STINT_REQUIRES(turn);

  SupervisorLink supervisor_;
  journal::ContextRequest request_;
  std::optional<ReplayingTransport> replaying_ STINT_GUARDED_BY(turn);
  std::optional<LiveTransport> live_ STINT_GUARDED_BY(turn);
  std::atomic<Transport*> transport_;
  ObjectId last_object_ STINT_GUARDED_BY(turn) = 0;
  std::set<ObjectId> released_before_ STINT_GUARDED_BY(turn);  // The stored context had released these.
};

}  // namespace stint::client
