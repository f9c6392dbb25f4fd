#include "supervisor/folder/run_status.hpp"

#include <algorithm>

#include "shared/plan/job_cursor.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/job/input/stream_store.hpp"

namespace stint {
namespace {

void read_checkpoints(const RunLayout& run, bool running, Status& status) {
  const Plan plan = read_plan(run);
  status.job = plan.name;
  status.checkpoint_time.reset();
  auto parts = parts_of(run, plan);
  for (Part& part : parts) {
    std::vector<Fault> ignored;
    // A producer starts from `rows_received`, so that must be just what a resume will find.
    const bool exact = plan.stream() != nullptr && !running;
    part.stored =
        exact ? newest_sound(part.layout, part.plan, ignored) : newest_header(part.layout, part.plan);
    const Checkpoint& checkpoint = part.stored.checkpoint;
    if (exact) status.rows_received = scan_stream(run, *plan.stream(), checkpoint).rows;
    if (checkpoint.sequence > 0)
      status.checkpoint_time = std::max(status.checkpoint_time.value_or(0), checkpoint.time);
    if (checkpoint.counters.checkpoints > status.counters.checkpoints) status.counters = checkpoint.counters;
  }
  status.position = position_of(parts);
  status.note = results_note(run, plan);
  // `until`, `while` and the end of a stream end a job whatever its count.
  if (!running && run.is_done() && (!status.position.progress || parts.front().stored.snapshot().flag_set))
    status.position.progress = 1;
}

// Returns how long the rest would take at the last rate, or else at the rate of the run's whole life.
std::optional<double> time_left_on_resuming(const Status& status) {
  const double progress = status.position.progress.value_or(0);
  if (status.state == RunState::done || !status.position.progress) return std::nullopt;
  if (status.rates.progress_per_s) return (1 - progress) / *status.rates.progress_per_s;
  return progress > 0 ? std::optional((1 - progress) / progress * status.counters.elapsed_s) : std::nullopt;
}

// A program's run has no results to show that it is done, so the word of its last supervisor decides.
Status program_status(const RunLayout& run, bool running, Status status) {
  const auto program = read_sealed<ProgramRun>(run.program());
  status.is_of_program = true;
  status.job = program_name(program);
  if (running) {
    if (!status.has_supervisor()) status.state = RunState::running;
    return status;
  }
  if (status.has_supervisor()) status.state = RunState::interrupted;
  if (status.state == RunState::done) status.position.progress = 1;
  if (program.exit_code.value_or(0) != 0)
    status.note = fmt::format("The program ended with exit code {}.", *program.exit_code);
  status.program_pid.reset();
  status.worker_pids.clear();
  status.rates = {};
  return status;
}

}  // namespace

Status read_status(const RunLayout& run) {
  // The lock is tested first, because a supervisor writes its last status before it unlocks.
  bool running = is_locked(run.lock());
  Status status = try_read_sealed<Status>(run.status()).value_or(Status());
  running = running || (status.has_supervisor() && is_locked(run.lock()));
  if (run.is_program()) return program_status(run, running, status);
  try {
    read_checkpoints(run, running, status);
  } catch (const Error&) {
    if (!running) throw;  // A running supervisor may be making the folder, or moving the checkpoints.
    status.position = {};
  }

  const bool left_word = status.state == RunState::stopped || status.state == RunState::failed;
  if (running && !status.has_supervisor()) status.state = RunState::running;
  if (!running) {
    status.state = run.is_done() ? RunState::done : left_word ? status.state : RunState::interrupted;
    status.worker_pids.clear();
    status.rates = {.time_left_s = time_left_on_resuming(status)};
  }
  return status;
}

}  // namespace stint
