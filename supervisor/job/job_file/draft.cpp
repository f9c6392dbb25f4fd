#include "supervisor/job/job_file/draft.hpp"

#include "shared/base/nearest.hpp"
#include "shared/plan/stored/initial_contents.hpp"
#include "shared/store/npy.hpp"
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

constexpr std::size_t most_extents = 16;

void read_type(const Entry& entry, Buffer& buffer) {
  if (const auto type = element_type_named(entry.text())) return void(buffer.type = *type);
  std::vector<std::string> known{"complex64", "complex128"};
  if (entry.string == known.front() || entry.string == known.back()) {
    buffer.type = entry.string == known.front() ? ElementType::f32 : ElementType::f64;
    buffer.item = complex_item;
    return;
  }
  for (const auto& type : element_types()) known.emplace_back(type.name);
  for (const auto& type : element_types()) known.emplace_back(type.numpy_name);
  entry.refuse("unknown type '{}'. {}\nFor a vector type, give the element's and add an extent to the shape.",
               entry.string, suggestion(entry.string, known));
}

// An extent of "*" is returned as 0.
Shape read_shape(const Entry& entry, Names& names) {
  if (entry.list().empty() || entry.list().size() > most_extents)
    entry.refuse("a shape has 1 to {} extents.", most_extents);
  Shape shape;
  for (const auto& extent : entry.list()) {
    const bool open = extent.kind == Entry::Kind::text && extent.string == "*";
    if (open && !shape.empty()) extent.refuse("only the first extent of a shape may be \"*\".");
    shape.push_back(open ? 0 : names.constant(extent).count());
    if (!open && shape.back() == 0)
      extent.refuse("an extent of this shape is 0, and a buffer cannot be empty.");
  }
  return shape;
}

// Returns the shape of an input that is to hold complex numbers, with an extent for their two parts.
Shape complex_shape(const Entry& file, const DatasetFile& source, const Dataset& dataset) {
  const auto elements = element_count(dataset.shape);
  if (source.read_as() == FileFormat::raw && elements % 2 == 0) return {elements / 2, 2};
  if (dataset.item == complex_item ||
      (source.read_as() == FileFormat::table && dataset.shape == Shape{elements / 2, 2}))
    return dataset.shape;
  file.refuse(
      "{} does not hold complex numbers.\nGive a complex .npy file, a table of two columns, or raw pairs.",
      to_text(source.path));
}

// Nested lists are rows.
void read_values(const Entry& entry, Names& names, std::vector<Expression>& values) {
  if (entry.kind != Entry::Kind::list) return values.push_back(names.expression(entry));
  for (const auto& item : entry.items) read_values(item, names, values);
}

Shape shape_of_values(const Entry& entry) {
  Shape shape{entry.list().size()};
  if (entry.list().empty()) entry.refuse("'values' is empty, and a buffer cannot be.");
  if (entry.list().front().kind != Entry::Kind::list) return shape;
  const Shape row = shape_of_values(entry.items.front());
  for (const auto& item : entry.items) {
    if (shape_of_values(item) != row) item.refuse("the rows of 'values' differ in length.");
  }
  return with_rows(shape.front(), row);
}

// The `format` of a buffer or of [tiles], if it has one.
std::optional<FileFormat> read_format(const Entry& entry) {
  const Entry* format = entry.find("format");
  if (format == nullptr) return std::nullopt;
  return static_cast<FileFormat>(format->choice({"table", "raw", "png", "npy", "rgba"}));
}

// Works out a buffer's type and shape, and returns its file if it has one.
std::optional<CheckedInput> read_buffer_shape(const Job& job, const Entry& entry, Names& names,
                                              Buffer& buffer) {
  const Entry* file = entry.find("file");
  const bool typed = entry.has("type") || file == nullptr;
  buffer.format = read_format(entry);
  if (typed) read_type(entry.at("type"), buffer);
  for (const auto& column : entry.list_at("columns")) buffer.columns.push_back(column.text());

  std::optional<CheckedInput> input;
  if (file != nullptr) {
    const DatasetFile source{job.path(*file), typed ? std::optional(buffer.type) : std::nullopt,
                             buffer.columns, buffer.format};
    input = reading(job, *file, [&](const Path& /*path*/) { return check_buffer_file(source); });
    buffer.type = input->dataset.type;
    buffer.shape = buffer.item.empty() ? input->dataset.shape : complex_shape(*file, source, input->dataset);
    if (buffer.item.empty()) buffer.item = input->dataset.item;
  } else if (entry.has("values")) {
    buffer.shape = shape_of_values(entry.at("values"));
  }

  const auto given = buffer.shape;
  if (!given.empty() && element_count(given) == 0)
    entry.refuse("'{}' would be empty, and a buffer cannot be.", entry.key);
  if (!buffer.item.empty() && (entry.has("values") || entry.has("fill"))) {
    entry.at(entry.has("fill") ? "fill" : "values")
        .refuse(
            "a complex buffer starts as zeros, or from a file.\nFor other contents, use type = \"{}\" with a "
            "last extent of 2.",
            traits(buffer.type).name);
  }
  if (given.empty() || entry.has("shape")) {
    buffer.shape = read_shape(entry.at("shape"), names);
    if (!buffer.item.empty()) buffer.shape.push_back(given.empty() ? 2 : given.back());
  }
  try {
    element_count(with_rows(traits(buffer.type).bytes,
                            Shape{buffer.cols(), std::max<std::uint64_t>(1, buffer.shape.front())}));
  } catch (const Error&) {
    entry.place_of("shape").refuse("'{}' is larger than the limit of 2^60 bytes.", entry.key);
  }
  if (!given.empty() && element_count(given) != element_count(buffer.shape)) {
    entry.at("shape").refuse("the shape {} of '{}' has {} elements, but {} has {}.{}", to_text(buffer.shape),
                             entry.key, element_count(buffer.shape),
                             input ? to_text(input->file.filename()) : "'values'", element_count(given),
                             input && !input->dataset.notice.empty() ? '\n' + input->dataset.notice : "");
  }
  return input;
}

void read_buffer_contents(const Entry& entry, Names& names, Buffer& buffer) {
  const Entry* fill = entry.find("fill");
  if (const Entry* stream = entry.find("stream")) {
    buffer.initial = stream->choice({"raw", "csv"}) == 0 ? Initial::raw_stream : Initial::csv_stream;
  } else if (entry.has("file")) {
    buffer.initial = Initial::file;
  } else if (entry.has("values")) {
    buffer.initial = Initial::values;
    read_values(entry.at("values"), names, buffer.values);
  } else if (fill != nullptr && names.is_keyword(*fill, "index")) {
    buffer.initial = Initial::index;
    const auto last_row = std::max<std::uint64_t>(1, buffer.shape.front()) - 1;
    std::array<std::byte, 8> element{};
    store_row_number(buffer, last_row, element.data(), fill->origin + ": ");
  } else {
    buffer.values = {fill != nullptr ? names.expression(*fill) : Expression()};
  }
  if (const Entry* merge = entry.find("merge")) {
    buffer.merge = static_cast<Merge>(1 + merge->choice({"sum", "min", "max", "and", "or", "xor"}));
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
  // All shapes come first, since contents may use them.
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
