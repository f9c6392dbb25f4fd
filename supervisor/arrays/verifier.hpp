#pragma once

#include <functional>
#include <vector>

#include "shared/store/run_layout.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/slot_files.hpp"

namespace stint {

// Collects what is damaged in a run's folder. The run may be running.
struct Verifier {
  Path lock;  // This is the run's.
  std::vector<Fault> faults;

  // Notes a storage error from `check` as a fault of `file`. For an input, any Error is a fault.
  void attempt(const Path& file, const std::function<void()>& check, bool is_input = false);
  void slot(const Path& file);
  template <typename T>
  void sealed(const Path& file) {
    attempt(file, [&] { read_sealed<T>(file); });
  }
  void settings_and_status(const RunLayout& run);
};

}  // namespace stint
