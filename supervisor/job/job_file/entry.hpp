#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/error.hpp"
#include "shared/base/number.hpp"

namespace stint {

// An entry is a value of the job file, with its place in the file. Asking for it as the wrong kind is a
// bad-input error.
struct Entry {
  enum class Kind { boolean, number, text, list, table };

  Kind kind = Kind::table;
  std::string key;     // The items of a list have the list's key.
  std::string origin;  // "heat.toml:14"
  Number number;       // 0 or 1 for a boolean
  std::string string;
  std::vector<Entry> items;  // in the file's order

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  // A bare value counts as a list of one.
  [[nodiscard]] std::span<const Entry> list() const;
  [[nodiscard]] std::span<const Entry> table() const;
  // Returns the index of the entry's text among `words`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& words) const;

  [[nodiscard]] const Entry* find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] const Entry& at(std::string_view name) const;
  // Returns the entry that a message about `name` should point at. That is this table if `name` is missing.
  [[nodiscard]] const Entry& place_of(std::string_view name) const { return has(name) ? at(name) : *this; }
  // These two treat a missing key as empty.
  [[nodiscard]] std::span<const Entry> list_at(std::string_view name) const;
  [[nodiscard]] std::span<const Entry> table_at(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  void allow_only(const std::vector<std::string>& known) const;

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const {
    stint::refuse("{}: {}", origin, fmt::format(message, std::forward<Args>(args)...));
  }
};

}  // namespace stint
