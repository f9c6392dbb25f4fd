#pragma once

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "shared/base/element_type.hpp"
#include "shared/base/error.hpp"
#include "shared/base/units.hpp"

namespace stint {

// How structs become JSON and back. Only the few files that list keys include this, since the library is slow
// to compile. A struct takes part through a function `void fields(Fields&, TheStruct&)` that names each key.

using Json = nlohmann::json;

// JSON holds only UTF-8, but paths and sources may be any bytes. In what Stint reads back, such a string or
// key is a NUL character and then its bytes in hex.
std::string exact_json_line(const Json& json);
Json parse_exact_json(std::string_view text);

template <typename T>
Json to_json_value(const T& value);
template <typename T>
void from_json_value(const Json& json, T& value);

// Reads or writes one struct's keys. A key that the reader does not know is ignored.
class Fields {
 public:
  static Fields writing(Json& out) { return {nullptr, &out}; }
  static Fields reading(const Json& in) { return {&in, nullptr}; }

  [[nodiscard]] bool is_reading() const { return in_ != nullptr; }

  // Use this form for a key that every stored file has.
  template <typename T>
  void operator()(const char* key, T& value) {
    named_.emplace_back(key);
    if (in_ != nullptr) return from_json_value(in_->at(key), value);
    (*out_)[key] = to_json_value(value);
  }

  // Use this form for a key that came after the first release. `if_absent` must mean what older files meant,
  // and must never change.
  template <typename T>
  void operator()(const char* key, T& value, const std::type_identity_t<T>& if_absent) {
    if (in_ != nullptr && !in_->contains(key)) return void(value = if_absent);
    (*this)(key, value);
  }

  // Call this last. It stands for every key that has not been named, as the text of one object.
  void others(std::string& text);

 private:
  Fields(const Json* in, Json* out) : in_(in), out_(out) {}

  const Json* in_;
  Json* out_;
  std::vector<std::string_view> named_;
};

// An enum is never written by its position. It takes part through a function `EnumNumbers<E> numbers_of(E)`.
template <typename Enum>
using EnumNumbers = std::vector<std::pair<Enum, int>>;

template <typename T, template <typename...> typename Template>
constexpr bool is_instance_of = false;
template <template <typename...> typename Template, typename... Ts>
constexpr bool is_instance_of<Template<Ts...>, Template> = true;

template <typename T>
Json to_json_value(const T& value) {
  if constexpr (requires(Json json) { write_json(json, value); }) {
    Json json;
    write_json(json, value);
    return json;
  } else if constexpr (std::is_same_v<T, ElementType>) {
    return traits(value).name;
  } else if constexpr (std::is_enum_v<T>) {
    for (const auto& [known, number] : numbers_of(value)) {
      if (known == value) return number;
    }
    fail(ExitCode::bug, "A value of an enum has no fixed number.");
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<T, Seconds>) {
    return value.count();
  } else if constexpr (is_instance_of<T, std::optional>) {
    return value ? to_json_value(*value) : Json();
  } else if constexpr (is_instance_of<T, std::map>) {
    Json json = Json::object();
    for (const auto& [key, item] : value) json[key] = to_json_value(item);
    return json;
  } else if constexpr (std::ranges::range<T>) {
    Json json = Json::array();
    for (const auto& item : value) json.push_back(to_json_value(item));
    return json;
  } else {
    Json json = Json::object();
    Fields out = Fields::writing(json);
    fields(out, const_cast<T&>(value));  // Writing changes no field.
    return json;
  }
}

template <typename T>
void from_json_value(const Json& json, T& value) {
  if constexpr (requires { read_json(json, value); }) {
    read_json(json, value);
  } else if constexpr (std::is_same_v<T, ElementType>) {
    value = element_type_named(json.get<std::string>()).value();
  } else if constexpr (std::is_enum_v<T>) {
    for (const auto& [known, number] : numbers_of(value)) {
      if (json == number) return void(value = known);
    }
    throw std::out_of_range("a number stands for no known value");
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    // A plain get would cast a number that is out of range.
    value = json.get_ref<const Json::number_unsigned_t&>();
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    value = json.get<T>();
  } else if constexpr (std::is_same_v<T, Seconds>) {
    value = Seconds(json.get<double>());
  } else if constexpr (is_instance_of<T, std::optional>) {
    value.reset();
    if (!json.is_null()) from_json_value(json, value.emplace());
  } else if constexpr (is_instance_of<T, std::map>) {
    value.clear();
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) from_json_value(item, value[key]);
  } else if constexpr (std::ranges::range<T>) {
    if constexpr (is_instance_of<T, std::vector>) value.resize(json.get_ref<const Json::array_t&>().size());
    for (std::size_t i = 0; i < value.size(); ++i) from_json_value(json.at(i), value[i]);
  } else {
    Fields in = Fields::reading(json);
    fields(in, value);
  }
}

}  // namespace stint
