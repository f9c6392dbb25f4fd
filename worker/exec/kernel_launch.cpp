#include "worker/exec/kernel_launch.hpp"

#include <fmt/format.h>

#include "worker/kernel/box_code.hpp"
#include "worker/kernel/signatures.hpp"

namespace stint::exec {
namespace {

using journal::Argument;

void check_launch(const journal::Launch& launch, const journal::Recipe& recipe) {
  bool is_valid = launch.kernel < recipe.kernels.size() && launch.dimensions >= 1 && launch.dimensions <= 3 &&
                  launch.arguments.size() == recipe.kernels[launch.kernel].parameters.size();
  std::uint64_t items = 1;
  for (unsigned d = 0; d < 3 && is_valid; ++d) {
    is_valid = launch.global[d] > 0 && launch.global[d] <= ~std::uint64_t{0} / items &&
               launch.offset[d] <= ~launch.global[d] &&
               (d < launch.dimensions || (launch.global[d] == 1 && launch.offset[d] == 0)) &&
               (launch.local == Triple{} || launch.local[d] > 0);
    items *= launch.global[d];
  }
  if (!is_valid) journal::reject("a launch does not fit its kernel or its range");
}

}  // namespace

KernelLaunch::KernelLaunch(const journal::Launch& command, CommandNumber number, ObjectTable& objects,
                           std::vector<GroupProbe>& probes)
    : command_(command),
      number_(number),
      objects_(objects),
      program_(objects.program(command.program)),
      probe_(probes.at(program_.device)) {
  check_launch(command_, program_.built.recipe());
  set_group(command_.local);
}

void KernelLaunch::set_group(const Triple& group) {
  range_ = {command_.dimensions, command_.global};
  if (group == Triple{}) return;
  range_.local = group;
  range_.has_local = true;
  for (std::size_t d = 0; d < 3; ++d) range_.global[d] = round_up(range_.global[d], group[d]);
}

// Returns the work-group that the launch must keep, or zeros if each slice may have its own.
Triple KernelLaunch::unstated_group(const Cutting& cutting) {
  BuiltRecipe& built = program_.built;
  // Counted in work-groups, a wide range may fit into a box's code after all.
  const bool needs_code =
      built.module().main().has_prelude || launcher().needs_code(range_, command_.offset, {});
  const bool is_too_wide = needs_code && is_too_wide_for_code(range_, command_.offset);
  const SourceTraits& traits = built.module().traits();
  const auto is_open = cutting.is_at_start && built.group_use(command_.kernel) == GroupUse::unknown;
  // With relaxed math, a CPU's compiler rounds differently for each size of group. Only a watchdog is worth
  // that.
  if (is_open && traits.relaxes_math && cutting.device.is_cpu() && !cutting.has_watchdog)
    built.set_group_use(command_.kernel, GroupUse::cooperates);
  const auto use = [&] {
    const GroupUse known = built.group_use(command_.kernel);
    return known == GroupUse::unknown && !traits.may_use_group ? GroupUse::none : known;
  };
  const auto learn_use = [&] {
    if (!is_open || use() != GroupUse::unknown) return;
    const GroupUse answer = built.ask_for_group_use(command_.kernel);
    // A kernel that knows its group may count on a CPU running the items in turn. Only a watchdog is worth
    // parting them.
    built.set_group_use(command_.kernel,
                        answer == GroupUse::asks && !cutting.has_watchdog ? GroupUse::cooperates : answer);
  };
  // Asking costs a compile. On a GPU it can gain only a few times the shortest slice, which matters only
  // under a watchdog. A CPU runs the thousands of items of its own choice one after another.
  if (cutting.device.is_cpu() || cutting.has_watchdog) learn_use();
  if (use() == GroupUse::none && !is_too_wide) return {};

  set_arguments(launcher().main());
  auto [group, is_certain, is_too_large] =
      probe_.choice_for({*launcher().main(), range_, command_.offset, built.recipe().cuts_uneven_groups,
                         built.recipe().takes_suggested_groups});
  // A launch with no more groups than compute units stays whole, so the driver still chooses.
  if (!is_certain && range_.items() / volume(group) > cutting.device.compute_units) {
    learn_use();
    if (use() == GroupUse::none && !is_too_wide) return {};
    if (use() != GroupUse::none && !is_too_large)
      throw CannotCut("it has no local size, and the driver's choice for it is unknown");
    group = fitting_group(command_.global, *launcher().main(), cutting.device);
    if (use() != GroupUse::none) {
      outlook_->notice =
          "has no local size, and the driver does not tell its choice, so Stint chooses the work-groups. "
          "Give "
          "the launch a local size if its result depends on them";
    }
  }
  if (use() != GroupUse::asks || is_too_wide) return group;
  shown_group_ = group;
  try {
    launcher().pieces(request_for({}, 1), cutting.device);
  } catch (const CannotCut&) {
    if (!cutting.is_at_start) throw;
    built.set_group_use(command_.kernel, GroupUse::cooperates);
    return *std::exchange(shown_group_, std::nullopt);
  }
  return {};
}

const KernelLaunch::Outlook& KernelLaunch::prepare_to_cut(const Cutting& cutting) {
  if (outlook_) return *outlook_;
  outlook_ = Outlook{};
  try {
    if (program_.built.is_foreign()) throw CannotCut("it comes from a binary that was not made under Stint");
    if (command_.local == Triple{})
      set_group(kernel().required_local != Triple{} ? kernel().required_local : unstated_group(cutting));
    if (range_.global != command_.global && !program_.built.recipe().cuts_uneven_groups)
      throw CannotCut("its range is not a multiple of its work-group");
    launcher().pieces(request_for({}, range_.group_items()), cutting.device);
  } catch (const CannotCut& obstacle) {
    outlook_ = {false, fmt::format("runs uncut, because {}", obstacle.what())};
  }
  return *outlook_;
}

Launcher::Request KernelLaunch::request_for(const Cursor& at, std::uint64_t end) const {
  const Module& module = program_.built.module();
  return {.part = {at, range_, end},
          .offset = command_.offset,
          .shown_group = shown_group_,
          .uneven_global = range_.global != command_.global ? std::optional(command_.global) : std::nullopt,
          .compiles_layout = module.traits().relaxes_math && !module.main().has_prelude};
}

std::optional<LaunchPiece> KernelLaunch::as_asked() {
  if (command_.offset[2] >= box_mark && program_.built.module().main().has_prelude) return std::nullopt;
  return LaunchPiece{
      launcher().main(), command_.dimensions, {command_.offset, command_.global}, command_.local};
}

std::vector<LaunchPiece> KernelLaunch::pieces(const Launch& part, const DeviceInfo& device) {
  try {
    return launcher().pieces(request_for(part.at, part.end), device);
  } catch (const CannotCut& obstacle) {
    refuse("Kernel '{}' has to run in pieces here, and cannot, because {}.", kernel().name, obstacle.what());
  }
}

void KernelLaunch::note_use(ObjectTable::Memory& memory, const journal::Parameter& parameter) const {
  auto& storage = *memory.storage;
  if (memory.is_read_only || is_read_only(parameter)) {
    storage.lent_to_kernel_at = number_;
  } else {
    storage.written_by_kernel_at = storage.changed_at = number_;
  }
  const auto name = parameter.name_in_source();
  storage.name.assign(kernel().name).append(".").append(name);
  if (name.empty()) storage.name += std::to_string(&parameter - kernel().parameters.data());
  storage.element_type.assign(parameter.type_name, 0, parameter.type_name.find_last_not_of("* ") + 1);
}

void KernelLaunch::set_arguments(const std::shared_ptr<Kernel>& target) {
  if (std::exchange(with_arguments_, target) == target) return;
  for (cl_uint i = 0; i < command_.arguments.size(); ++i) {
    const auto& argument = command_.arguments[i];
    const auto set = [&](std::size_t size, const void* value) {
      check_call(clSetKernelArg(target->handle(), i, size, value), "clSetKernelArg");
    };
    const auto kind = kernel().parameters[i].kind;
    if (argument.kind == Argument::Kind::memory && argument.number != 0) {
      auto& memory = objects_.memory(argument.number);
      set(sizeof(cl_mem), &memory.handle());
      note_use(memory, kernel().parameters[i]);
    } else if (argument.kind == Argument::Kind::memory) {
      set(sizeof(cl_mem), nullptr);
    } else if (argument.kind == Argument::Kind::sampler) {
      set(sizeof(cl_sampler), &objects_.sampler(argument.number)());
    } else if (argument.kind == Argument::Kind::local) {
      set(argument.number, nullptr);
    } else if (kind == journal::Parameter::Kind::value || kind == journal::Parameter::Kind::unknown) {
      set(argument.value.size(), argument.value.data());
    } else {
      journal::reject("a launch gives plain bytes for an object");
    }
  }
}

}  // namespace stint::exec
