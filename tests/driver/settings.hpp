#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stint::driver {

using Milliseconds = std::chrono::duration<double, std::milli>;

// What a fault looks like. All but the last two are resets: the device stays dead for that process.
enum class Kind {
  error,   // every call fails with -5, -36 or -9999
  status,  // commands are accepted, and events have a negative status
  abort,   // the process aborts
  hang,    // no call returns
  stall,   // commands are accepted and never complete
  frozen,  // success, with the work dropped; reads give what the device held at the reset
  zeros,   // the same, but reads give zeros
  stale,   // the same, but reads leave their destination as it was
  drop,    // one launch is dropped
  flip,    // one bit of one read is flipped
};
enum class Place { launch, upload, download };
enum class Phase { list, build, release };
enum class Quirk { offsets, ranges };
// What the driver does wrong with one of Stint's own kernels.
enum class Flaw { twice, skip, offsets, error, abort, hang };
enum class Vendor { amd, intel };

const char* name_of(Kind kind);
const char* name_of(Place place);
const char* name_of(Phase phase);

struct Interval {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// The STINT_SIM_* variables. The table in settings.cpp says what each means.
struct Settings {
  std::string journal;
  std::string trace;

  std::uint64_t seed = 1;
  std::uint64_t faults = 0;
  std::vector<Kind> kinds{Kind::error};
  std::vector<Place> places{Place::launch};
  Interval after_launches{1, 50};
  std::optional<Interval> after_ms;
  std::optional<std::uint64_t> faulty_device;
  Milliseconds watchdog{};
  int reset_status = -5;  // CL_OUT_OF_RESOURCES
  int reset_finish = 0;

  Milliseconds absent{};
  std::string absent_file;
  std::vector<Phase> hang_in;
  std::uint64_t hangs = 1;

  std::string crashing_source;
  std::string flawed_kernel;
  Flaw flaw = Flaw::twice;
  std::optional<std::uint64_t> flaws;

  Milliseconds compile{};
  bool busy_compile = false;
  Milliseconds launch{};
  std::uint64_t dear_from = 0;
  Milliseconds dear_item{};
  std::vector<double> slowdown;

  bool gpu = false;
  std::optional<std::uint64_t> vendor_id;
  std::optional<std::uint64_t> units;
  std::optional<std::uint64_t> memory;
  std::optional<std::uint64_t> usable_memory;
  std::optional<std::uint64_t> allocation;
  std::uint64_t allocation_percent = 25;
  bool eager_memory = false;
  int full_error = -4;  // CL_MEM_OBJECT_ALLOCATION_FAILURE
  std::vector<Quirk> quirks;

  std::optional<Vendor> habits;
  std::optional<std::uint64_t> kernel_limit;
};

// Read once. A misspelt name or value ends the process, since a test would otherwise pass without its faults.
const Settings& settings();

}  // namespace stint::driver
