#include "tests/driver/settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string_view>

#include "tests/driver/habits.hpp"

namespace stint::driver {
namespace {

constexpr std::array kind_names{"error",  "status", "abort", "hang", "stall",
                                "frozen", "zeros",  "stale", "drop", "flip"};
constexpr std::array place_names{"launch", "upload", "download"};
constexpr std::array phase_names{"list", "build", "release"};
constexpr std::array quirk_names{"offsets", "ranges"};
constexpr std::array flaw_names{"twice", "skip", "offsets", "error", "abort", "hang"};
constexpr std::array vendor_names{"amd", "intel"};

template <class Enum, std::size_t size>
Enum named(std::string_view text, const std::array<const char*, size>& names) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) throw std::invalid_argument("unknown word");
  return static_cast<Enum>(found - names.begin());
}

template <class Number>
  requires std::is_arithmetic_v<Number>
void parse(std::string_view text, Number& value) {
  const char* end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, value);
  if (problem != std::errc{} || stop != end) throw std::invalid_argument("not a number");
}

void parse(std::string_view text, std::string& value) { value = text; }
void parse(std::string_view text, bool& value) { value = text != "0"; }
void parse(std::string_view text, Kind& value) { value = named<Kind>(text, kind_names); }
void parse(std::string_view text, Place& value) { value = named<Place>(text, place_names); }
void parse(std::string_view text, Phase& value) { value = named<Phase>(text, phase_names); }
void parse(std::string_view text, Quirk& value) { value = named<Quirk>(text, quirk_names); }
void parse(std::string_view text, Flaw& value) { value = named<Flaw>(text, flaw_names); }
void parse(std::string_view text, Vendor& value) { value = named<Vendor>(text, vendor_names); }

void parse(std::string_view text, Milliseconds& value) {
  double count = 0;
  parse(text, count);
  value = Milliseconds(count);
}

void parse(std::string_view text, Interval& value) {
  const auto dash = text.find('-');
  parse(text.substr(0, dash), value.least);
  parse(dash == std::string_view::npos ? text : text.substr(dash + 1), value.most);
  if (value.least > value.most) throw std::invalid_argument("empty interval");
}

template <class Value>
void parse(std::string_view text, std::optional<Value>& value) {
  parse(text, value.emplace());
}

template <class Value>
void parse(std::string_view text, std::vector<Value>& values) {
  values.clear();
  for (std::size_t first = 0; first <= text.size();) {
    const auto end = std::min(text.find(',', first), text.size());
    parse(text.substr(first, end - first), values.emplace_back());
    first = end + 1;
  }
}

template <auto field>
void set(Settings& all, std::string_view text) {
  parse(text, all.*field);
}

