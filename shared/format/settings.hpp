#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"

namespace stint {

// Identifies a device, so that a resume finds it even if the order of the devices has changed.
struct DeviceKey {
  std::string name;
  std::string address;
  std::uint64_t twin = 0;  // This many devices with the same name and address come before it.

  bool operator==(const DeviceKey&) const = default;
};

struct ResetLimit {
  std::uint64_t count = 0;  // 0 is off
  Seconds window{};
};

// Holds the flags that a resume keeps. A flag that is not set has its default.
struct Settings {
  std::optional<std::string> device;  // as typed
  std::vector<DeviceKey> chosen;
  std::optional<Seconds> slice;
  std::optional<Seconds> watchdog;  // 0 is none
  std::optional<Seconds> checkpoint_every;
  std::optional<Seconds> sync_every;
  std::optional<ResetLimit> reset_limit;
  std::optional<std::uint64_t> device_memory;
  std::optional<double> recheck_percent;
  std::optional<std::uint64_t> expect_rows;
  std::optional<bool> allow_sleep;
  std::optional<std::vector<std::string>> suspend;

  // Returns these settings, with each one that is not set taken from `last`.
  [[nodiscard]] Settings over(const Settings& last) const {
    Settings merged = *this;
    const auto keep = [&](auto... flag) { ((merged.*flag = merged.*flag ? merged.*flag : last.*flag), ...); };
    keep(&Settings::device, &Settings::slice, &Settings::watchdog, &Settings::checkpoint_every,
         &Settings::sync_every, &Settings::reset_limit, &Settings::device_memory, &Settings::recheck_percent,
         &Settings::expect_rows, &Settings::allow_sleep, &Settings::suspend);
    if (!device) merged.chosen = last.chosen;
    return merged;
  }

  [[nodiscard]] Seconds sync_interval() const { return sync_every.value_or(60s); }
};

}  // namespace stint
