#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace stint {

// Says what Stint has done with a kernel's launches. Where they differ, the last in this order counts.
enum class Treatment { whole, cut, suspended, unprotected };
// These words are stored and printed, so they never change.
constexpr std::array treatment_words{"whole", "cut", "suspended", "unprotected"};

inline std::string to_text(Treatment how) { return treatment_words.at(static_cast<std::size_t>(how)); }

// Sums up the launches of all kernels of one name. Work that is done again after a failure counts again.
struct KernelRecord {
  std::string name;
  std::uint64_t launches = 0;
  double device_s = 0;
  double longest_launch_s = 0;  // This is the sum of that launch's slices, so far.
  double longest_slice_s = 0;
  Treatment treatment = Treatment::whole;
  std::string reason;  // This ends a sentence that starts with "because".

  void treat(Treatment how, const std::string& why) {
    if (how < treatment || (how == treatment && !reason.empty())) return;
    treatment = how;
    reason = why;
  }

  KernelRecord& operator+=(const KernelRecord& other) {
    launches += other.launches;
    device_s += other.device_s;
    longest_launch_s = std::max(longest_launch_s, other.longest_launch_s);
    longest_slice_s = std::max(longest_slice_s, other.longest_slice_s);
    treat(other.treatment, other.reason);
    return *this;
  }
};

}  // namespace stint
