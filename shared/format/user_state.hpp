#pragma once

#include <string>
#include <vector>

#include "shared/format/settings.hpp"

// These are the files about runs and drivers in the user's state folder. No run depends on them.
namespace stint {

// Says where one of the user's runs is.
struct KnownRun {
  std::string folder;  // absolute
};

// Says where one of Stint's temporary folders is.
struct KnownScratch {
  std::string folder;
  std::string machine;
};

// Every supervisor has a ticket for as long as it lives.
struct Ticket {
  std::string folder;              // absolute
  std::vector<DeviceKey> devices;  // Without any, it may use every device.
  bool has_turn = false;           // It no longer waits, or never did.
  std::string inside;  // This is the folder of the run whose program has started this one, if any.
};

// These kernels have had work-items that were too long for one launch. The newest comes last.
struct KnownLongKernels {
  std::vector<std::uint64_t> keys;
};

// Stint has passed its check on this driver.
struct CheckedDriver {
  std::string platform;
  std::string device;
  std::string driver;   // its version
  std::string stint;    // Stint's version
  std::string kernels;  // a checksum of Stint's own kernels

  bool operator==(const CheckedDriver&) const = default;
};

}  // namespace stint
