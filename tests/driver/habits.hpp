// The habits of AMD's and Intel's GPU runtimes, played over the real runtime, whose compiler stays in use.
// A comment names the file in which each was read: in ROCm/clr of October 2024 for AMD, and in
// intel/compute-runtime of August 2026 for Intel.
#pragma once

#include <array>

#include "tests/driver/layer.hpp"
#include "tests/driver/settings.hpp"

namespace stint::driver {

using Extents = std::array<size_t, 3>;

struct Geometry {
  cl_uint dimensions = 1;
  Extents offset{};
  Extents global{1, 1, 1};
  Extents local{};  // zeros where the runtime chooses
};

// Sets what the vendor's habits imply for the other settings. Each can still be set by itself.
void assume_habits(Settings& all, Vendor vendor);

// Each lays the habits over entry points that the layer has replaced already.
void add_device_habits(cl_icd_dispatch& table);
void add_program_habits(cl_icd_dispatch& table);

// Checks a launch as the vendor's runtime does, and turns it into what that runtime would run. That has a
// work-group size.
cl_int adapt_launch(cl_kernel kernel, Geometry& launch);

bool is_stints_own(cl_kernel kernel);

// The most items in a work-group of this kernel.
size_t group_limit(cl_kernel kernel);

// All zeros, unless the kernel has reqd_work_group_size.
Extents required_group(cl_kernel kernel);

cl_ulong local_bytes(cl_kernel kernel);

}  // namespace stint::driver
