#pragma once

#include "shared/journal/meeting_place.hpp"
#include "worker/opencl/opencl.hpp"

namespace stint::exec {

// Carries out an order::WriteCatalogue. It asks the real drivers every query, and makes no context.
void write_catalogue(const std::string& file);

// The real devices that a request names, in its order. A no-device error where the catalogue, which the
// program has seen, now names another device in one of those places.
std::vector<cl::Device> requested_devices(const journal::MeetingPlace& place,
                                          const journal::ContextRequest& request);

}  // namespace stint::exec
