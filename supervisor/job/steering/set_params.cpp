#include "supervisor/job/steering/set_params.hpp"

#include <algorithm>

#include "shared/base/nearest.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "supervisor/job/binding/trial_steps.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/job_file/combinations.hpp"
#include "supervisor/job/job_file/name_use.hpp"
#include "supervisor/job/job_file/names.hpp"
#include "supervisor/job/steering/new_change.hpp"

namespace stint {
namespace {

Names names_in(const Job& job, const Plan& plan) {
  return {job, plan.table_columns,
          [&plan](std::size_t index) -> const Buffer& { return plan.buffers[index]; }};
}

Expression read_text(Names& names, const std::string& text, const std::string& origin) {
  return names.expression({.kind = Entry::Kind::text, .key = text, .origin = origin, .string = text});
}

// Returns the expressions that the remaining steps read.
std::vector<Expression*> live_expressions(Plan& plan) {
  std::vector<Expression*> all;
  const auto add = [&](std::vector<Expression>& expressions) {
    for (auto& expression : expressions) all.push_back(&expression);
  };
  for (auto& stage : plan.stages) {
    add(stage.global);
    all.insert(all.end(), {&stage.when, &stage.repeat});
    for (auto& argument : stage.arguments) add(argument.values);
  }
  for (auto& buffer : plan.buffers) {
    if (!is_carried_on(buffer)) add(buffer.values);
  }
  return all;
}

void require_nothing_fixed_uses(const Job& job, const Plan& plan, const std::string& param) {
  const auto forbid = [&](std::string_view text, const std::string& user, std::string_view remedy) {
    if (!uses_any_name(job, text, {param})) return;
    refuse("'{}' cannot be set: {} depends on it.\n{} {}", param, user, remedy, advice_on_more_logic);
  };
  constexpr std::string_view start_anew = "Start a new run with the new value.";
  constexpr std::string_view amend = "Stop the run, and give the new value to `stint run JOB --amend`.";

  for (const auto& buffer : plan.buffers) {
    for (const auto& extent : job.section("buffers").at(buffer.name).list_at("shape"))
      forbid(extent.string, fmt::format("the shape of '{}'", buffer.name), start_anew);
    if (!buffer.tiled) continue;
    for (const auto& value : buffer.values)
      forbid(value.text, fmt::format("what the tiles of '{}' start with", buffer.name), start_anew);
  }
  for (const auto& every : job.section("steps").list_at("record_every"))
    forbid(every.string, "'record_every'", start_anew);
  for (const auto& size : job.section("tiles").list_at("size"))
    forbid(size.string, "the size of the tiles", start_anew);
  for (const auto& count : job.section("steps").list_at("count"))
    forbid(count.string, "the count of steps", amend);
  forbid(option_expressions(job), "a build option", amend);

  // Only the device can tell whether these would still fit.
  for (const auto& stage : plan.stages) {
    for (const auto& extent : stage.local)
      forbid(extent.text, fmt::format("the work-group size of kernel '{}'", stage.kernel), amend);
    for (const auto& argument : stage.arguments) {
      if (argument.kind == Argument::Kind::local)
        forbid(argument.values.front().text, fmt::format("the local memory of kernel '{}'", stage.kernel),
               amend);
    }
  }
}

void require_live_use(const Job& job, Plan& plan, const std::string& param) {
  const auto uses = [&](const Expression& expression) {
    return uses_any_name(job, expression.text, {param});
  };
  if (std::ranges::any_of(live_expressions(plan), [&](const Expression* one) { return uses(*one); })) return;
  for (const auto& buffer : plan.buffers) {
    if (!std::ranges::any_of(buffer.values, uses)) continue;
    refuse(
        "Setting '{0}' would change nothing: it only gave '{1}' its initial contents.\n"
        "To replace those: stint import DIR {1} FILE",
        param, buffer.name);
  }
  refuse("Setting '{}' would change nothing: no stage or buffer uses it.", param);
}

}  // namespace

void give_params(const RunLayout& run, const Plan& first, const Job& job,
                 const std::map<std::string, std::string>& values, Plan& plan) {
  const Job changed = with_params(job, values);
  Names before = names_in(job, plan);
  Names after = names_in(changed, plan);
  NameSet params;
  for (const auto& given : values) {
    const std::string& param = *params.insert(given.first).first;
    require_nothing_fixed_uses(job, plan, param);
    for (Names* names : {&before, &after}) {
      const Expression value = read_text(*names, param, "set " + param);
      if (value.is_constant()) continue;
      refuse(
          "'{}' cannot be set: its {} value changes by itself during the run.\n"
          "Write the new expression in the job file, and run that with --amend. {}",
          param, names == &before ? "present" : "new", advice_on_more_logic);
    }
  }

  for (Expression* expression : live_expressions(plan)) {
    if (!uses_any_name(job, expression->text, params)) continue;
    if (read_text(before, expression->text, expression->origin).nodes != expression->nodes) {
      refuse(
          "{}: an older Stint began this run, and did not store the --set that \"{}\" was given.\n"
          "Stop the run, and give the new value to `stint run JOB --amend`.",
          expression->origin, expression->text);
    }
    *expression = read_text(after, expression->text, expression->origin);
  }

  // The new values may switch a stage on.
  plan.note_what_stages_use();
  check_arguments_by_value(plan);
  const auto step = plan.tiles ? 0 : job_cursor(furthest_snapshot(run, first).cursor).step;
  try_steps(plan, map_input(run, first.steps.table).bytes(), {}, step);
}

std::map<std::string, Expression> param_values(const Job& job, const Plan& plan) {
  Names names = names_in(job, plan);
  std::map<std::string, Expression> values;
  for (const auto& param : job.root.table_at("params")) {
    if (const Expression value = names.expression(param); value.is_constant())
      values[param.key] = Expression::constant(value.evaluate());
  }
  return values;
}

Change set_params(const RunLayout& run, const std::vector<std::string>& assignments) {
  std::map<std::string, std::string> values;
  for (const auto& text : assignments) {
    const auto [name, value] = split_assignment(text, "`set`");
    if (!values.emplace(name, value).second) refuse("'{}' is given twice.", name);
  }

  return add_change(run, "set", [&](const Plan& first, Change& change) {
    require_unfinished(run);
    const GivenJob given = last_given_job(run, first);
    auto job = stored_job(given.files, given.plan);
    if (!job) {
      fail(ExitCode::storage, "`set` reads the copy of {} in {}, and that is lost or changed.\nRestore it.",
           given.plan.name, to_text(given.files.job()));
    }
    job = with_params(*job, change.steered);

    for (const auto& [name, value] : values) {
      if (change.plan.find_buffer(name) != nullptr)
        refuse(
            "'{0}' is a buffer, and `set` is for params.\nTo replace its contents: stint import DIR {0} FILE",
            name);
      if (!job->section("params").has(name))
        refuse("{} has no param '{}'. {}", given.plan.name, name,
               suggestion(name, job->section("params").keys()));
      change.steered[name] = value;
    }
    give_params(run, first, *job, values, change.plan);
    for (const auto& value : values) require_live_use(*job, change.plan, value.first);

    change.plan.steps.count_used_by = user_of_step_count(with_params(*job, values), change.plan);

    const auto before = param_values(*job, change.plan);
    for (const auto& [name, now] : param_values(with_params(*job, values), change.plan)) {
      const Expression& was = before.at(name);
      if (was.nodes == now.nodes && !values.contains(name)) continue;
      change.params[name] = now;
      change.lines.push_back(fmt::format("{} was {} and is now {}", name, was.text, now.text));
    }
  });
}

}  // namespace stint
