#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "shared/platform/driver_search.hpp"
#include "shared/protocol/messages.hpp"

namespace stint {

// The supervisor's end of its connection to one worker. Nothing here blocks for longer than it is told to,
// even on a worker that is stuck. Destroying the channel kills the worker.
class WorkerChannel {
 public:
  virtual ~WorkerChannel() = default;

  virtual void send(Order order) = 0;
  // Returns nothing after the timeout, or at once if the worker has hung up. A garbled report is an Error.
  virtual std::optional<Report> receive(Seconds timeout) = 0;
  // Returns true once the worker has closed its end and every report has been received.
  [[nodiscard]] virtual bool hung_up() const = 0;

  virtual void kill() = 0;
  // Says how the worker ended, such as "was killed by signal 9". Returns nothing if it still lives after the
  // timeout.
  virtual std::optional<std::string> ending(Seconds timeout) = 0;

  [[nodiscard]] virtual int id() const = 0;
  // Returns the CPU time that the worker and its children have used so far.
  [[nodiscard]] virtual Seconds cpu_time() const = 0;
};

using StartWorker = std::function<std::unique_ptr<WorkerChannel>()>;

// Starts a stint-worker process, which ends when the calling thread does.
std::unique_ptr<WorkerChannel> start_worker_process();
// The same, but the worker looks for its drivers as another process does.
std::unique_ptr<WorkerChannel> start_worker_searching(const DriverSearch& search);

}  // namespace stint
