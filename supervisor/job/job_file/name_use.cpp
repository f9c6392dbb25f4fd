#include "supervisor/job/job_file/name_use.hpp"

#include <algorithm>
#include <cctype>

namespace stint {
namespace {

enum class Divisors { counted, skipped };

// Adds the params and sizes that an expression's text uses, and those that their params use.
void add_names_used(const Job& job, std::string_view text, Divisors divisors, NameSet& names) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  char before = 0;
  while (!text.empty()) {
    const std::string word(text.begin(), std::ranges::find_if_not(text, in_word));
    const Entry* param = job.section("params").find(word);
    const bool is_name = param != nullptr || word.ends_with(".rows") || word.ends_with(".cols") ||
                         word.ends_with(".size") || word == "step.total";
    if (is_name && (before != '/' || divisors == Divisors::counted) && names.insert(word).second &&
        param != nullptr)
      add_names_used(job, param->string, divisors, names);
    if (text.front() != ' ') before = text.front();
    text.remove_prefix(std::max<std::size_t>(1, word.size()));
  }
}

}  // namespace

bool uses_any_name(const Job& job, std::string_view text, const NameSet& names) {
  NameSet used;
  add_names_used(job, text, Divisors::counted, used);
  return std::ranges::any_of(used, [&](const std::string& name) { return names.contains(name); });
}

std::string option_expressions(const Job& job) {
  if (!job.root.has("options")) return "";
  std::string_view options = job.root.at("options").string;
  std::string found;
  for (auto at = options.find('{'); at != std::string::npos; at = options.find('{')) {
    const bool is_brace = options.substr(at).starts_with("{{");
    options.remove_prefix(at + (is_brace ? 2 : 1));
    if (!is_brace) found.append(options.substr(0, options.find('}'))).append(",");
  }
  return found;
}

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
  const auto any_text_uses = [&](const std::vector<Expression>& expressions) {
    return std::ranges::any_of(expressions, text_uses, &Expression::text);
  };
  for (const auto& stage : plan.stages) {
    if (stage.uses(Expression::Op::step_total) || any_text_uses(stage.global) || any_text_uses(stage.local) ||
        any_text_uses({stage.when, stage.repeat}) ||
        std::ranges::any_of(stage.arguments, any_text_uses, &Argument::values))
      return fmt::format("kernel '{}'", stage.kernel);
  }
  for (const auto& buffer : plan.buffers) {
    if (any_text_uses(buffer.values)) return fmt::format("the contents of '{}'", buffer.name);
    if (std::ranges::any_of(job.section("buffers").at(buffer.name).list_at("shape"), text_uses,
                            &Entry::string))
      return fmt::format("the shape of '{}'", buffer.name);
  }
  if (text_uses(option_expressions(job))) return "'options'";
  const Entry* every = steps.find("record_every");
  return every != nullptr && text_uses(every->string) ? "'record_every'" : "";
}

}  // namespace stint
