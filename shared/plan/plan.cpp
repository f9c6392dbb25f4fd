#include "shared/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/base/list_of.hpp"

namespace stint {
namespace {

template <typename SomePlan, typename Visit>
void each_input(SomePlan& plan, const Visit& visit) {
  for (auto& buffer : plan.buffers) {
    if (buffer.initial == Initial::file) visit(buffer.name, buffer.input);
  }
  if (plan.steps.table) visit("steps.table", *plan.steps.table);
  if (plan.tiles && plan.tiles->select) visit("tiles.select", *plan.tiles->select);
}

}  // namespace

bool Buffer::keeps_original() const {
  return reset && uploaded() && std::ranges::all_of(values, &Expression::is_constant);
}

bool Stage::never_runs() const {
  const auto is_zero = [](const Expression& value) { return value.is_constant() && !value.is_true({}); };
  return is_zero(when) || is_zero(repeat);
}

std::vector<const Expression*> Stage::expressions() const {
  std::vector all{&when, &repeat};
  const auto add = [&](const std::vector<Expression>& some) {
    for (const auto& one : some) all.push_back(&one);
  };
  add(global);
  add(local);
  for (const auto& argument : arguments) add(argument.values);
  return all;
}

bool Stage::size_uses(Expression::Op op) const {
  return any_uses(global, op) || any_uses(local, op) || repeat.uses(op);
}

bool Stage::uses(Expression::Op op, std::optional<std::size_t> number) const {
  return std::ranges::any_of(expressions(), [&](const Expression* one) { return one->uses(op, number); });
}

void Plan::note_what_stages_use() {
  steps.batched = false;
  for (auto& stage : stages) {
    stage.reads_elements = stage.uses(Expression::Op::element);
    steps.batched |= stage.uses(Expression::Op::step_batch);
  }
  steps.bounds_batches = steps.batched && (stages.size() > 1 || !stages.front().when.is_constant() ||
                                           std::ranges::any_of(buffers, &Buffer::record));
}

std::vector<Strides> Plan::c_order_strides() const {
  return list_of(buffers, [](const Buffer& buffer) { return Strides{buffer.cols(), 1}; });
}

std::string Plan::fingerprint() const {
  Checksum sum;
  for (const auto& [key, value] : identity) sum.add(fmt::format("{}\n{}\n{}\n", key, value.size(), value));
  return checksum_text(sum.value());
}

const Buffer* Plan::find_buffer(std::string_view buffer_name) const {
  const auto found = std::ranges::find(buffers, buffer_name, &Buffer::name);
  return found == buffers.end() ? nullptr : &*found;
}

const Buffer* Plan::stream() const {
  const auto found = std::ranges::find_if(buffers, &Buffer::streamed);
  return found == buffers.end() ? nullptr : &*found;
}

std::map<std::string, Input*> Plan::inputs() {
  std::map<std::string, Input*> all;
  each_input(*this, [&](const std::string& key, Input& input) { all[key] = &input; });
  return all;
}

std::map<std::string, Input> Plan::inputs() const {
  std::map<std::string, Input> all;
  each_input(*this, [&](const std::string& key, const Input& input) { all[key] = input; });
  return all;
}

std::optional<std::uint64_t> Plan::final_rows(const Buffer& buffer) const {
  if (tiles) return shard ? shard->end - shard->begin : tiles->rows;
  if (!buffer.record || !steps.count || steps.flag) return std::nullopt;
  if (!sharded_by(Shard::Axis::steps)) return *steps.count / steps.record_every;
  return shard->end / steps.record_every - shard->begin / steps.record_every;
}

std::uint64_t Plan::gathered_records(const Buffer& buffer) const {
  constexpr std::uint64_t bytes = 1 << 20;
  return std::max<std::uint64_t>(1, std::min(bytes / buffer.bytes(), final_rows(buffer).value_or(bytes)));
}

Shape row_shape(const Buffer& buffer) {
  return buffer.record ? buffer.shape : Shape(buffer.shape.begin() + 1, buffer.shape.end());
}

Shape with_rows(std::uint64_t rows, const Shape& row) {
  Shape shape{rows};
  shape.insert(shape.end(), row.begin(), row.end());
  return shape;
}

}  // namespace stint
