#include "shared/platform/machine/kill_process.hpp"

#include "shared/platform/windows/handle.hpp"

namespace stint {

bool kill_process(int id) {
  const OwnedHandle process(OpenProcess(PROCESS_TERMINATE, FALSE, static_cast<DWORD>(id)));
  return process && TerminateProcess(process.get(), killed_status) != 0;
}

}  // namespace stint
