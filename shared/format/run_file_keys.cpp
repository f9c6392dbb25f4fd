// What settings.stint, status.stint and the user's state folder hold, and the source in a plan.
// Every key in this file is part of the format. Never change or reuse one. A new key needs a default.
#include "shared/format/encodable.hpp"
#include "shared/format/settings.hpp"
#include "shared/format/status.hpp"
#include "shared/format/stored_fields.hpp"
#include "shared/format/user_state.hpp"

namespace stint {

void fields(Fields& field, ProgramSource& program) {
  field("text", program.text);
  field("options", program.options);
  field("files", program.files, {});
  field("include_options", program.include_options, "");
  field("job_folder", program.job_folder, "");
}

void fields(Fields& field, DeviceKey& key) {
  field("name", key.name);
  field("address", key.address);
  field("twin", key.twin);
}

void fields(Fields& field, ResetLimit& limit) {
  field("count", limit.count);
  field("window", limit.window);
}

void fields(Fields& field, Settings& settings) {
  field("device", settings.device);
  field("chosen", settings.chosen);
  field("slice", settings.slice);
  field("watchdog", settings.watchdog);
  field("checkpoint_every", settings.checkpoint_every);
  field("sync_every", settings.sync_every);
  field("reset_limit", settings.reset_limit);
  field("device_memory", settings.device_memory);
  field("recheck_percent", settings.recheck_percent);
  field("expect_rows", settings.expect_rows);
  field("allow_sleep", settings.allow_sleep);
  field("suspend", settings.suspend, std::nullopt);
}

void fields(Fields& field, Position& position) {
  field("progress", position.progress);
  field("steps_done", position.steps_done);
  field("rows_done", position.rows_done);
}

void fields(Fields& field, Rates& rates) {
  field("progress_per_s", rates.progress_per_s);
  field("steps_per_s", rates.steps_per_s);
  field("rows_per_s", rates.rows_per_s);
  field("time_left_s", rates.time_left_s);
}

void write_json(Json& out, RunState state) { out = to_text(state); }

// A word of a later release says nothing that this one could rely on.
void read_json(const Json& in, RunState& state) {
  const auto word = std::ranges::find(run_state_words, in.get<std::string>());
  state = word == run_state_words.end() ? RunState::interrupted
                                        : static_cast<RunState>(word - run_state_words.begin());
}

void write_json(Json& out, Treatment treatment) { out = to_text(treatment); }

void read_json(const Json& in, Treatment& treatment) {
  const auto word = std::ranges::find(treatment_words, in.get<std::string>());
  treatment = word == treatment_words.end() ? Treatment::whole
                                            : static_cast<Treatment>(word - treatment_words.begin());
}

void fields(Fields& field, KernelRecord& kernel) {
  field("name", kernel.name);
  field("launches", kernel.launches);
  field("device_s", kernel.device_s);
  field("longest_launch_s", kernel.longest_launch_s);
  field("longest_slice_s", kernel.longest_slice_s);
  field("treatment", kernel.treatment);
  field("reason", kernel.reason);
}

void fields(Fields& field, LongLaunch& launch) {
  field("kernel", launch.kernel);
  field("time_s", launch.time_s);
}

void fields(Fields& field, Status& status) {
  field("state", status.state);
  field("job", status.job);
  field("device", status.device);
  field("position", status.position);
  field("rates", status.rates);
  field("counters", status.counters);
  field("checkpoint_time", status.checkpoint_time);
  field("checkpoint_interval_s", status.checkpoint_interval_s);
  field("rows_received", status.rows_received);
  field("last_failure", status.last_failure);
  field("failure_time", status.failure_time, std::nullopt);
  field("worker_pids", status.worker_pids);
  field("program_pid", status.program_pid, std::nullopt);
  field("resumable", status.resumable, std::nullopt);
  field("history_is_short", status.history_is_short, false);
  field("kernels", status.kernels, {});
  field("watchdog_s", status.watchdog_s, std::nullopt);
  field("stopped_by_system", status.stopped_by_system, false);
  field("is_inside_program", status.is_inside_program, false);
  field("long_launch", status.long_launch, std::nullopt);
}

void fields(Fields& field, KnownLongKernels& known) { field("keys", known.keys); }

void fields(Fields& field, KnownRun& run) { field("folder", run.folder); }

void fields(Fields& field, KnownScratch& scratch) {
  field("folder", scratch.folder);
  field("machine", scratch.machine);
}

void fields(Fields& field, Ticket& ticket) {
  field("folder", ticket.folder);
  field("devices", ticket.devices);
  field("has_turn", ticket.has_turn);
  field("inside", ticket.inside, std::string());
}

void fields(Fields& field, CheckedDriver& checked) {
  field("platform", checked.platform);
  field("device", checked.device);
  field("driver", checked.driver);
  field("stint", checked.stint);
  field("kernels", checked.kernels);
}

STINT_ENCODABLE(CheckedDriver)
STINT_ENCODABLE(KnownLongKernels)
STINT_ENCODABLE(KnownRun)
STINT_ENCODABLE(KnownScratch)
STINT_ENCODABLE(Ticket)
STINT_ENCODABLE(Settings)
STINT_ENCODABLE(Status)
STINT_ENCODABLE(std::vector<double>)

}  // namespace stint
