#pragma once

#include <optional>
#include <string_view>

#include "client/core/device.hpp"
#include "shared/journal/programs.hpp"

// A program gets the driver's own binaries, so they also work without Stint. A launch can be cut only if it
// is known how its binary was made. So each recipe is kept in the user's state folder, under the binary's
// checksum.
namespace stint::client {

// If the folder cannot be written, the binary will later count as one from elsewhere.
void remember_binary(const Device& device, std::string_view binary, const journal::Recipe& recipe);
// The recipe is complete, and holds the binary.
std::optional<journal::Recipe> recipe_of_binary(const Device& device, std::string_view binary);

}  // namespace stint::client
