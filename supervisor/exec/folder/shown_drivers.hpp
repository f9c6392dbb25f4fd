#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/store/run_layout.hpp"

namespace stint {

inline Path shown_drivers_file(const RunLayout& run) { return run.contexts() / "drivers.txt"; }

// Remembers which driver a program's run has had for each device. A driver that is updated in its place goes
// on with the run's work. One that the program finds elsewhere makes its device another one, with work of its
// own.
class ShownDrivers {
 public:
  struct Entry {
    std::string device;
    std::string driver;
    std::string places;  // This is a checksum of where the program looked for its drivers.
    std::string mark;    // Entries with the same mark share their work. The run's first driver has none.
    bool operator==(const Entry&) const = default;
  };
  struct Verdict {
    std::string mark;
    std::optional<std::string> replaced;  // A driver that is new to the run follows this one.
    bool is_update = false;
  };

  explicit ShownDrivers(const RunLayout& run);

  // The program is shown this device, whose mark is still to be found.
  Verdict show(Entry entry);

 private:
  Path file_;
  std::vector<Entry> entries_;
  std::size_t stored_count_ = 0;  // The first entries are from before this resume.
};

}  // namespace stint
