#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/base/error.hpp"
#include "shared/base/program_source.hpp"
#include "shared/format/checkpoint.hpp"
#include "shared/format/status.hpp"
#include "shared/slicing/device_info.hpp"
#include "shared/slicing/in_flight.hpp"
#include "shared/slicing/tuning.hpp"

// The supervisor sends orders and the worker sends reports, each as one line of JSON. Bulk data goes only
// through files.
// A worker starts by sending Devices. It answers CheckDriver with DriverChecked, and Build with Kernels. An
// attempt starts with Start, and ends with a Saved that is `last`. Another attempt may then follow.
namespace stint {

enum class Source { job, exec };

namespace order {

// Has the worker check Stint's own kernels on a device.
struct CheckDriver {
  std::size_t device = 0;
};

struct Build {
  std::size_t device = 0;
  ProgramSource program;
  bool spans_platform = false;  // The context also holds the other devices of that platform.
};

struct Start {
  std::string work;  // Only the source of the work reads this. For a job it is a JobOrder.
  Tuning tuning;
  std::string slot;  // The attempt starts from this slot. It is empty at the start of the run.
  Snapshot from;
  std::optional<Cursor> until;
  Source source = Source::job;
};

// Has the worker describe every platform and device for the clients of a program. It sends no answer.
struct WriteCatalogue {
  std::string file;  // This lies in the meeting place, and is absolute.
};

// The worker may write this slot until it reports Saved.
struct Lend {
  std::string slot;
  // The time counts from now, or from the first slice. With none, the checkpoint is due at the attempt's end.
  std::optional<Seconds> due;
  bool halt = false;  // The attempt ends with this checkpoint.
  // The worker may put the checkpoint off until this time, if it can see that it will be costly.
  std::optional<Seconds> latest;
};

// Tells the worker to take a checkpoint now and end the attempt.
struct Halt {
  bool finish = false;  // Go on to the nearest place where the work can end, and call that its end.
};

// Carries news for the source of the work, such as how many rows of a stream have arrived.
struct News {
  std::string text;
  bool checkpoint_now = false;  // A checkpoint would free room that is running short.
};

}  // namespace order

using Order = std::variant<order::Build, order::Start, order::Lend, order::Halt, order::News,
                           order::WriteCatalogue, order::CheckDriver>;

namespace report {

struct Devices {
  std::vector<DeviceInfo> devices;
  std::string own_kernels;  // This is a checksum of the OpenCL C that is compiled into the worker.
};

// The check has passed. One that fails ends the worker, like any other failure.
struct DriverChecked {
  std::size_t device = 0;
};

struct Kernels {
  std::vector<KernelInfo> kernels;
};

// This is the worker's heartbeat. The worker counts as hung unless it speaks again within the deadline.
struct Phase {
  std::string doing;  // "building the kernels"
  Seconds deadline{};
  bool under_watchdog = false;  // The deadline comes from the watchdog's limit.
  std::optional<InFlight> in_flight;
  std::optional<double> progress;
  Cursor cursor;
  Counters counters;  // These count this worker's work only.
  // A compiler may be at work, so the deadline is extended while the worker uses CPU time.
  bool compiling = false;
  bool checks_driver = false;          // This is a step of that check, so a failure is Stint's own.
  std::uint64_t builds_rewritten = 0;  // The driver is building the rewritten kernel with this key.
  std::optional<LongLaunch> long_launch;
  Seconds checkpoint_interval{};  // The worker has put its checkpoints off for this long, if at all.
};

// Says what the kernels have done since the last such report.
struct KernelNews {
  std::vector<KernelRecord> kernels;
};

struct Saved {
  Snapshot snapshot;
  bool last = false;          // The attempt ends with this checkpoint.
  bool finished = false;      // The work is at its end.
  bool ended_itself = false;  // The work chose that end, so it chooses again when it is repeated.
  // A minimal slice came near the watchdog's limit, so the snapshot counts only once a rerun agrees.
  bool doubtful = false;
  Seconds cost{};  // The slices lost this much time to the checkpoint.
  Counters counters;
  std::uint64_t work_digest = 0;  // This is like the snapshot's digest, but only of the work's own memory.
};

// The supervisor remembers this, for later attempts and runs.
struct FoundLong {
  LongKernel kernel;
};

// Something that the user should know, and that changes nothing.
struct Notice {
  std::string text;
};

struct Failed {
  enum class Kind {
    device,  // A new worker may do better.
    overrun,
    out_of_memory,
    trial_over,  // Nothing has failed, but what a trial has done must be done again.
    fatal,       // The run ends with `code`.
  };
  Kind kind = Kind::device;
  ExitCode code = ExitCode::gave_up;
  std::string message;
  bool looks_like_reset = false;
};

}  // namespace report

using Report = std::variant<report::Devices, report::Kernels, report::Phase, report::Saved, report::Failed,
                            report::Notice, report::DriverChecked, report::FoundLong, report::KernelNews>;

}  // namespace stint
