#include "supervisor/job/binding/trial_steps.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/plan/stored/initial_contents.hpp"
#include "supervisor/job/binding/stage_fit.hpp"

namespace stint {
namespace {

void try_stage(const Stage& stage, const KernelInfo& kernel, const Variables& variables) {
  // The tiles' size depends on the device, so it is not known yet. Neither are the buffers' elements.
  const auto is_known = [](const Expression& expression) {
    return !expression.uses(Expression::Op::tile_rows) && !expression.uses(Expression::Op::element);
  };
  if (!is_known(stage.when) || !is_known(stage.repeat)) return;
  if (!stage.when.is_true(variables) || stage.repeat.count(variables) == 0) return;
  if (std::ranges::all_of(stage.global, is_known) && std::ranges::all_of(stage.local, is_known)) {
    const Range range = stage_range(stage, variables);
    if (range.items() == 0) return;
    if (kernel.required_local[0] != 0 && range.local != kernel.required_local) {
      refuse("{}: kernel '{}' requires work-groups of {}, and 'local' differs.", stage.origin, stage.kernel,
             fmt::join(kernel.required_local, " x "));
    }
  }
  std::array<std::byte, 8> element{};
  for (const auto& argument : stage.arguments) {
    for (const auto& value : argument.values) {
      if (!is_known(value)) continue;
      if (argument.kind != Argument::Kind::local) {
        value.store(argument.type, variables, element.data(), argument.name);
      } else if (const auto bytes = value.count(variables); bytes > gib) {
        refuse("{}: '{}' asks for {} of local memory, which no device has.", value.origin, argument.name,
               size_text(bytes));
      }
    }
  }
}

std::string fault_of_pointees(const Plan& plan, const Stage& stage, const KernelInfo& kernel,
                              const Variables& variables) {
  try {
    check_pointees(plan, stage, kernel, variables);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::set<std::string> try_steps(Plan& plan, std::span<const std::byte> table,
                                const std::vector<const KernelInfo*>& kernels, std::uint64_t first) {
  const Schedule schedule(plan, table);
  const auto strides = plan.c_order_strides();
  std::set<std::string> notices;
  const auto try_step = [&](std::uint64_t step) {
    Variables variables = schedule.variables({.rows = 1, .step = step, .batch = 1});
    variables.strides = strides;
    for (const auto& buffer : plan.buffers) {
      if (step == first || buffer.reset) evaluate_values(buffer, variables);
    }
    for (std::size_t i = 0; i < plan.stages.size(); ++i) {
      Stage& stage = plan.stages[i];
      try_stage(stage, kernels.empty() ? KernelInfo() : *kernels[i], variables);
      if (step == first && !kernels.empty())
        stage.fault = fault_of_pointees(plan, stage, *kernels[i], variables);
      // A stage that is skipped at the steps tried here may run at others.
      if (stage.never_runs()) continue;
      if (!stage.fault.empty()) refuse("{}", stage.fault);
      if (plan.tiles) notices.insert(check_tile_range(plan, stage, variables));
    }
  };
  // A job that ends by its own test may never come to the later steps.
  const auto count = plan.steps.count.value_or(first + 1);
  const auto steps = plan.steps.flag ? std::min(first + 1, count) : count;
  for (auto step = first; step < steps; step = !table.empty() || step + 1 == steps ? step + 1 : steps - 1)
    try_step(step);
  notices.erase("");
  return notices;
}

}  // namespace stint
