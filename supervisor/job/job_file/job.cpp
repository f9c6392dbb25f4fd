#include "supervisor/job/job_file/job.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "shared/base/letter_case.hpp"
#include "shared/base/nearest.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/input_file.hpp"

namespace stint {
namespace {

constexpr std::string_view backslash_hint =
    "Inside double quotes a backslash starts an escape. Write a Windows path with forward slashes, or in "
    "single quotes: 'C:\\data\\start.npy'.";

Entry to_entry(const toml::node& node, const std::string& key, const std::string& file) {
  Entry entry{.key = key,
              .origin = fmt::format("{}:{}", file, std::max<unsigned>(1, node.source().begin.line))};
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<std::string, const toml::node*>> children;
    for (const auto& [name, child] : *table) children.emplace_back(name.str(), &child);
    std::ranges::stable_sort(children, {},
                             [](const auto& child) { return child.second->source().begin.line; });
    for (const auto& [name, child] : children) entry.items.push_back(to_entry(*child, name, file));
  } else if (const auto* array = node.as_array()) {
    entry.kind = Entry::Kind::list;
    for (const auto& child : *array) entry.items.push_back(to_entry(child, key, file));
  } else if (const auto* text = node.as_string()) {
    entry.kind = Entry::Kind::text;
    entry.string = text->get();
  } else if (const auto* flag = node.as_boolean()) {
    entry.kind = Entry::Kind::boolean;
    entry.number = std::int64_t{flag->get() ? 1 : 0};
  } else if (node.is_number()) {
    entry.kind = Entry::Kind::number;
    entry.number =
        node.is_integer() ? Number(node.as_integer()->get()) : Number(node.as_floating_point()->get());
  } else {
    entry.refuse("'{}' is a date or time, which no key takes.", key);
  }
  return entry;
}

Entry parse_toml(const std::string& text, const std::string& file) {
  // The parser recurses for each dot of a key.
  std::size_t dots = 0;
  for (const char c : text) {
    dots = c == '.' ? dots + 1 : c == '\n' || c == ',' ? 0 : dots;
    if (dots > 1000) refuse("{} has a key or value with more than the limit of 1,000 dots.", file);
  }
  try {
    return to_entry(toml::parse(text), "", file);
  } catch (const toml::parse_error& error) {
    const std::string_view why = error.description();
    const bool escape = why.find("escape") != std::string::npos || why.find("unicode") != std::string::npos;
    const bool range = why.find("representable") != std::string::npos;
    refuse("{}:{}: {}.\n{}", file, error.source().begin.line, why,
           escape  ? backslash_hint
           : range ? "Write a ulong in hex and in quotes: \"0xFFFFFFFFFFFFFFFF\"."
                   : "A job file is TOML in UTF-8; text and expressions go in quotes.");
  }
}

void check_keys(const Job& job) {
  const Entry& root = job.root;
  root.allow_only({"source", "options", "params", "buffers", "stage", "steps", "tiles"});
  const auto within = [&](std::string_view key, std::size_t count, std::size_t most) {
    if (count > most) root.at(key).refuse("'{}' has {} entries, and the limit is {}.", key, count, most);
  };
  within("params", root.table_at("params").size(), most_params);
  within("buffers", root.table_at("buffers").size(), most_buffers);
  within("stage", root.list_at("stage").size(), most_stages);
  for (const auto& buffer : root.table_at("buffers")) {
    buffer.allow_only({"file", "format", "type", "shape", "fill", "values", "columns", "access", "save",
                       "merge", "stream", "normalized"});
  }
  if (root.list_at("stage").empty())
    root.refuse("the job has no stage.\nAdd [[stage]] with `kernel` and `global`.");
  for (const auto& stage : root.list_at("stage")) {
    stage.allow_only({"kernel", "global", "local", "args", "when", "repeat"});
  }
  job.section("steps").allow_only(
      {"count", "table", "reset", "record", "record_every", "swap", "until", "while"});
  job.section("tiles").allow_only({"buffers", "size", "select", "format"});
}

Entry* child(Entry* table, std::string_view name) {
  if (table == nullptr) return nullptr;
  const auto found = std::ranges::find(table->items, name, &Entry::key);
  return found == table->items.end() ? nullptr : &*found;
}

// Done once here, so that a job is the same job however it spells them.
void lower_keywords(Job& job) {
  const auto lower = [](Entry* table, std::initializer_list<std::string_view> keys) {
    for (const auto key : keys) {
      if (Entry* value = child(table, key)) value->string = in_lower_case(value->string);
    }
  };
  if (Entry* buffers = child(&job.root, "buffers")) {
    for (auto& buffer : buffers->items) lower(&buffer, {"type", "format", "stream", "access", "merge"});
  }
  lower(child(&job.root, "tiles"), {"format"});
}

void apply_set(Job& job, const Assignment& set, const std::string& given_by) {
  Entry* param = child(child(&job.root, "params"), set.name);
  if (param == nullptr) {
    refuse("--set: {} has no param '{}'. {}", to_text(job.file.filename()), set.name,
           suggestion(set.name, job.section("params").keys()));
  }
  const auto word = job.section("params").has(set.value) ? set.value : in_lower_case(set.value);
  const std::string value = word == "true" ? "1" : word == "false" ? "0" : set.value;
  *param = {.kind = Entry::Kind::text, .key = set.name, .origin = given_by + " " + set.name, .string = value};
}

void apply_input(Job& job, const Assignment& input) {
  const bool is_table = input.name == "steps.table";
  const bool is_selection = input.name == "tiles.select";
  const std::string key = is_table ? "table" : is_selection ? "select" : "file";
  Entry* owner = is_table       ? child(&job.root, "steps")
                 : is_selection ? child(&job.root, "tiles")
                                : child(child(&job.root, "buffers"), input.name);
  if (owner == nullptr) {
    refuse("--input: {} has no buffer '{}'. {}", to_text(job.file.filename()), input.name,
           suggestion(input.name, job.section("buffers").keys()));
  }
  std::erase_if(owner->items, [&](const Entry& item) {
    return item.key == key || item.key == "fill" || item.key == "values";
  });
  owner->items.push_back(
      {.kind = Entry::Kind::text, .key = key, .origin = "--input " + input.name, .string = input.value});
}

}  // namespace

