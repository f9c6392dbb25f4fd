#include "supervisor/job/job_file/entry.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"

namespace stint {

bool Entry::boolean() const {
  if (kind != Kind::boolean) refuse("'{}' must be true or false, without quotes.", key);
  return as_double(number) != 0;
}

const std::string& Entry::text() const {
  if (kind != Kind::text) refuse("'{}' must be text in quotes.", key);
  return string;
}

std::span<const Entry> Entry::list() const {
  return kind == Kind::list ? std::span(items) : std::span(this, 1);
}

std::span<const Entry> Entry::table() const {
  if (kind != Kind::table) refuse("'{}' must be a table: a [heading] with keys under it.", key);
  return items;
}

std::size_t Entry::choice(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, text());
  if (found == words.end()) refuse("'{}' cannot be \"{}\". {}", key, string, suggestion(string, words));
  return static_cast<std::size_t>(found - words.begin());
}

const Entry* Entry::find(std::string_view name) const {
  const auto all = table();
  const auto found = std::ranges::find(all, name, &Entry::key);
  return found == all.end() ? nullptr : &*found;
}

const Entry& Entry::at(std::string_view name) const {
  const Entry* found = find(name);
  if (found == nullptr) refuse("{} needs '{}'.", key.empty() ? "the job" : fmt::format("'{}'", key), name);
  return *found;
}

std::span<const Entry> Entry::list_at(std::string_view name) const {
  return has(name) ? at(name).list() : std::span<const Entry>();
}

std::span<const Entry> Entry::table_at(std::string_view name) const {
  return has(name) ? at(name).table() : std::span<const Entry>();
}

std::vector<std::string> Entry::keys() const { return list_of(table(), &Entry::key); }

void Entry::allow_only(const std::vector<std::string>& known) const {
  for (const auto& item : table()) {
    if (std::ranges::find(known, item.key) != known.end()) continue;
    item.refuse("unknown key '{}'{}. {}", item.key, key.empty() ? "" : fmt::format(" in '{}'", key),
                suggestion(item.key, known));
  }
}

}  // namespace stint
