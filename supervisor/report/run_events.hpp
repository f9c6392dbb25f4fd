#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/format/status.hpp"

namespace stint {

enum class Request { none, stop, finish };

// A device's supervisor reports to the user through this, and learns of the user's requests. The threads of
// several devices may call it at once.
class RunEvents {
 public:
  virtual ~RunEvents() = default;

  // Returns what the user has asked for so far.
  [[nodiscard]] virtual Request request() const = 0;

  virtual void notice(const std::string& message) = 0;
  virtual void failure(const std::string& message) = 0;
  virtual void count(const Counters& more) = 0;
  // `watchdog` is the limit of their device. The user hears of a slice that came near it, unless `is_told`.
  virtual void count_kernels(const std::vector<KernelRecord>& /*more*/, std::optional<Seconds> /*watchdog*/,
                             bool /*is_told*/) {}
  // Names the worker process that `owner` has now, if any.
  virtual void set_worker(const void* owner, std::optional<int> id) = 0;
  virtual void set_long_launch(const void* /*owner*/, const std::optional<LongLaunch>& /*launch*/) {}
  virtual void set_interval(Seconds interval) = 0;
};

}  // namespace stint
