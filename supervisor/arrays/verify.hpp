#pragma once

#include <string>
#include <vector>

#include "supervisor/folder/slot_files.hpp"

namespace stint {

// Checks every checksum of a run's folder or of one checkpoint file, and returns what is damaged. The run may
// be running.
std::vector<Fault> verify_checksums(const std::string& target);

}  // namespace stint
