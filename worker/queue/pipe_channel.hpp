#pragma once

#include <condition_variable>
#include <deque>
#include <optional>

#include "shared/base/mutex.hpp"
#include "shared/platform/process.hpp"
#include "shared/protocol/messages.hpp"
#include "worker/queue/channel.hpp"

namespace stint {

// A worker process's channel: lines of JSON on two pipes. The process ends when the supervisor closes it.
class PipeChannel final : public Channel {
 public:
  explicit PipeChannel(int supervisor_id);

  void send(const Report& report) override;
  std::optional<Order> receive(Seconds timeout) override;

 private:
  [[noreturn]] void listen();

  ParentPipes pipes_;
  Mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Order> orders_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint
