#include "supervisor/job/binding/binding.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "shared/base/vocabulary.hpp"
#include "supervisor/job/binding/arguments.hpp"
#include "supervisor/job/binding/images.hpp"
#include "supervisor/job/binding/trial_steps.hpp"
#include "supervisor/job/job_file/combinations.hpp"

namespace stint {
namespace {

// Every GPU runs work-groups of this size, so the run can move to another device.
constexpr std::uint64_t most_fixed_group_items = 64;

// Collective functions pass values between work-items without local memory, so the driver's report does not
// show them.
bool may_use_collectives(const Vocabulary& words) {
  constexpr std::array prefixes{"work_group_a",       "work_group_barrier",         "work_group_broadcast",
                                "work_group_reduce_", "work_group_scan_",           "sub_group_",
                                "get_sub_group_",     "get_num_sub_groups",         "get_max_sub_group_size",
                                "intel_sub_group_",   "get_enqueued_num_sub_groups"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return words.may_form_word_starting(prefix); });
}

// Returns the work-group size for a stage that has no `local`. A kernel whose items may work together gets
// one fixed size. For any other kernel the result is empty. The worker then groups the items freely, and each
// item sees itself as a group of one.
std::vector<Expression> unstated_local(const Stage& stage, const KernelInfo& kernel,
                                       const Vocabulary& words) {
  const bool is_required = kernel.required_local[0] != 0;
  if (!is_required && !kernel.uses_local_memory() && !may_use_collectives(words)) return {};
  std::vector<Expression> local;
  auto room = std::min(most_fixed_group_items, kernel.most_group_items);
  for (const auto& extent : stage.global) {
    // Only 1 divides every value of an extent that changes during the run.
    std::uint64_t size = extent.is_constant() ? room : 1;
    while (size > 1 && extent.count({}, "'global'") % size != 0) --size;
    room /= size;
    if (is_required) size = kernel.required_local.at(local.size());
    local.push_back(Expression::constant(from_unsigned(size), stage.origin));
  }
  return local;
}

// Tells the user which size unstated_local() has chosen.
std::string fixed_group_notice(const Stage& stage) {
  return fmt::format(
      "{}: the items of kernel '{}' may work together, so it runs in work-groups of {}. Add `local` to "
      "choose another size.",
      stage.origin, stage.kernel, fmt::join(list_of(stage.local, &Expression::text), " x "));
}

const KernelInfo& find_kernel(const Entry& name, const std::vector<KernelInfo>& kernels) {
  const auto found = std::ranges::find(kernels, name.text(), &KernelInfo::name);
  if (found != kernels.end()) return *found;
  const auto known = list_of(kernels, &KernelInfo::name);
  name.refuse("the source has no kernel '{}'. {}", name.string, suggestion(name.string, known));
}

void read_range(Names& names, const Entry& entry, const KernelInfo& kernel, const Vocabulary& words,
                Stage& stage) {
  const Entry& global = entry.at("global");
  if (global.list().empty() || global.list().size() > 3) global.refuse("'global' takes 1 to 3 extents.");
  for (const auto& extent : global.list()) stage.global.push_back(names.expression(extent));
  for (const auto& extent : entry.list_at("local")) stage.local.push_back(names.expression(extent));
  if (entry.has("local") && stage.local.size() != stage.global.size()) {
    entry.at("local").refuse("'local' has {}, and 'global' has {}.", count_text(stage.local.size(), "extent"),
                             stage.global.size());
  }
  if (!entry.has("local")) stage.local = unstated_local(stage, kernel, words);
}

bool plan_uses(const Plan& plan, Expression::Op op, std::optional<std::size_t> number = {}) {
  return std::ranges::any_of(plan.stages, [&](const Stage& stage) { return stage.uses(op, number); });
}

void notice_single_steps(const Plan& plan, std::set<std::string>& notices) {
  if (!plan.steps.batched) return;
  for (const auto& stage : plan.stages) {
    const bool always_runs = stage.when.is_constant() && !stage.never_runs();
    const auto is_other_batched = [&](const Stage& other) {
      return &other != &stage && other.uses(Expression::Op::step_batch);
    };
    if (!always_runs || std::ranges::none_of(plan.stages, is_other_batched)) continue;
    notices.insert(
        fmt::format("{}: kernel '{}' runs at every step, so step.batch is always 1 in the other stages. For "
                    "longer batches, "
                    "give it a `when`, such as \"step.index % 1000 == 999\".",
                    stage.origin, stage.kernel));
  }
}

// Swapped buffers trade contents, so both must be writable if one is, and strided only if both are.
void assign_roles(const Job& job, Plan& plan) {
  const auto entries = job.root.table_at("buffers");
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Buffer& buffer = plan.buffers[i];
    if (const Entry* access = entries[i].find("access"))
      buffer.writable = access->choice({"read", "write"}) == 1;
    buffer.strided = buffer.tiled && plan_uses(plan, Expression::Op::row_stride, i) &&
                     plan_uses(plan, Expression::Op::col_stride, i);
  }
  for (std::size_t round = 0; round < plan.steps.swaps.size(); ++round) {
    for (const auto& [first, second] : plan.steps.swaps) {
      Buffer& a = plan.buffers[first];
      Buffer& b = plan.buffers[second];
      a.writable = b.writable = a.writable || b.writable;
      a.strided = b.strided = a.strided && b.strided;
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Buffer& buffer = plan.buffers[i];
    buffer.save = entries[i].has("save") ? entries[i].at("save").boolean() : buffer.writable || buffer.record;
    // A buffer that only Stint resets is no result, but a checkpoint must hold it.
    buffer.writable |= buffer.reset;
  }
  for (const auto& [first, second] : plan.steps.swaps)
    plan.buffers[first].writable = plan.buffers[second].writable = true;
}

}  // namespace

