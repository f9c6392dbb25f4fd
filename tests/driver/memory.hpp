// The device's memory. By default a buffer takes its share at its first use, as on NVIDIA's driver.
#pragma once

#include "tests/driver/layer.hpp"

namespace stint::driver {

// Each returns false if there is no room: for the buffer, or for those that are the kernel's arguments.
bool make_resident(cl_mem buffer);
bool make_resident(cl_kernel kernel);

}  // namespace stint::driver
