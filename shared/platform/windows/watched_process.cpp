#include "shared/platform/watched_process.hpp"

#include "shared/platform/host_process.hpp"
#include "shared/platform/windows/job_process.hpp"

namespace stint {

struct WatchedProcess::State {
  std::uint32_t id;
  OwnedHandle process{OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id)};
};

WatchedProcess::WatchedProcess(std::uint32_t id) : state_(new State{id}) {}

WatchedProcess::~WatchedProcess() = default;

bool WatchedProcess::has_ended() { return !process_exists(state_->id); }

ProgramEnding WatchedProcess::ending(std::optional<int> /*told_status*/) const {
  constexpr DWORD ended_by_pool = 0x1'0000;  // Python's multiprocessing gives its workers this status.
  const DWORD status = exit_status_within(state_->process.get(), 0s).value_or(killed_status);
  return status == ended_by_pool ? ProgramEnding() : ending_of(static_cast<int>(status));
}

}  // namespace stint
