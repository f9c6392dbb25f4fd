#pragma once

#include <string>

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// This is `stint import`. The run keeps a copy of the data, so the file may change or go afterwards.
Change import_buffer(const RunLayout& run, const std::string& name, const Path& file);

// If the file holds data that a change gave this buffer, makes the run's copy of it anew and returns true.
bool restore_import(const RunLayout& run, const Plan& first, const std::string& name, const Path& file);

}  // namespace stint
