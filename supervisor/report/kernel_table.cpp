#include "supervisor/report/kernel_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "supervisor/report/console.hpp"

namespace stint {

const KernelRecord& add_to_kernels(std::vector<KernelRecord>& kernels, const KernelRecord& more) {
  constexpr std::size_t most_kernels = 500;
  auto found = std::ranges::find(kernels, more.name, &KernelRecord::name);
  if (found != kernels.end()) return *found += more;
  if (kernels.size() <= most_kernels)
    kernels.push_back({kernels.size() < most_kernels ? more.name : "(all others)"});
  return kernels.back() += more;
}

std::vector<KernelRecord> kernels_to_show(const Status& status) {
  auto kernels = status.kernels;
  std::ranges::stable_sort(kernels, std::greater(), &KernelRecord::longest_launch_s);
  for (auto& kernel : kernels) {
    if (kernel.treatment != Treatment::cut) continue;
    kernel.reason =
        status.watchdog_s && kernel.longest_launch_s >= *status.watchdog_s
            ? "a launch would meet the watchdog's limit of " + time_text(Seconds(*status.watchdog_s))
            : "a launch may take longer than a slice";
  }
  return kernels;
}

// This is twice the share that the pacer allows itself.
bool came_near_limit(const KernelRecord& kernel, std::optional<double> watchdog_s) {
  return watchdog_s && kernel.longest_slice_s >= 2 * slice_ceiling_share * *watchdog_s;
}

bool had_kernel_trouble(const Status& status) {
  return status.counters.restarts > 0 || std::ranges::any_of(status.kernels, [&](const KernelRecord& kernel) {
           return came_near_limit(kernel, status.watchdog_s);
         });
}

std::string kernel_table(const Status& status) {
  constexpr std::size_t most_rows = 15;
  const auto time = [](double seconds) { return time_text(Seconds(seconds)); };
  std::vector<std::vector<std::string>> rows{
      {"kernel", "launches", "on the device", "longest launch", "longest slice", "it ran"}};
  std::size_t left_out = 0;
  for (const auto& kernel : kernels_to_show(status)) {
    const bool is_risk =
        kernel.treatment == Treatment::unprotected || came_near_limit(kernel, status.watchdog_s);
    if (rows.size() > most_rows && !is_risk) {
      ++left_out;
      continue;
    }
    rows.push_back({kernel.name, count_text(kernel.launches), time(kernel.device_s),
                    time(kernel.longest_launch_s), time(kernel.longest_slice_s),
                    to_text(kernel.treatment) + (kernel.reason.empty() ? "" : ", because " + kernel.reason)});
  }
  if (status.kernels.empty()) return "";
  return table_text(rows) +
         (left_out == 0 ? "" : fmt::format("`stint status --json` has {} more.\n", count_text(left_out)));
}

}  // namespace stint
