#include "shared/platform/machine/slow_close.hpp"

namespace stint {

void close_without_waiting(File /*file*/) {}

// A file that is still open would keep its folder from being removed.
void LateFreeing::remove(const Path& path) { remove_file(path); }

}  // namespace stint