Path Job::path(const Entry& value) const {
  std::string spelled = value.text();
  if (value.origin.starts_with("--input ")) return to_path(spelled);
  if (std::ranges::any_of(spelled, [](char c) { return c >= 0 && c < ' '; })) {
    value.refuse("the path in '{}' has a tab, newline or the like in it.\n{}", value.key, backslash_hint);
  }
  std::ranges::replace(spelled, '\\', '/');  // so that a job written on Windows runs elsewhere
  return path_from(file.parent_path(), to_path(spelled));
}

const Entry& Job::section(std::string_view name) const {
  static const Entry empty;
  return root.has(name) ? root.at(name) : empty;
}

Job with_params(Job job, const std::map<std::string, std::string>& values) {
  for (const auto& [name, value] : values) apply_set(job, {name, value}, "set");
  return job;
}

Assignment split_assignment(const std::string& text, std::string_view flag) {
  const auto equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
    refuse("{} takes NAME=VALUE, and got \"{}\".", flag, text);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Job load_job(const Path& file, const std::vector<std::string>& sets, const std::vector<std::string>& inputs) {
  Job job{file, read_text_file(file, "", most_job_bytes)};
  job.root = parse_toml(job.text, to_text(file.filename()));
  check_keys(job);
  lower_keywords(job);
  for (const auto& set : sets) apply_set(job, split_assignment(set, "--set"), "--set");
  job.sets = sets;
  for (const auto& input : inputs) apply_input(job, split_assignment(input, "--input"));
  return job;
}

}  // namespace stint
