#include "supervisor/job/binding/step_count.hpp"

#include <algorithm>

#include "supervisor/job/job_file/name_use.hpp"

namespace stint {

std::string user_of_step_count(const Job& job, const Plan& plan) {
  const Entry& steps = job.section("steps");
  NameSet of_count{"step.total"};
  // With count = "duration / dt", more steps are a longer duration, and dt stays what it was.
  if (const Entry* count = steps.find("count"))
    add_names_used(job, count->string, Divisors::skipped, of_count);
  for (const auto& name : of_count) {
    if (name.find('.') != std::string::npos && name != "step.total")
      return fmt::format("the shape of '{}'", name.substr(0, name.find('.')));
  }

  const auto text_uses = [&](std::string_view text) { return uses_any_name(job, text, of_count); };
  const auto any_uses = [&](const std::vector<Expression>& expressions) {
    return std::ranges::any_of(expressions, text_uses, &Expression::text);
  };
  for (const auto& stage : plan.stages) {
    if (stage.uses(Expression::Op::step_total) || any_uses(stage.global) || any_uses(stage.local) ||
        any_uses({stage.when, stage.repeat}) ||
        std::ranges::any_of(stage.arguments, any_uses, &Argument::values))
      return fmt::format("kernel '{}'", stage.kernel);
  }
  for (const auto& buffer : plan.buffers) {
    if (any_uses(buffer.values)) return fmt::format("the contents of '{}'", buffer.name);
    if (std::ranges::any_of(job.section("buffers").at(buffer.name).list_at("shape"), text_uses,
                            &Entry::string))
      return fmt::format("the shape of '{}'", buffer.name);
  }
  if (text_uses(option_expressions(job))) return "'options'";
  const Entry* every = steps.find("record_every");
  return every != nullptr && text_uses(every->string) ? "'record_every'" : "";
}

}  // namespace stint
