#pragma once

#include <memory>
#include <optional>
#include <string>

#include "shared/platform/windows/handle.hpp"

// Starts workers and users' programs in job objects, which end them when this process ends.
namespace stint {

// The system kills every process in the job once its handle is closed, however that comes about.
OwnedHandle make_job(DWORD further_limits);
void set_job_limits(HANDLE job, DWORD limits);

struct ChildOrder {
  Path program;
  std::wstring command;
  Path folder;               // If this is empty, the child gets this process's.
  std::wstring environment;  // Likewise. Each entry ends with a null.
  Path libraries;            // The child looks here for DLLs. It never gets this process's such folder.
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  bool inherits_other_handles = false;
  HANDLE inner_job = nullptr;  // The child is in this job too, which then lies within the other.
};

struct StartedChild {
  DWORD error = ERROR_SUCCESS;
  std::shared_ptr<void> process;
  int id = 0;
};

// The process is in the job from its first moment. One that was assigned afterwards would be left behind,
// suspended, if this process were killed in between.
StartedChild start_in_job(HANDLE job, ChildOrder order);
// Returns nothing if the process still lives after `timeout`.
std::optional<DWORD> exit_status_within(HANDLE process, Seconds timeout);

}  // namespace stint
