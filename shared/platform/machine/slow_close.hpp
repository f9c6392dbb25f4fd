#pragma once

#include "shared/platform/files.hpp"

// Freeing a gigabyte of a file's pages takes about a tenth of a second, and falls to whoever lets go of the
// file last. Nobody should wait for that, and a process cannot exit before its threads do. So on Linux, a
// child that does nothing else lets go of a large file.
namespace stint {

void close_without_waiting(File file);
// This is remove_file().
void remove_without_waiting(const Path& path);

}  // namespace stint