// Each name follows STINT_SIM_. Numbers are decimal, lists have commas, and an interval is N or LEAST-MOST.
// A user launch is one of any kernel not named stint_*.
void assign(Settings& all, std::string_view name, std::string_view text) {
  const std::map<std::string_view, void (*)(Settings&, std::string_view)> table{
      // A file of JSON lines, one for each fault, through which processes share budgets and draws.
      {"JOURNAL", set<&Settings::journal>},
      // A file of JSON lines, one for each build, compile, launch, upload and download.
      {"TRACE", set<&Settings::trace>},

      // Decides every draw, together with the number of draws in the journal.
      {"SEED", set<&Settings::seed>},
      // How many seeded faults there are, over all processes. Those of the watchdog come on top.
      {"FAULTS", set<&Settings::faults>},
      // What faults look like, taken in turn from a seeded start; see Kind.
      {"KINDS", set<&Settings::kinds>},
      // Where a reset strikes once it is due, drawn from: launch, upload, download.
      {"PLACES", set<&Settings::places>},
      // A fault is due after a number of user launches drawn from this interval,
      {"AFTER_LAUNCHES", set<&Settings::after_launches>},
      // or, if this is set, after a time since the first of them.
      {"AFTER_MS", set<&Settings::after_ms>},
      // The one device, counted from 0 over all platforms, that has faults and absences. By default all do.
      {"FAULTY_DEVICE", set<&Settings::faulty_device>},
      // A user launch that runs for longer than this causes a reset.
      {"WATCHDOG_MS", set<&Settings::watchdog>},
      // After a reset of the kind `status`, events have this status,
      {"RESET_STATUS", set<&Settings::reset_status>},
      // and clFinish gives this. By default it says nothing of commands that failed.
      {"RESET_FINISH", set<&Settings::reset_finish>},

      // The device is not listed for this long after each reset,
      {"ABSENT_MS", set<&Settings::absent>},
      // or while this file exists, which also resets it for a process that has it open.
      {"ABSENT_FILE", set<&Settings::absent_file>},
      // Calls that never return, on a healthy device: list, build, release.
      {"HANG_IN", set<&Settings::hang_in>},
      // How many such hangs there are, over all processes.
      {"HANGS", set<&Settings::hangs>},

      // The build of a source that has this text aborts.
      {"CRASHING_SOURCE", set<&Settings::crashing_source>},
      // One of Stint's own kernels, such as stint_note, whose launches go wrong.
      {"FLAWED_KERNEL", set<&Settings::flawed_kernel>},
      // How: it runs twice, is skipped, loses its offsets, or resets the device with an error, abort or hang.
      {"FLAW", set<&Settings::flaw>},
      // How many of its launches go wrong, over all processes. By default all do.
      {"FLAWS", set<&Settings::flaws>},

      // The first user launch of each kernel and work-group size, with and without an offset, blocks this
      // long.
      {"COMPILE_MS", set<&Settings::compile>},
      // 1: that time is spent computing, as a real compiler spends it.
      {"BUSY_COMPILE", set<&Settings::busy_compile>},
      // Each user launch takes at least this long, at no cost in CPU time.
      {"LAUNCH_MS", set<&Settings::launch>},
      // Likewise, it takes at least this long for each of its items
      {"DEAR_ITEM_MS", set<&Settings::dear_item>},
      // whose id in dimension 0 is this or more.
      {"DEAR_FROM", set<&Settings::dear_from>},
      // A list of factors, one for each device, by which user launches take longer, LAUNCH_MS too.
      {"SLOWDOWN", set<&Settings::slowdown>},

      // 1: every device is a GPU with memory of its own.
      {"GPU", set<&Settings::gpu>},
      // Its PCI vendor, such as 4318 for NVIDIA.
      {"VENDOR_ID", set<&Settings::vendor_id>},
      // Its number of compute units.
      {"UNITS", set<&Settings::units>},
      // Its bytes of global memory. The first use of a buffer that no longer fits fails.
      {"MEMORY", set<&Settings::memory>},
      // How many of those bytes other programs leave free.
      {"USABLE_MEMORY", set<&Settings::usable_memory>},
      // 1: a buffer takes its memory when it is created, and fails there.
      {"EAGER_MEMORY", set<&Settings::eager_memory>},
      // The error for a buffer that does not fit. Intel gives -6, which is CL_OUT_OF_HOST_MEMORY.
      {"FULL_ERROR", set<&Settings::full_error>},
      // Its largest allocation; by default a quarter of MEMORY, or the share that HABITS gives.
      {"ALLOCATION", set<&Settings::allocation>},
      // offsets: wrong ids, with no error, for offsets from 2^31. ranges: more than 2^32 items are rejected.
      {"QUIRKS", set<&Settings::quirks>},

      // amd or intel: the device answers and launches as that vendor's GPU runtime does; see habits.hpp. This
      // changes the defaults of other settings.
      {"HABITS", set<&Settings::habits>},
      // With HABITS, the most items in a work-group of a user's kernel. By default 256 for amd, and 512 for
      // intel.
      {"KERNEL_LIMIT", set<&Settings::kernel_limit>},
  };
  const auto found = table.find(name);
  if (found == table.end()) throw std::invalid_argument("unknown name");
  found->second(all, text);
}

void assign_from_environment(Settings& all) {
  constexpr std::string_view prefix = "STINT_SIM_";
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view variable = *entry;
    if (!variable.starts_with(prefix)) continue;
    variable.remove_prefix(prefix.size());
    const auto equals = variable.find('=');
    try {
      assign(all, variable.substr(0, equals), variable.substr(equals + 1));
    } catch (const std::invalid_argument& problem) {
      fmt::print(stderr, "simulated driver: {}: {}\n", *entry, problem.what());
      std::_Exit(EXIT_FAILURE);
    }
  }
}

Settings read_environment() {
  Settings all;
  assign_from_environment(all);
  if (all.habits) {
    assume_habits(all, *all.habits);
    assign_from_environment(all);  // What is set by name wins over a habit.
  }
  if (all.memory && !all.allocation) all.allocation = *all.memory * all.allocation_percent / 100;
  if (!all.usable_memory) all.usable_memory = all.memory;
  return all;
}

}  // namespace

const char* name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }
const char* name_of(Place place) { return place_names.at(static_cast<std::size_t>(place)); }
const char* name_of(Phase phase) { return phase_names.at(static_cast<std::size_t>(phase)); }

const Settings& settings() {
  static const auto* const all = new Settings(read_environment());
  return *all;
}

}  // namespace stint::driver
