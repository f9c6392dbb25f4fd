#include "supervisor/job/job_file/identity.hpp"

#include "shared/base/checksum.hpp"
#include "shared/base/list_of.hpp"

namespace stint {
namespace {

constexpr std::string_view contents_mark = "contents ";

std::string value_text(const Entry& entry) {
  if (entry.kind == Entry::Kind::text) return entry.string;
  if (entry.kind == Entry::Kind::boolean) return entry.boolean() ? "true" : "false";
  if (entry.kind == Entry::Kind::number) {
    const bool real = std::holds_alternative<double>(entry.number);
    return real ? fmt::format("{:#}", std::get<double>(entry.number)) : to_text(entry.number);
  }
  const auto items = list_of(entry.items, [&](const Entry& item) {
    return (entry.kind == Entry::Kind::table ? item.key + " = " : "") + value_text(item);
  });
  return fmt::format("[{}]", fmt::join(items, ", "));
}

void add_entries(const Entry& table, const std::string& prefix, Identity& identity) {
  for (const auto& item : table.items) {
    if (item.kind == Entry::Kind::table) {
      add_entries(item, prefix + item.key + ".", identity);
    } else {
      identity[prefix + item.key] = value_text(item);
    }
  }
}

}  // namespace

Identity identity_of(Draft& draft) {
  Identity identity;
  const Entry& root = draft.job.root;
  for (const char* section : {"buffers", "steps", "tiles"}) {
    add_entries(draft.job.section(section), std::string(section) + ".", identity);
  }
  for (const auto& buffer : draft.plan.buffers) identity.erase("buffers." + buffer.name + ".merge");
  std::size_t number = 0;
  for (const auto& stage : root.list_at("stage"))
    add_entries(stage, fmt::format("stage {}.", ++number), identity);
  // Params count by value, so that --set with the job's own value gives the same job.
  for (const auto& param : root.table_at("params")) {
    const Expression value = draft.names.expression(param);
    identity["params." + param.key] =
        value.is_constant() ? value_text({.kind = Entry::Kind::number, .number = value.evaluate()})
                            : value.text;
  }
  identity["options"] = draft.sources.options;
  identity["source"] = value_text(root.at("source"));
  for (const auto& [key, sum] : source_checksums(draft.sources))
    identity[key] = fmt::format("{}{}", contents_mark, checksum_text(sum));
  for (const auto& [key, input] : draft.inputs) {
    const bool is_buffer = key.find('.') == std::string::npos;
    identity[is_buffer ? "buffers." + key + ".file" : key] =
        fmt::format("{}{} {} {}", contents_mark, traits(input.dataset.type).name,
                    to_text(input.dataset.shape), checksum_text(input.checksum)) +
        input.dataset.item;
  }
  if (draft.table) {
    for (std::size_t i = 0; i < draft.table->columns.size(); ++i) {
      identity["steps.table"] +=
          fmt::format(" {} {}", traits(draft.table->types[i]).name, draft.table->columns[i]);
    }
  }
  return identity;
}

std::vector<std::string> differences(const Plan& before, const Plan& now) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : now.identity) {
    const auto old = before.identity.find(key);
    if (old == before.identity.end()) {
      // A plan that holds its source as one text recorded fewer facts about it.
      if (!before.program.files.empty() || !key.starts_with("source")) lines.push_back(key + " is new");
    } else if (old->second != value && value.starts_with(contents_mark)) {
      lines.push_back(key + " has other contents");
    } else if (old->second != value) {
      lines.push_back(fmt::format("{} was {:.60} and is now {:.60}", key, old->second, value));
    }
  }
  for (const auto& entry : before.identity) {
    if (!now.identity.contains(entry.first)) lines.push_back(entry.first + " is gone");
  }
  for (const auto& buffer : now.buffers) {
    const Buffer* old = before.find_buffer(buffer.name);
    if (old != nullptr && old->merge != buffer.merge && old->merge != Merge::none)
      lines.push_back(fmt::format("buffers.{}.merge is {}", buffer.name,
                                  buffer.merge == Merge::none ? "gone" : "another rule"));
  }
  return lines;
}

bool adopt_merge_rules(Plan& plan, const Plan& other) {
  bool adopted = false;
  for (auto& buffer : plan.buffers) {
    const Buffer* same = other.find_buffer(buffer.name);
    if (buffer.merge != Merge::none || same == nullptr) continue;
    buffer.merge = same->merge;
    adopted |= buffer.merge != Merge::none;
  }
  return adopted;
}

}  // namespace stint