Plan bind_plan(Draft& draft, const std::vector<KernelInfo>& kernels) {
  Plan plan = draft.plan;
  const Vocabulary words(plan.program);
  std::vector<const KernelInfo*> used;
  for (const auto& entry : draft.job.root.list_at("stage")) {
    const KernelInfo& kernel = find_kernel(entry.at("kernel"), kernels);
    Stage stage{.kernel = kernel.name,
                .origin = entry.at("kernel").origin,
                .arguments = bind_arguments(draft, entry, kernel)};
    read_range(draft.names, entry, kernel, words, stage);
    if (!entry.has("local") && !stage.local.empty() && kernel.required_local[0] == 0)
      draft.notices.insert(fixed_group_notice(stage));
    if (entry.has("when")) stage.when = draft.names.expression(entry.at("when"));
    if (entry.has("repeat")) stage.repeat = draft.names.expression(entry.at("repeat"));
    for (std::size_t i = 0; i < stage.arguments.size(); ++i) {
      if (stage.arguments[i].kind != Argument::Kind::buffer) continue;
      Buffer& buffer = plan.buffers[stage.arguments[i].buffer];
      buffer.writable |= !kernel.parameters[i].is_const;
      if (const auto type = kernel.parameters[i].element;
          type && !kernel.parameters[i].is_const && traits(*type).bytes == traits(buffer.type).bytes)
        buffer.written_as = type;
      buffer.in_constant_memory |= kernel.parameters[i].space == ParameterInfo::Space::constant;
    }
    bind_images(draft.job, stage, kernel, words, plan);
    plan.stages.push_back(std::move(stage));
    used.push_back(&kernel);
  }
  plan.note_what_stages_use();
  notice_single_steps(plan, draft.notices);
  assign_roles(draft.job, plan);
  check_plan_combinations(draft.job, plan);
  draft.notices.merge(try_steps(plan, draft.table ? draft.table->cells : std::span<const std::byte>(), used));
  return plan;
}

}  // namespace stint
