#include "supervisor/job/job_file/names.hpp"

#include <algorithm>
#include <cctype>

#include "shared/base/letter_case.hpp"
#include "shared/base/nearest.hpp"

namespace stint {
namespace {

const std::map<std::string, Expression::Op, std::less<>>& built_in_names() {
  using Op = Expression::Op;
  static const std::map<std::string, Op, std::less<>> names{
      {"step.index", Op::step_index},     {"step.total", Op::step_total}, {"step.batch", Op::step_batch},
      {"repeat.index", Op::repeat_index}, {"tile.rows", Op::tile_rows},   {"tile.first", Op::tile_first}};
  return names;
}

bool is_identifier(std::string_view name) {
  const auto letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && name.size() <= most_name_length && std::ranges::all_of(name, letter) &&
         std::isdigit(static_cast<unsigned char>(name.front())) == 0;
}

}  // namespace

bool runs_forever(const Job& job) {
  const Entry& steps = job.section("steps");
  if (const Entry* count = steps.find("count")) {
    return count->string == "forever" ||
           (same_but_for_case(count->string, "forever") && !job.section("params").has(count->string));
  }
  return !steps.has("table") && (steps.has("until") || steps.has("while"));
}

Names::Names(const Job& job, std::vector<std::string> columns, BufferLookup buffer)
    : job_(job),
      columns_(std::move(columns)),
      buffer_(std::move(buffer)),
      buffers_(job.section("buffers").keys()) {
  const auto claim = [&](const std::string& name, const Entry& where) {
    if (has(name)) {
      where.refuse(
          "'{}' is defined twice: params, buffers and table columns share one namespace.\nRename one.", name);
    }
    all_.push_back(name);
  };
  for (const char* section : {"params", "buffers"}) {
    for (const auto& entry : job.root.table_at(section)) {
      if (!is_identifier(entry.key)) {
        entry.refuse("'{:.200}' cannot be a name.\nUse up to {} letters, digits and _, as in C.", entry.key,
                     most_name_length);
      }
      claim(entry.key, entry);
    }
  }
  for (const auto& column : columns_) claim(column, job.section("steps").at("table"));
}

bool Names::has(std::string_view name) const { return std::ranges::find(all_, name) != all_.end(); }

bool Names::is_keyword(const Entry& value, std::string_view word) const {
  return value.string == word || (same_but_for_case(value.string, word) &&
                                  !job_.section("params").has(value.string) && !find_column(value.string));
}

std::optional<std::size_t> Names::find_buffer(std::string_view name) const {
  const auto found = std::ranges::find(buffers_, name);
  return found == buffers_.end() ? std::nullopt : std::optional<std::size_t>(found - buffers_.begin());
}

std::optional<std::size_t> Names::find_column(std::string_view name) const {
  const auto alike = [&](const std::string& column) { return same_but_for_case(column, name); };
  auto found = std::ranges::find(columns_, name);
  // Spreadsheets capitalise headers.
  if (!has(name) && std::ranges::count_if(columns_, alike) == 1)
    found = std::ranges::find_if(columns_, alike);
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

std::size_t Names::buffer(const Entry& value) const {
  const auto found = find_buffer(value.text());
  if (!found) value.refuse("there is no buffer '{}'. {}", value.string, suggestion(value.string, buffers_));
  return *found;
}

Expression Names::expression(const Entry& value) {
  if (value.kind == Entry::Kind::list || value.kind == Entry::Kind::table) {
    value.refuse("'{}' takes a number here, or an expression in quotes.", value.key);
  }
  if (value.kind != Entry::Kind::text) return Expression::constant(value.number, value.origin);
  return parse_expression(
      value.string, value.origin, [&](std::string_view name) { return look_up(name, value); },
      [&](std::string_view name) { return indexed(name, value); });
}

Expression Names::constant(const Entry& value) {
  Expression result = expression(value);
  if (!result.is_constant()) {
    value.refuse("\"{}\" changes during the run, and '{}' must be settled before it starts.", result.text,
                 value.key);
  }
  return result;
}

Expression Names::look_up(std::string_view name, const Entry& where) {
  if (const Entry* definition = job_.section("params").find(name)) return param(*definition);
  if (const auto column = find_column(name)) return Expression::variable(Expression::Op::column, *column);
  if (auto property = built_in(name, where)) return *property;
  if (auto property = buffer_property(name, where)) return *property;
  if (find_buffer(name)) {
    where.refuse(
        "'{0}' is a buffer, and '{1}' takes a number.\nIts first element is {0}[0], and its sizes are "
        "{0}.rows, {0}.cols and {0}.size.",
        name, where.key);
  }

  auto known = all_;
  for (const auto& entry : built_in_names()) known.push_back(entry.first);
  for (const auto& buffer : buffers_) {
    for (const char* suffix : {".rows", ".cols", ".size", ".row_stride", ".col_stride"})
      known.push_back(buffer + suffix);
  }
  where.refuse("unknown name '{}' for '{}'. {}", name, where.key, suggestion(name, known));
}

IndexedBuffer Names::indexed(std::string_view name, const Entry& where) const {
  const auto number = find_buffer(name);
  if (!number)
    where.refuse("there is no buffer '{}' to take an element of. {}", name, suggestion(name, buffers_));
  const Buffer& buffer = buffer_(*number);
  const bool is_tiled =
      std::ranges::count(job_.section("tiles").list_at("buffers"), name, &Entry::string) > 0;
  if (is_tiled || !buffer.item.empty()) {
    where.refuse(
        "'{}' {}.\nHave a kernel copy the value to a small buffer. Logic beyond this belongs in a host "
        "program, "
        "under `stint exec`.",
        name,
        is_tiled ? "is tiled, so only some of its elements are on the device"
                 : "does not hold plain numbers");
  }
  return {*number, element_count(buffer.shape)};
}

Expression Names::param(const Entry& definition) {
  if (const auto found = params_.find(definition.key); found != params_.end()) return found->second;
  if (!being_defined_.insert(definition.key).second)
    definition.refuse("'{}' is defined in terms of itself.", definition.key);
  if (being_defined_.size() > most_expression_depth) {
    definition.refuse("'{}' is reached through more than the limit of {} params.", definition.key,
                      most_expression_depth);
  }
  const Expression value = expression(definition);
  being_defined_.erase(definition.key);
  return params_[definition.key] = value;
}

std::optional<Expression> Names::built_in(std::string_view name, const Entry& where) const {
  const auto found = built_in_names().find(name);
  if (found == built_in_names().end()) return std::nullopt;
  if (name.starts_with("tile.") && !job_.root.has("tiles")) {
    if (find_buffer("tile")) return std::nullopt;
    where.refuse("{} needs [tiles], and the job has none.", name);
  }
  if (name == "step.total" && runs_forever(job_))
    where.refuse("step.total has no value where the steps have no count.");
  return Expression::variable(found->second);
}

std::optional<Expression> Names::buffer_property(std::string_view name, const Entry& where) const {
  const auto dot = name.find('.');
  const auto index = dot == std::string::npos ? std::nullopt : find_buffer(name.substr(0, dot));
  if (!index) return std::nullopt;
  const auto property = name.substr(dot + 1);
  if ((property == "row_stride" || property == "col_stride") && !buffer_(*index).item.empty())
    where.refuse("{} is only for a buffer of plain numbers.\nThis one's rows lie one after another.", name);
  if (property == "row_stride") return Expression::variable(Expression::Op::row_stride, *index);
  if (property == "col_stride") return Expression::variable(Expression::Op::col_stride, *index);
  if (property != "rows" && property != "cols" && property != "size") return std::nullopt;

  const Buffer& buffer = buffer_(*index);
  // A complex number or a struct counts once, as it does in NumPy.
  const auto cols = buffer.cols() / (buffer.item.empty() ? 1 : buffer.shape.back());
  if (property == "cols") return Expression::constant(from_unsigned(cols));
  if (buffer.shape.front() == 0) {
    where.refuse("{} is not known in a streamed job.\nUse tile.rows, or \"*\" in a shape.", name);
  }
  return Expression::constant(
      from_unsigned(property == "rows" ? buffer.shape.front() : buffer.shape.front() * cols));
}

}  // namespace stint
