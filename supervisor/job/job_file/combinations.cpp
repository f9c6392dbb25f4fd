#include "supervisor/job/job_file/combinations.hpp"

#include <algorithm>
#include <array>

#include "shared/base/letter_case.hpp"
#include "supervisor/job/job_file/names.hpp"

namespace stint {
namespace {

struct Exclusion {
  std::string_view key;
  std::string_view other;
  std::string_view why;
};

constexpr std::string_view one_start = "a buffer has one source of initial contents";
constexpr std::array buffer_exclusions{
    Exclusion{"fill", "file", one_start},   Exclusion{"values", "file", one_start},
    Exclusion{"values", "fill", one_start}, Exclusion{"stream", "file", one_start},
    Exclusion{"stream", "fill", one_start}, Exclusion{"stream", "values", one_start},
};
constexpr std::array steps_exclusions{
    Exclusion{"table", "count", "the table's rows are the steps"},
    Exclusion{"while", "until", "a job has one test for its end"},
};

// A rule that a table of the job breaks, with the key to point at.
struct Rule {
  bool broken;
  std::string_view key;
  std::string_view why;
};

void enforce(const Entry& table, std::string_view subject, std::initializer_list<Rule> rules) {
  for (const auto& rule : rules) {
    if (rule.broken) table.place_of(rule.key).refuse("{} {}", subject, rule.why);
  }
}

void exclude(const Entry& table, std::span<const Exclusion> exclusions) {
  for (const auto& [key, other, why] : exclusions) {
    if (table.has(key) && table.has(other))
      table.at(key).refuse("'{}' cannot go with '{}': {}.\nRemove one.", key, other, why);
  }
}

void check_buffer(const Job& job, const Plan& plan, const Buffer& buffer) {
  const Entry& entry = job.section("buffers").at(buffer.name);
  const bool varies = !std::ranges::all_of(buffer.values, &Expression::is_constant);
  const bool bitwise = buffer.merge >= Merge::bit_and;
  const bool open_ended = buffer.shape.front() == 0;
  const bool declared_read = entry.has("access") && entry.at("access").text() == "read";
  const bool clashes = std::ranges::any_of(plan.buffers, [&](const Buffer& other) {
    return &other < &buffer && other.save && buffer.save && same_but_for_case(other.name, buffer.name);
  });
  enforce(
      entry, fmt::format("buffer '{}'", buffer.name),
      {
          {buffer.streamed() && !buffer.tiled, "stream",
           "streams, so it must be among the buffers of [tiles]."},
          {buffer.streamed() && !open_ended, "shape", "streams, so its shape must begin with \"*\"."},
          {buffer.streamed() && plan.stream() != &buffer, "stream",
           "streams, and so does another: there is one standard input."},
          {open_ended && (!buffer.tiled || plan.stream() == nullptr), "shape",
           "has \"*\" rows, which only the tiled buffers of a streamed job can."},
          {entry.has("columns") && !entry.has("file") && buffer.initial != Initial::csv_stream, "columns",
           "has 'columns', which only a table's file or a csv stream can."},
          {buffer.streamed() && buffer.format &&
               (buffer.initial != Initial::raw_stream || buffer.format != FileFormat::raw),
           "format", "streams, so 'stream' says how it is read.\nRemove 'format'."},
          {any_uses(buffer.values, Expression::Op::element), entry.has("fill") ? "fill" : "values",
           "cannot start from an element of a buffer: NAME[i] is for a stage's 'args', 'when', 'repeat' and "
           "'global'.\n"
           "Have a stage fill it. Logic beyond this belongs in a host program, under `stint exec`."},
          {entry.has("normalized") && !buffer.image, "normalized",
           "has 'normalized', but no kernel takes it as an image."},
          {varies && !buffer.reset, entry.has("fill") ? "fill" : "values",
           "has initial contents that change during the run.\n"
           "Add it to 'reset' in [steps], or use only params."},
          {varies && buffer.tiled && buffer.initial == Initial::values, "values",
           "is tiled, so its 'values' cannot change during the run."},
          {declared_read && buffer.writable, "access",
           "has access = \"read\", but 'reset' or 'swap' changes it."},
          {buffer.record && !buffer.save, "save",
           "is recorded, and records are results.\nRemove save = false."},
          {buffer.save && !buffer.writable && !buffer.record, "save",
           "is read-only, so there is nothing to save.\nRemove 'save', or add access = \"write\"."},
          {buffer.merge != Merge::none && (!buffer.writable || buffer.tiled), "merge",
           "has 'merge', which is for writable buffers that are not tiled."},
          {bitwise && traits(buffer.type).kind == 'f', "merge",
           "holds floating-point numbers, which 'and', 'or' and 'xor' cannot merge."},
          {clashes, "",
           "differs only in case from another saved buffer, and on Windows their results would be one file.\n"
           "Rename one."},
      });
}

bool may_write_own_element(const Plan& plan, const Stage& stage) {
  for (const Expression* expression : stage.expressions()) {
    for (const auto& node : expression->nodes) {
      if (node.op != Expression::Op::element || !plan.buffers[node.buffer()].writable) continue;
      if (std::ranges::any_of(stage.arguments, [&](const Argument& argument) {
            return argument.buffer == node.buffer() &&
                   (argument.kind == Argument::Kind::buffer || argument.is_image());
          }))
        return true;
    }
  }
  return false;
}

void check_stage(const Entry& entry, const Plan& plan, const Stage& stage) {
  using Op = Expression::Op;
  const auto launch_uses = [&](Op op) { return stage.size_uses(op) || stage.when.uses(op); };
  const bool batched = stage.uses(Op::step_batch);
  enforce(
      entry, fmt::format("stage '{}'", stage.kernel),
      {
          {launch_uses(Op::step_batch), "", "may use step.batch only as an argument."},
          {launch_uses(Op::row_stride) || launch_uses(Op::col_stride), "",
           "may use a stride only as an argument."},
          {any_uses(stage.local, Op::element), "local",
           "cannot take 'local' from an element of a buffer.\n"
           "Logic beyond 'args', 'when', 'repeat' and 'global' belongs in a host program, under `stint "
           "exec`."},
          {batched && entry.has("repeat"), "repeat", "takes step.batch, so it cannot 'repeat'."},
          {batched && (stage.size_uses(Op::step_index) || stage.size_uses(Op::element)), "global",
           "takes step.batch, so its range cannot depend on step.index or on an element of a buffer."},
          {batched && may_write_own_element(plan, stage), "",
           "takes step.batch, so it cannot use an element of a writable buffer that it also takes: the value "
           "would be as old as the batch.\nHave the kernel read the element itself."},
      });
}

void check_batched_steps(const Job& job) {
  for (const auto& key : job.root.table_at("steps")) {
    if (key.key == "count" || key.key == "record" || key.key == "record_every") continue;
    key.refuse(
        "'{}' cannot go with step.batch: Stint sees only every so many steps.\n"
        "Give [steps] only 'count', 'record' and 'record_every'. Logic beyond this belongs in a host "
        "program, under "
        "`stint exec`.",
        key.key);
  }
}

}  // namespace

void check_key_combinations(const Job& job) {
  for (const auto& buffer : job.root.table_at("buffers")) exclude(buffer, buffer_exclusions);
  const Entry& steps = job.section("steps");
  exclude(steps, steps_exclusions);
  const bool tiled = job.root.has("tiles");
  enforce(steps, "[steps]",
          {
              {steps.has("record_every") && !steps.has("record"), "record_every",
               "has 'record_every' but no 'record'."},
              {tiled && steps.has("record"), "record",
               "cannot 'record' with [tiles]: each tile has steps of its own."},
              {tiled && steps.has("until"), "until",
               "cannot have 'until' with [tiles]: the result would depend on the tiles' size."},
              {tiled && steps.has("while"), "while",
               "cannot have 'while' with [tiles]: the result would depend on the tiles' size."},
              {tiled && runs_forever(job), "count",
               "cannot run \"forever\" with [tiles]: the second tile would never come."},
          });
}

void check_arguments_by_value(const Plan& plan) {
  for (const auto& stage : plan.stages) {
    for (const auto& argument : stage.arguments) {
      if (argument.kind != Argument::Kind::buffer_bytes || stage.never_runs()) continue;
      const Buffer& buffer = plan.buffers[argument.buffer];
      if (!buffer.writable && !buffer.tiled) continue;
      refuse(
          "{0}: '{1}' is passed by value as '{2}', so it must be read-only and not tiled: kernel '{3}' would "
          "only ever get its initial contents.\n"
          "Have that kernel take a pointer. If nothing changes '{1}', take it as const in every stage.",
          stage.origin, buffer.name, argument.name, stage.kernel);
    }
  }
}

void check_plan_combinations(const Job& job, const Plan& plan) {
  for (const auto& buffer : plan.buffers) check_buffer(job, plan, buffer);
  for (std::size_t i = 0; i < plan.stages.size(); ++i)
    check_stage(job.root.list_at("stage")[i], plan, plan.stages[i]);
  if (plan.steps.batched) check_batched_steps(job);
  check_arguments_by_value(plan);
  const Entry& steps = job.section("steps");
  for (const auto& [first, second] : plan.steps.swaps) {
    const Buffer& a = plan.buffers[first];
    const Buffer& b = plan.buffers[second];
    enforce(steps, fmt::format("the swap of '{}' and '{}'", a.name, b.name),
            {
                {first == second, "swap", "needs two buffers."},
                {a.type != b.type || a.bytes() != b.bytes() || (a.tiled && a.cols() != b.cols()), "swap",
                 "needs the same type and size in both."},
                {a.tiled != b.tiled, "swap", "needs both to be tiled, or neither."},
            });
  }
  if (plan.steps.flag) {
    const Buffer& flag = plan.buffers[*plan.steps.flag];
    enforce(steps, fmt::format("buffer '{}'", flag.name),
            {{!flag.writable, plan.steps.ends_on_zero ? "while" : "until",
              "is read-only, so no step can change it and end the job."}});
  }
}

}  // namespace stint
