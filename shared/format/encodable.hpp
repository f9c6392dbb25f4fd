#pragma once

#include "shared/format/encoding.hpp"
#include "shared/format/fields.hpp"

namespace stint {

// These are the definitions behind encoding.hpp. Only the files that list keys include them.

template <typename T>
std::string encode(const T& value) {
  return exact_json_line(to_json_value(value));
}

template <typename T>
T decode(std::string_view text, const std::string& source) {
  try {
    T value{};
    from_json_value(parse_exact_json(text), value);
    return value;
  } catch (const std::exception& error) {
    fail(ExitCode::storage, "{} is damaged: {:.200}", source, error.what());
  }
}

// Makes encode() and decode() of a type available to files that include only encoding.hpp.
#define STINT_ENCODABLE(T)                  \
  template std::string encode<T>(const T&); \
  template T decode<T>(std::string_view, const std::string&);

// Lists the keys of a struct that is sent and never stored. They are the names of its members.
#define STINT_FIELD(name) field(#name, value.name);
#define STINT_MESSAGE_KEYS(Type, ...)                                   \
  void fields(Fields& field, Type& value) {                             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(STINT_FIELD, __VA_ARGS__)) \
  }

}  // namespace stint
