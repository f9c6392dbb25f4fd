#pragma once

#include "client/core/platform.hpp"

namespace stint::client {

// A real device with its own name and limits, less the features that the client does not carry through.
class Device final : public ObjectOf<cl_device_id, CL_INVALID_DEVICE> {
 public:
  Device(const Platform& owner, std::uint32_t index_in_platform, const journal::CatalogueDevice& real);

  [[nodiscard]] bool has_extension(std::string_view name) const;

  const Platform& platform;
  const std::uint32_t index;
  Answers answers;
  // Every launch is checked against these.
  const std::size_t most_group_items;
  const std::vector<std::size_t> most_local;
  const cl_uint address_bits;
};

}  // namespace stint::client
