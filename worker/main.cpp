// stint-worker makes every call to the driver. It is a process of its own, so that the supervisor survives
// when the driver crashes or hangs.
#include <cstdlib>

#include "shared/platform/console.hpp"
#include "worker/exec/exec_attempt.hpp"
#include "worker/job/job_attempt.hpp"
#include "worker/queue/pipe_channel.hpp"

int main(int argc, char** argv) {
  using namespace stint;
  const auto supervisor_id = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
  if (supervisor_id <= 0) {
    write_error("stint-worker is started by stint. Try: stint --help\n");
    return static_cast<int>(ExitCode::bad_input);
  }
  PipeChannel channel(static_cast<int>(supervisor_id));
  ResidentBuffers resident;
  const auto make_attempt = [&](const EngineContext& context,
                                order::Start start) -> std::unique_ptr<Attempt> {
    if (start.source == Source::job) return std::make_unique<JobAttempt>(context, std::move(start), resident);
    return std::make_unique<exec::ExecAttempt>(context, std::move(start));
  };
  Worker worker(channel, make_attempt, exec::write_catalogue);
  channel.send(worker.serve());
  exit_at_once(1);
}
