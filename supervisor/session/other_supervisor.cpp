#include "supervisor/session/other_supervisor.hpp"

#include "shared/base/error.hpp"
#include "shared/platform/host_process.hpp"

namespace stint {

OtherSupervisor::OtherSupervisor(std::vector<std::string> arguments, bool keeps_output) {
  arguments.insert(arguments.begin(), to_text(host_program()));
  std::optional<OutputLedToError> led;
  if (keeps_output) led.emplace();
  process_ = std::make_unique<ProgramProcess>(arguments, ProgramSetting());
  if (const auto failure = process_->start())
    fail(ExitCode::storage, "Cannot run {}: {}.", arguments.front(), failure->cause);
}

std::optional<int> OtherSupervisor::exit_code(Seconds timeout) {
  const auto ending = process_->ending(timeout);
  return ending ? std::optional(ending->exit_code) : std::nullopt;
}

void OtherSupervisor::pass_on(const StopSignal& signal) {
  if (!process_->ending(0s)) process_->pass_on(signal, process_->was_signalled_too(signal));
}

}  // namespace stint
