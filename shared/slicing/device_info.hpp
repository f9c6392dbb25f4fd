#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/element_type.hpp"

// Holds what a worker finds out about a device from its driver.
namespace stint {

struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string driver;
  std::string address;  // This is its UUID or its place on the bus, where the driver tells.
  std::string type;     // "GPU", "CPU" or "accelerator"
  std::uint32_t vendor_id = 0;
  std::uint64_t compute_units = 1;
  std::uint64_t most_group_items = 1;
  std::array<std::uint64_t, 3> most_local{1, 1, 1};
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t constant_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t most_buffer_bytes = 0;
  bool shares_host_memory = false;
  std::optional<bool> nvidia_times_out;

  [[nodiscard]] bool is_cpu() const { return type == "CPU"; }
  // Microsoft's OpenCLOn12 runs on Direct3D, and lists every GPU once more under its vendor's id.
  [[nodiscard]] bool is_on_direct3d() const { return platform == "OpenCLOn12"; }
  // Oclgrind runs commands on the thread that flushes them, and has no locks.
  [[nodiscard]] bool is_thread_safe() const { return platform != "Oclgrind"; }
  // PoCL frees a released sub-buffer, or an image over a buffer, under queued commands that still need it.
  [[nodiscard]] bool frees_views_early() const { return platform == "Portable Computing Language"; }
  // Returns whether slices of one launch may run at once, from several queues. OpenCL does not promise that
  // the result is exact, so this is true only where tests have shown that it is.
  [[nodiscard]] bool overlaps_slices() const {
    constexpr std::uint32_t nvidia = 0x10DE;
    return vendor_id == nvidia && !is_cpu() && !is_on_direct3d();
  }
  // Returns about how many items it takes to keep all of the device busy. Intel's compute unit is one
  // execution unit, with seven or eight threads of up to 32 items. Other vendors count a whole
  // multiprocessor.
  [[nodiscard]] std::uint64_t filling_items() const {
    constexpr std::uint32_t intel = 0x8086;
    constexpr std::uint64_t items_in_small_unit = 256;
    constexpr std::uint64_t items_in_multiprocessor = 2048;
    const bool has_small_units = is_cpu() || (vendor_id == intel && !is_on_direct3d());
    return compute_units * (has_small_units ? items_in_small_unit : items_in_multiprocessor);
  }
};

struct ParameterInfo {
  enum class Space { value, global, constant, local };
  std::string name;
  std::string type_name;  // as the source spells it
  Space space = Space::value;
  bool is_const = false;
  bool is_opaque = false;  // an image, sampler or pipe
  // This is the element type of the value or pointee, behind any typedef. A struct or void has none.
  std::optional<ElementType> element;
  std::uint64_t width = 1;  // A vector has this many components.
  std::uint64_t bytes = 0;  // This is the size of a value, or 0 if it is unknown.
};

struct KernelInfo {
  std::string name;
  std::vector<ParameterInfo> parameters;
  std::array<std::uint64_t, 3> required_local{};  // zeros unless the source has reqd_work_group_size
  std::uint64_t most_group_items = 1;
  std::uint64_t local_memory_bytes = 0;

  // The answer rests on what the driver reports about the kernel.
  [[nodiscard]] bool uses_local_memory() const {
    return local_memory_bytes > 0 ||
           std::ranges::count(parameters, ParameterInfo::Space::local, &ParameterInfo::space) > 0;
  }
};

}  // namespace stint
