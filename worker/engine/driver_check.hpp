#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/slicing/range.hpp"
#include "worker/kernel/launcher.hpp"
#include "worker/queue/channel.hpp"

namespace stint {

// Returns a checksum of all the OpenCL C that Stint gives to drivers.
std::string own_kernels_checksum();

// Runs Stint's own kernels and some small cut launches on a device, and compares them with answers that the
// host computes. It has a context of its own, and runs none of the user's code.
class DriverCheck {
 public:
  // `phases` must outlive the check.
  DriverCheck(const cl::Device& device, PhaseReporter& phases);

  // Announces each step as a phase, and throws at the first that fails.
  void run();

 private:
  void begin(const std::string& step, Seconds deadline);
  template <typename T>
  cl::Buffer uploaded(std::vector<T> values) const;
  template <typename T>
  std::vector<T> downloaded(const cl::Buffer& buffer) const;
  void enqueue(const Kernel& kernel, unsigned dimensions, const Box& box, const Extents& local) const;

  void check_transfers() const;
  void check_note();
  void check_digest();
  void check_transpose();
  void check_launches();
  void check_cut(Launcher& launcher, const Range& range, const Extents& offset, bool compiles_layout);
  void check_whole(const Range& range, const Extents& offset);

  PhaseReporter& phases_;
  Device device_;
  cl::CommandQueue queue_;
  std::optional<Module> module_;
};

}  // namespace stint
