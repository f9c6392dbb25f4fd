#pragma once

#include <vector>

#include "shared/platform/files.hpp"

// Freeing a gigabyte of a file's pages takes about a tenth of a second, and falls to whoever lets go of the
// file last. Nobody should wait for that, and a process cannot exit before its threads do. So on Linux, a
// child that does nothing else lets go of a large file.
namespace stint {

void close_without_waiting(File file);

// Removes files at once, and frees the large ones when it is destroyed. Removing a folder would wait for the
// freeing of every file that was in it.
class LateFreeing {
 public:
  ~LateFreeing() {
    for (File& file : files_) close_without_waiting(std::move(file));
  }
  void remove(const Path& path);

 private:
  std::vector<File> files_;
};

}  // namespace stint
