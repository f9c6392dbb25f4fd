#pragma once

#include <cstdint>
#include <string>

#include "shared/platform/files.hpp"

namespace stint {

// Leads this process's standard output into a private file, for good. A pipe would not do: a driver that
// fills it would wait for the very thread that waits for the driver. Drivers do not report a write that
// fails, so it is a storage error if the file may have had no room.
class CapturedOutput {
 public:
  explicit CapturedOutput(const Path& file) : file_(lead_standard_output_into(file)) {}

  [[nodiscard]] bool is_empty() const;
  // Returns what was written since the last call. Nothing may write meanwhile.
  std::string take();

 private:
  static File lead_standard_output_into(const Path& file);
  void require_room(std::uint64_t size) const;

  File file_;
};

// While this lives, what the process writes to its standard error is dropped. On Windows that reaches only a
// library which asks the system for the handle meanwhile, as one does that is loaded meanwhile.
class SilencedErrors {
 public:
  SilencedErrors();
  ~SilencedErrors();
  SilencedErrors(const SilencedErrors&) = delete;
  SilencedErrors& operator=(const SilencedErrors&) = delete;

 private:
  std::intptr_t original_;
};

}  // namespace stint
