#include "supervisor/device/device_choice.hpp"

#include <algorithm>
#include <sstream>

#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/list_of.hpp"

namespace stint {
namespace {

[[noreturn]] void no_such_device(const std::vector<DeviceInfo>& devices, const std::string& what) {
  std::string list;
  for (std::size_t i = 0; i < devices.size(); ++i) list += fmt::format("\n  {}  {}", i, devices[i].name);
  fail(ExitCode::no_device, "{}\nChoose with --device, by number or part of a name:{}", what, list);
}

// Returns whether OpenCLOn12 lists a device that another driver serves better. That is a GPU whose vendor's
// driver is installed, or Microsoft's own software renderer.
bool is_duplicate(const DeviceInfo& device, const std::vector<DeviceInfo>& devices) {
  constexpr std::uint32_t microsoft = 0x1414;
  return device.is_on_direct3d() && std::ranges::any_of(devices, [&](const DeviceInfo& other) {
           if (device.vendor_id == microsoft) return other.vendor_id != microsoft;
           return !other.is_on_direct3d() && other.type == "GPU" && other.vendor_id == device.vendor_id;
         });
}

std::size_t named_device(const std::vector<DeviceInfo>& devices, const std::string& word) {
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (word == std::to_string(i)) return i;
  }
  // A short number is a place in the list, and not part of a name such as "RTX 3070".
  const bool is_place = word.size() < 3 && word.find_first_not_of("0123456789") == std::string::npos;
  std::optional<std::size_t> duplicate;
  for (std::size_t i = 0; i < devices.size() && !is_place; ++i) {
    const auto name = fmt::format("{} {} {}", devices[i].name, devices[i].platform, devices[i].type);
    if (word.empty() || in_lower_case(name).find(in_lower_case(word)) == std::string::npos) continue;
    if (!is_duplicate(devices[i], devices)) return i;
    duplicate = duplicate.value_or(i);
  }
  if (duplicate) return *duplicate;
  no_such_device(devices, fmt::format("There is no device \"{}\".", word));
}

}  // namespace

DeviceKey key_of(const std::vector<DeviceInfo>& devices, std::size_t number) {
  DeviceKey key{devices[number].name, devices[number].address};
  for (std::size_t i = 0; i < number; ++i)
    key.twin += devices[i].name == key.name && devices[i].address == key.address ? 1 : 0;
  return key;
}

std::optional<std::size_t> find_device(const std::vector<DeviceInfo>& devices, const DeviceKey& key) {
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (key_of(devices, i) == key) return i;
  }
  return std::nullopt;
}

void require_a_device(const std::vector<DeviceInfo>& devices) {
  if (devices.empty()) {
    fail(ExitCode::no_device,
         "No OpenCL device was found.\n"
         "Install your GPU's driver from NVIDIA, AMD or Intel. On Linux without a GPU, install PoCL (Debian: "
         "pocl-opencl-icd).");
  }
}

std::vector<DeviceKey> choose_devices(const std::vector<DeviceInfo>& devices, const Settings& settings) {
  require_a_device(devices);
  std::vector<std::size_t> numbers;
  for (const auto& key : settings.chosen) {
    auto number = find_device(devices, key);
    const auto namesakes = std::ranges::count(devices, key.name, &DeviceInfo::name);
    // On another machine, or after a driver update, the one device of that name is the one meant.
    if (!number && settings.chosen.size() == 1 && namesakes == 1)
      number = std::ranges::find(devices, key.name, &DeviceInfo::name) - devices.begin();
    if (!number)
      no_such_device(devices, fmt::format("The run was on {}{}, which is not here now.",
                                          namesakes > 0 ? "another " : "", key.name));
    numbers.push_back(*number);
  }
  if (numbers.empty() && settings.device == "all") {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      if (!is_duplicate(devices[i], devices)) numbers.push_back(i);
    }
  } else if (numbers.empty() && settings.device) {
    std::istringstream list(*settings.device + ",");
    for (std::string word; std::getline(list >> std::ws, word, ',');) {
      const auto number = named_device(devices, word);
      if (std::ranges::find(numbers, number) != numbers.end())
        refuse("--device names {} twice.", devices[number].name);
      numbers.push_back(number);
    }
  } else if (numbers.empty()) {
    const auto rank = [&](const DeviceInfo& device) {
      return std::tuple(!is_duplicate(device, devices), device.type == "GPU", !device.is_cpu(),
                        !device.is_on_direct3d(), !device.shares_host_memory, device.memory_bytes);
    };
    numbers.push_back(
        static_cast<std::size_t>(std::ranges::max_element(devices, {}, rank) - devices.begin()));
  }
  return list_of(numbers, [&](std::size_t number) { return key_of(devices, number); });
}

Watchdog watchdog_of(const DeviceInfo& device, const Settings& settings) {
  Watchdog watchdog = device.is_cpu() ? Watchdog{std::nullopt, false, "a CPU has none"}
                                      : gpu_watchdog({device.vendor_id, device.nvidia_times_out});
  if (settings.watchdog) {
    watchdog.limit = *settings.watchdog > 0s ? settings.watchdog : std::nullopt;
    watchdog.assumed = false;
    watchdog.source = "--watchdog";
  }
  return watchdog;
}

ResetLimit reset_limit_of(const Watchdog& watchdog, const Settings& settings) {
  if (settings.reset_limit) return *settings.reset_limit;
  if (!watchdog.limit) return {};
  if (watchdog.most_resets == 0) return {3, 60s};
  // Leave some of the system's allowance to other programs.
  return {static_cast<std::uint64_t>(std::clamp(watchdog.most_resets - 2, 1, 3)), watchdog.reset_window};
}

std::string to_text(const Watchdog& watchdog) {
  return fmt::format("{}{}{}", watchdog.limit ? time_text(*watchdog.limit) : "none",
                     watchdog.assumed ? ", assumed" : "",
                     watchdog.source.empty() ? "" : fmt::format(" ({})", watchdog.source));
}

}  // namespace stint
