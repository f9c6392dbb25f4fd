// The keys of what only a job stores or sends.
// Every stored key and number is part of the format. Never change or reuse one. A new key needs a default.
#include <bit>

#include "shared/format/encodable.hpp"
#include "shared/format/stored_fields.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_order.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/plan/stored/manifest.hpp"
#include "shared/plan/stored/table_layout.hpp"

namespace stint {

EnumNumbers<Expression::Op> numbers_of(Expression::Op /*any*/) {
  using enum Expression::Op;
  return {{constant, 0},   {step_index, 1},   {step_total, 2},  {step_batch, 3},     {repeat_index, 4},
          {tile_rows, 5},  {tile_first, 6},   {column, 7},      {row_stride, 8},     {col_stride, 9},
          {negate, 10},    {logical_not, 11}, {add, 12},        {subtract, 13},      {multiply, 14},
          {divide, 15},    {remainder, 16},   {min, 17},        {max, 18},           {round_up, 19},
          {less, 20},      {less_equal, 21},  {greater, 22},    {greater_equal, 23}, {equal, 24},
          {not_equal, 25}, {logical_and, 26}, {logical_or, 27}, {element, 28}};
}

EnumNumbers<Initial> numbers_of(Initial /*any*/) {
  using enum Initial;
  return {{fill, 0}, {index, 1}, {values, 2}, {file, 3}, {raw_stream, 4}, {csv_stream, 5}};
}

EnumNumbers<Merge> numbers_of(Merge /*any*/) {
  using enum Merge;
  return {{none, 0}, {sum, 1}, {min, 2}, {max, 3}, {bit_and, 4}, {bit_or, 5}, {bit_xor, 6}};
}

EnumNumbers<FileFormat> numbers_of(FileFormat /*any*/) {
  using enum FileFormat;
  return {{table, 0}, {raw, 1}, {png, 2}, {npy, 3}, {rgba, 4}};
}

EnumNumbers<Argument::Kind> numbers_of(Argument::Kind /*any*/) {
  using enum Argument::Kind;
  return {{buffer, 0}, {buffer_bytes, 1}, {scalar, 2},        {local, 3},
          {null, 4},   {read_image, 5},   {written_image, 6}, {sampler, 7}};
}

EnumNumbers<ImageUse::Kind> numbers_of(ImageUse::Kind /*any*/) {
  using enum ImageUse::Kind;
  return {{one_d, 0}, {one_d_buffer, 1}, {one_d_array, 2}, {two_d, 3}, {two_d_array, 4}, {three_d, 5}};
}

EnumNumbers<Sampler::Address> numbers_of(Sampler::Address /*any*/) {
  using enum Sampler::Address;
  return {{none, 0}, {clamp_to_edge, 1}, {clamp, 2}, {repeat, 3}, {mirrored_repeat, 4}};
}

EnumNumbers<Shard::Axis> numbers_of(Shard::Axis /*any*/) {
  using enum Shard::Axis;
  return {{rows, 0}, {steps, 1}, {items, 2}};
}

// A node is [operation, left, right, kind of number, its bits]. The kind is 0 for a signed integer, 1 for an
// unsigned one and 2 for a double. Bits are stored because JSON has no infinity or NaN.
void write_json(Json& out, const Expression::Node& node) {
  const auto bits = std::visit([](auto value) { return std::bit_cast<std::uint64_t>(value); }, node.value);
  const int kind = std::holds_alternative<std::int64_t>(node.value) ? 0
                   : std::holds_alternative<double>(node.value)     ? 2
                                                                    : 1;
  out = Json::array({to_json_value(node.op), node.left, node.right, kind, bits});
}

void read_json(const Json& in, Expression::Node& node) {
  const auto bits = in.at(4).get<std::uint64_t>();
  const std::array<Number, 3> kinds{std::bit_cast<std::int64_t>(bits), bits, std::bit_cast<double>(bits)};
  node = {.left = in.at(1), .right = in.at(2), .value = kinds.at(in.at(3))};
  from_json_value(in.at(0), node.op);
}

void fields(Fields& field, Expression& expression) {
  field("nodes", expression.nodes);
  field("text", expression.text);
  field("origin", expression.origin);
}

void fields(Fields& field, Input& input) {
  field("path", input.path);
  field("outside", input.outside);
  field("offset", input.offset);
  field("bytes", input.bytes);
  field("checksum", input.checksum);
  field("stamp", input.stamp);
  field("skipped", input.skipped);
  field("whole_checksum", input.whole_checksum);
}

void fields(Fields& field, ImageUse& image) {
  field("kind", image.kind);
  field("normalized", image.normalized);
}

void fields(Fields& field, Sampler& sampler) {
  field("address", sampler.address);
  field("linear", sampler.linear);
  field("normalized", sampler.normalized);
}

void fields(Fields& field, Buffer& buffer) {
  field("name", buffer.name);
  field("type", buffer.type);
  field("shape", buffer.shape);
  field("initial", buffer.initial);
  field("values", buffer.values);
  field("input", buffer.input);
  field("columns", buffer.columns);
  field("writable", buffer.writable);
  field("save", buffer.save);
  field("reset", buffer.reset);
  field("record", buffer.record);
  field("tiled", buffer.tiled);
  field("strided", buffer.strided);
  field("in_constant_memory", buffer.in_constant_memory);
  field("merge", buffer.merge);
  field("written_as", buffer.written_as);
  field("format", buffer.format, std::nullopt);
  field("item", buffer.item, "");
  field("image", buffer.image, std::nullopt);
}

void fields(Fields& field, Argument& argument) {
  field("name", argument.name);
  field("kind", argument.kind);
  field("buffer", argument.buffer);
  field("type", argument.type);
  field("values", argument.values);
  if (argument.kind == Argument::Kind::sampler) field("sampler", argument.sampler);
}

void fields(Fields& field, Stage& stage) {
  field("kernel", stage.kernel);
  field("origin", stage.origin);
  field("global", stage.global);
  field("local", stage.local);
  field("arguments", stage.arguments);
  field("when", stage.when);
  field("repeat", stage.repeat);
  field("reads_elements", stage.reads_elements, false);
  field("fault", stage.fault, "");
}

void fields(Fields& field, Steps& steps) {
  field("count", steps.count);
  field("table", steps.table);
  field("column_types", steps.column_types);
  // The first release would let a batch run past a bound. It is told of no batches, and does single steps.
  bool unbounded = steps.batched && !steps.bounds_batches;
  field("batched", unbounded);
  field("bounds_batches", steps.bounds_batches, false);
  if (field.is_reading()) steps.batched = unbounded || steps.bounds_batches;
  field("record_every", steps.record_every);
  field("swaps", steps.swaps);
  field("flag", steps.flag);
  field("ends_on_zero", steps.ends_on_zero);
  field("count_used_by", steps.count_used_by, std::nullopt);
  field("raised", steps.raised, false);
  field("count_in_job", steps.count_in_job, std::nullopt);
}

void fields(Fields& field, Tiles& tiles) {
  field("rows", tiles.rows);
  field("size", tiles.size);
  field("select", tiles.select);
  field("format", tiles.format, std::nullopt);
}

void fields(Fields& field, Shard& shard) {
  field("axis", shard.axis);
  field("index", shard.index);
  field("count", shard.count);
  field("begin", shard.begin);
  field("end", shard.end);
}

void fields(Fields& field, Original& original) {
  field("path", original.path);
  field("from_run", original.from_run);
  field("checksum", original.checksum);
  field("input", original.input);
  field("stamp", original.stamp);
}

void fields(Fields& field, Plan& plan) {
  field("name", plan.name);
  field("identity", plan.identity);
  field("copies", plan.copies);
  field("program", plan.program);
  field("buffers", plan.buffers);
  field("stages", plan.stages);
  field("steps", plan.steps);
  field("tiles", plan.tiles);
  field("shard", plan.shard);
  field("originals", plan.originals, {});
  field("sets", plan.sets, {});
  field("table_columns", plan.table_columns, {});
}

void fields(Fields& field, Change& change) {
  field("number", change.number);
  field("fingerprint", change.fingerprint);
  field("command", change.command);
  field("time", change.time);
  field("lines", change.lines);
  field("params", change.params);
  field("replaced", change.replaced);
  field("place", change.place);
  field("plan", change.plan);
  field("amendment", change.amendment);
  field("steered", change.steered);
}

void fields(Fields& field, TableLayout& layout) {
  field("delimiter", layout.delimiter);
  field("margin", layout.margin);
  field("width", layout.width);
  field("width_line", layout.width_line);
  field("names", layout.names);
  field("taken", layout.taken);
}

void fields(Fields& field, Manifest::Covered& covered) {
  field("file_bytes", covered.file_bytes);
  field("covered_bytes", covered.covered_bytes);
  field("checksum", covered.checksum);
  field("nans", covered.non_finite.nans, 0);
  field("infinities", covered.non_finite.infinities, 0);
}

void fields(Fields& field, Manifest& manifest) {
  field("fingerprint", manifest.fingerprint);
  field("files", manifest.files);
  field("last_checkpoint", manifest.last_checkpoint, {});
}

void fields(Fields& field, RowCount& count) {
  field("name", count.name);
  field("rows", count.rows);
  field("pieces", count.pieces);
}

void fields(Fields& field, BufferElement& element) {
  field("buffer", element.buffer);
  field("index", element.index);
  field("type", element.type);
  field("bits", element.bits);
}

void fields(Fields& field, JobState& state) {
  field("flag_set", state.flag_set);
  field("row_files", state.row_files);
  field("elements", state.elements, {});
}

STINT_MESSAGE_KEYS(Footprint, bytes, tile_rows, transposed, copies_snapshot)
STINT_MESSAGE_KEYS(JobTuning, footprint, most_batch, most_tile_rows, backwards)
STINT_MESSAGE_KEYS(JobOrder, folder, plan, tuning, replaced, next_change)
STINT_MESSAGE_KEYS(RowSupply, rows, ripe, ended)
STINT_MESSAGE_KEYS(JobNews, supply, change_waits)

STINT_ENCODABLE(Change)
STINT_ENCODABLE(Manifest)
STINT_ENCODABLE(TableLayout)
STINT_ENCODABLE(JobState)
STINT_ENCODABLE(JobOrder)
STINT_ENCODABLE(JobNews)
STINT_ENCODABLE(Plan)
STINT_ENCODABLE(std::vector<Shard>)

std::string results_fingerprint(Plan plan) {
  for (const auto& buffer : plan.buffers)
    plan.identity["buffers." + buffer.name + ".merge"] = to_json_value(buffer.merge).dump();
  return plan.fingerprint();
}

}  // namespace stint
