#pragma once

#include <future>
#include <optional>
#include <string>

#include "shared/protocol/messages.hpp"
#include "supervisor/folder/slots.hpp"
#include "supervisor/report/run_events.hpp"

namespace stint {

struct WorkerFailure;

// This is the supervisor's half of a source of work; WorkSource is the worker's half. It gives a
// DeviceSupervisor the run's checkpoints and everything that depends on the kind of work. Only the thread of
// the device that has the work calls it.
class SupervisedWork {
 public:
  struct Description {
    std::string text;                // The worker gets this as order::Start::work.
    std::uint64_t memory_bytes = 0;  // The attempt takes this much of the device's memory.
    Source source = Source::job;
  };
  struct Steering {
    Request request = Request::none;
    std::optional<order::News> news;  // The worker is sent this whenever it has changed.
  };

  virtual ~SupervisedWork() = default;

  [[nodiscard]] virtual const ProgramSource& program() const = 0;
  // Whether the work also uses other devices of the same platform.
  [[nodiscard]] virtual bool spans_platform() const { return false; }
  // Comes before the attempt that follows a failure.
  virtual void note_failure(const WorkerFailure& /*failure*/) {}
  // Describes an attempt from the newest checkpoint, within `memory_limit`. It may first make an older
  // checkpoint the newest, if only that one fits. An attempt that repeats earlier work must be able to reach
  // `until`.
  virtual Description describe_attempt(const DeviceInfo& device, std::optional<std::uint64_t> memory_limit,
                                       const std::optional<Cursor>& until) = 0;
  // Returns the least device memory that any attempt takes.
  [[nodiscard]] virtual std::uint64_t least_memory(const DeviceInfo& device) const = 0;

  virtual Slots& slots() = 0;
  // Starts whatever must be done before that snapshot is committed, and may take long.
  virtual std::future<void> prepare_commit(const Snapshot& /*snapshot*/) { return {}; }
  // Makes the lent slot the newest checkpoint.
  virtual void commit(Snapshot snapshot, const std::string& device) = 0;
  // Starts to flush the newest checkpoint, unless a flush is under way.
  virtual void start_sync() = 0;
  // Returns a checksum of all that was done between the newest checkpoint and an uncommitted snapshot.
  [[nodiscard]] virtual std::uint64_t digest_of_work(const Snapshot& snapshot) const = 0;
  // Returns true if an input was written to but has its old contents. An input that has changed is an Error.
  virtual bool inputs_were_touched() = 0;

  // The supervisor calls this many times a second with the user's request. It returns what to ask of the
  // worker.
  virtual Steering attend(Request request) = 0;

  // These are for messages. The first names the oldest launch in flight, such as "heat.toml:9: kernel
  // 'diffuse', step 4". The others are sentences that tell the user what to change.
  [[nodiscard]] virtual std::string launch_text(const InFlight& place) const = 0;
  [[nodiscard]] virtual std::string advice_on_long_items() const = 0;
  [[nodiscard]] virtual std::string advice_on_memory() const = 0;
};

}  // namespace stint
