#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// What a driver says about a kernel, in the driver's own terms.
namespace stint {

struct Parameter {
  enum class Kind : std::uint8_t { unknown = 0, value = 1, buffer = 2, local = 3, image = 4, sampler = 5 };
  Kind kind = Kind::unknown;  // a foreign binary may not tell, and then all else is empty
  std::uint32_t bytes = 0;    // of a value, where the driver insists on one size
  std::string name;
  std::string type_name;
  std::uint32_t address_qualifier = 0;
  std::uint32_t access_qualifier = 0;
  std::uint64_t type_qualifier = 0;

  // PoCL's headers rename the built-in functions with macros, and so also a parameter called `step`.
  [[nodiscard]] std::string_view name_in_source() const {
    return std::string_view(name).substr(name.starts_with("_cl_") ? 4 : 0);
  }
  static auto fields(auto& s) {
    return std::tie(s.kind, s.bytes, s.name, s.type_name, s.address_qualifier, s.access_qualifier,
                    s.type_qualifier);
  }
};

struct KernelDescription {
  std::string name;
  std::string attributes;
  std::vector<Parameter> parameters;
  std::array<std::uint64_t, 3> required_local{};
  std::uint64_t most_group_items = 0;
  std::uint64_t preferred_multiple = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t private_bytes = 0;
  static auto fields(auto& s) {
    return std::tie(s.name, s.attributes, s.parameters, s.required_local, s.most_group_items,
                    s.preferred_multiple, s.local_bytes, s.private_bytes);
  }
};

}  // namespace stint
