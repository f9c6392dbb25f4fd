#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/plan/job_tuning.hpp"
#include "shared/plan/stored/change.hpp"
#include "shared/platform/watchdog.hpp"
#include "shared/slicing/device_info.hpp"
#include "supervisor/arrays/statistics.hpp"
#include "supervisor/report/events.hpp"

// These are the commands' findings, and their form under --json. Scripts depend on the keys, so add to them
// but rename none.
namespace stint {

struct Inspection {
  const View& view;
  std::vector<Statistics> buffers;
  std::vector<Event> failures;
  std::optional<std::vector<Number>> values;           // Only --buffer sets this.
  std::optional<std::vector<Difference>> differences;  // Only --against sets this.
  std::vector<Change> changes;
};

struct Trial {
  std::string name;
  std::string tried;  // This tells the user what was changed.
  std::string cause;  // This is the likely cause, if the result differs.
  std::optional<Difference> difference;
  bool ok = true;
};

struct ListedDevice {
  DeviceInfo info;
  Watchdog watchdog;
};

struct ListedRun {
  Path folder;
  Status status;  // If the folder cannot be read, the state is "unreadable" and the note says why.
};

struct Preview {
  struct Launch {
    std::string kernel;
    std::vector<std::string> global;
    std::vector<std::string> local;
    std::vector<std::pair<std::string, std::string>> arguments;
  };
  const Plan& plan;
  std::string device;
  std::vector<Launch> stages;
  Footprint footprint;
  std::uint64_t checkpoint_bytes = 0;
};

// A file that a command wrote.
struct Written {
  Path file;
  std::optional<std::uint64_t> sequence;  // This names the checkpoint that it came from.
  std::optional<std::uint64_t> steps_done;
};

std::string to_json_line(const Event& event);
std::string to_json_line(const Change& change);
std::string to_json_line(const Status& status);
std::string to_json_line(const Inspection& inspection);
std::string to_json_line(const std::vector<Fault>& faults);
std::string to_json_line(const std::vector<Trial>& trials, std::optional<Seconds> estimate);
std::string to_json_line(const std::vector<ListedDevice>& devices);
std::string to_json_line(const std::vector<ListedRun>& runs);
std::string to_json_line(const Preview& preview);
std::string to_json_line(const Written& written);
std::string to_json_line(const std::vector<Path>& files);
std::string to_json_line(const std::vector<std::string>& names);

// Returns the failures in a run's event log, oldest first. Lines that cannot be read are skipped.
std::vector<Event> read_failures(const Path& log);

}  // namespace stint
