#include "shared/platform/machine/kill_process.hpp"

#include <csignal>

namespace stint {

// Zero and the numbers below it would name whole groups.
bool kill_process(int id) { return id > 0 && ::kill(id, SIGKILL) == 0; }

}  // namespace stint
