#pragma once

#include "shared/journal/meeting_place.hpp"
#include "worker/opencl/opencl.hpp"

namespace stint::exec {

// Asks the real drivers every query, and makes no context.
journal::Catalogue read_catalogue();

// The real devices that a request names, in its order. A no-device error where the catalogue, which the
// program has seen, now names another device in one of those places.
std::vector<cl::Device> requested_devices(const journal::Catalogue& catalogue,
                                          const journal::ContextRequest& request);

}  // namespace stint::exec
