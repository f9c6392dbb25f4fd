#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/base/units.hpp"

// The address to which the current function will return. Only POSIX has a use for it.
#ifdef _MSC_VER
#define STINT_CALLER nullptr
#else
#define STINT_CALLER __builtin_return_address(0)
#endif

// Finds out how one process looks for OpenCL drivers, so that another can look in the same way.
namespace stint {

// On Windows the names are in upper case.
using Environment = std::map<std::string, std::string>;

// Both use entries of the form NAME=value.
std::vector<std::string> entries_of(const Environment& environment);
Environment environment_from(const std::vector<std::string>& entries);

struct DriverSearch {
  std::string loader;  // This is the loader's file, and is empty where there is no loader.
  // The loader looks in these before the system's folders, for a driver and for what the driver needs.
  std::vector<std::string> library_folders;
  Environment environment;
};

// Returns this process's variables. Paths that lead to drivers are absolute, so they hold in any folder.
Environment driver_environment();

// Returns false where the code at this address has a loader built in, which no other process can load.
bool is_in_a_loader(const void* address);
// Describes the loader at this address. For any other address, it describes the one that this process would
// get by the loader's usual name. No driver is loaded.
DriverSearch driver_search(const void* address = nullptr);

// Returns the variables with which a program that links the loader by its usual name searches in this way.
// They may refer to what this call puts into `private_folder`.
Environment environment_to_search(const DriverSearch& search, const Path& private_folder);

}  // namespace stint
