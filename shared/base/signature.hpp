#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "shared/base/keyed.hpp"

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
  bool may_be_empty = false;  // The driver takes local memory of no bytes for it.
  bool may_lose_const =
      false;  // It points to const, but a program's kernel may write through it all the same.

  // PoCL's headers rename the built-in functions with macros, and so also a parameter called `step`.
  [[nodiscard]] std::string_view name_in_source() const {
    return std::string_view(name).substr(name.starts_with("_cl_") ? 4 : 0);
  }
  static auto fields(auto& s) {
    return std::tuple(keyed("kind", s.kind), keyed("bytes", s.bytes), keyed("name", s.name),
                      keyed("type_name", s.type_name), keyed("address_qualifier", s.address_qualifier),
                      keyed("access_qualifier", s.access_qualifier),
                      keyed("type_qualifier", s.type_qualifier), keyed("may_be_empty", s.may_be_empty),
                      keyed("may_lose_const", s.may_lose_const));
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
    return std::tuple(keyed("name", s.name), keyed("attributes", s.attributes),
                      keyed("parameters", s.parameters), keyed("required_local", s.required_local),
                      keyed("most_group_items", s.most_group_items),
                      keyed("preferred_multiple", s.preferred_multiple), keyed("local_bytes", s.local_bytes),
                      keyed("private_bytes", s.private_bytes));
  }
};

}  // namespace stint
