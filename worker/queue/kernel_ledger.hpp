#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/format/kernel_record.hpp"
#include "shared/slicing/cursor.hpp"

namespace stint {

// Adds up what each kernel has done on the device, until the supervisor is told. Only the worker's main
// thread uses it.
class KernelLedger {
 public:
  using Id = std::size_t;
  // These launches of one slice had no events of their own.
  struct Untimed {
    Id kernel = 0;
    std::uint64_t launches = 0;
  };

  Id id_of(const std::string& name);
  // Call this when the part of a launch that starts at this cursor is enqueued.
  void count_part(Id kernel, const Cursor& at, bool is_cut);
  void treat(Id kernel, Treatment how, const std::string& reason);

  // Call these in the order of the launches. `longest` is the most that a watchdog saw of the part.
  void add_time(Id kernel, const Cursor& at, Seconds time, Seconds longest);
  // Shares the time out by what each kernel took when it was last timed.
  void share_time(const std::vector<Untimed>& untimed, Seconds time);

  // The launch that was last timed has had this much. An attempt that starts within a launch sets it.
  Seconds launch_time{};

  [[nodiscard]] bool has_news() const { return !changed_.empty(); }
  // Returns whether the news is worth a message now. A program's worker may be ended at any time, so that is
  // so at once for a new kernel, and often while the worker is young.
  [[nodiscard]] bool is_due() const;
  // Returns what has happened since the last call.
  std::vector<KernelRecord> take_news();

 private:
  struct Entry {
    KernelRecord news;
    double last_time_s = 0;
    Treatment told = Treatment::whole;
    bool is_changed = false;
  };

  KernelRecord& change(Id kernel);

  std::unordered_map<std::string, Id> ids_;
  std::vector<Entry> entries_;
  std::vector<Id> changed_;
  bool is_urgent_ = false;
  Clock::time_point began_;  // The newest kernel was first launched then.
  Clock::time_point taken_;
};

}  // namespace stint
