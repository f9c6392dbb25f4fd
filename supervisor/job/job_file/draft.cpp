#include "supervisor/job/job_file/draft.hpp"

#include "supervisor/job/job_file/buffer_entry.hpp"
#include "supervisor/job/job_file/combinations.hpp"
#include "supervisor/job/job_file/identity.hpp"

namespace stint {
namespace {

// Starts a file's faults with the line of the job that names it.
template <typename Read>
auto reading(const Job& job, const Entry& file, const Read& read) {
  const Path path = job.path(file);
  try {
    return read(path);
  } catch (const Error& error) {
    file.refuse("{}", error.what());
  }
}

std::optional<StepsTable> read_steps_table(const Job& job) {
  check_key_combinations(job);
  const Entry* file = job.section("steps").find("table");
  return file == nullptr ? std::nullopt : std::optional(reading(job, *file, check_steps_table));
}

}  // namespace

Draft::Draft(Job parsed)
    : job(std::move(parsed)),
      table(read_steps_table(job)),
      names(job, table ? table->columns : std::vector<std::string>(),
            [this](std::size_t index) -> const Buffer& { return resolved_buffer(index); }) {
  plan.name = to_text(job.file.filename());
  const auto entries = job.root.table_at("buffers");
  for (const auto& entry : entries) plan.buffers.push_back({.name = entry.key});
  resolved_.resize(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) resolved_buffer(i);
  for (std::size_t i = 0; i < entries.size(); ++i) read_buffer_contents(entries[i], names, plan.buffers[i]);
  for (const auto& input : inputs) {
    if (!input.second.dataset.notice.empty()) notices.insert(input.second.dataset.notice);
  }
  read_steps();
  if (job.root.has("tiles")) read_tiles();
  sources = load_sources(job, names);
  plan.program = sources.program;
  plan.identity = identity_of(*this);
}

const Buffer& Draft::resolved_buffer(std::size_t index) {
  const Entry& entry = job.root.table_at("buffers")[index];
  if (!resolved_[index]) {
    if (!settling_.insert(index).second)
      entry.refuse("the shape of '{}' is defined in terms of itself.", entry.key);
    if (settling_.size() > most_expression_depth) {
      entry.refuse("the shape of '{}' is reached through more than the limit of {} others.", entry.key,
                   most_expression_depth);
    }
    if (auto input = read_buffer_shape(job, entry, names, plan.buffers[index])) inputs[entry.key] = *input;
    settling_.erase(index);
    resolved_[index] = true;
  }
  return plan.buffers[index];
}

void Draft::read_steps() {
  const Entry& entry = job.section("steps");
  Steps& steps = plan.steps;
  if (table) {
    steps.count = table->input.dataset.shape.front();
    steps.table.emplace();
    steps.column_types = table->types;
    inputs["steps.table"] = table->input;
  } else if (runs_forever(job)) {
    steps.count.reset();
  } else if (job.root.has("steps")) {
    steps.count = names.constant(entry.at("count")).count();
  }

  for (const auto& name : entry.list_at("reset")) plan.buffers[names.buffer(name)].reset = true;
  for (const auto& name : entry.list_at("record")) plan.buffers[names.buffer(name)].record = true;
  if (const Entry* every = entry.find("record_every")) {
    steps.record_every = names.constant(*every).count();
    if (steps.record_every == 0) every->refuse("'record_every' must be at least 1.");
  }
  for (const auto& pair : entry.list_at("swap")) {
    if (pair.list().size() != 2) pair.refuse("'swap' takes a list of pairs: swap = [[\"grid\", \"next\"]].");
    steps.swaps.push_back({names.buffer(pair.items[0]), names.buffer(pair.items[1])});
  }
  steps.ends_on_zero = entry.has("while");
  if (const Entry* flag = entry.find(steps.ends_on_zero ? "while" : "until"))
    steps.flag = names.buffer(*flag);
}

void Draft::read_tiles() {
  const Entry& entry = job.root.at("tiles");
  const auto tiled = entry.at("buffers").list();
  if (tiled.empty()) entry.at("buffers").refuse("[tiles] needs at least one buffer.");
  const Buffer& first = plan.buffers[names.buffer(tiled.front())];
  const auto rows_text = [](const Buffer& buffer) {
    return buffer.shape.front() == 0 ? "\"*\" rows" : count_text(buffer.shape.front(), "row");
  };
  for (const auto& name : tiled) {
    Buffer& buffer = plan.buffers[names.buffer(name)];
    buffer.tiled = true;
    if (buffer.shape.front() != first.shape.front()) {
      name.refuse("tiled buffers must have the same number of rows, but '{}' has {} and '{}' has {}.",
                  first.name, rows_text(first), buffer.name, rows_text(buffer));
    }
  }

  Tiles& tiles = plan.tiles.emplace();
  if (first.shape.front() != 0) tiles.rows = first.shape.front();
  if (const Entry* size = entry.find("size")) {
    tiles.size = names.constant(*size).count();
    if (tiles.size == 0U) size->refuse("a tile has at least one row.");
  }
  tiles.format = read_format(entry);
  if (const Entry* select = entry.find("select")) {
    if (!tiles.rows)
      select->refuse("'select' cannot be used with a stream, whose rows are not known in advance.");
    const auto& input = inputs["tiles.select"] = reading(job, *select, [&](const Path& path) {
      return check_selection(path, tiles.format, first.shape.front());
    });
    tiles.select.emplace();
    tiles.rows = input.dataset.shape.front();
  }
}

}  // namespace stint
