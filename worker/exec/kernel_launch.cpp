#include "worker/exec/kernel_launch.hpp"

#include <fmt/format.h>

#include "shared/base/list_of.hpp"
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

GroupUse KernelLaunch::known_group_use() const {
  const GroupUse known = program_.built.group_use(command_.kernel);
  return known == GroupUse::unknown && !module().traits().may_use_group ? GroupUse::none : known;
}

// Only a launch at its start may ask, since the answer decides the order of its items.
GroupUse KernelLaunch::learn_group_use(const Cutting& cutting) {
  if (cutting.is_at_start && known_group_use() == GroupUse::unknown) {
    const GroupUse answer = program_.built.ask_for_group_use(command_.kernel);
    // A kernel that knows its group may count on a CPU running the items in turn. Only a watchdog is worth
    // parting them.
    program_.built.set_group_use(
        command_.kernel, answer == GroupUse::asks && !cutting.has_watchdog ? GroupUse::cooperates : answer);
  }
  return known_group_use();
}

// Returns the work-group that the launch must keep, or zeros if each slice may have its own.
Triple KernelLaunch::unstated_group(const Cutting& cutting) {
  BuiltRecipe& built = program_.built;
  // Counted in work-groups, a wide range may fit into a box's code after all.
  const bool needs_code = module().main().has_prelude || launcher().needs_code(range_, command_.offset, {});
  const bool is_too_wide = needs_code && is_too_wide_for_code(range_, command_.offset);
  // With relaxed math, a CPU's compiler rounds differently for each size of group. Only a watchdog is worth
  // that.
  if (cutting.is_at_start && built.group_use(command_.kernel) == GroupUse::unknown &&
      module().traits().relaxes_math && cutting.device.is_cpu() && !cutting.has_watchdog)
    built.set_group_use(command_.kernel, GroupUse::cooperates);
  // Asking costs a compile. On a GPU it can gain only a few times the shortest slice, which matters only
  // under a watchdog. A CPU runs the thousands of items of its own choice one after another.
  GroupUse use =
      cutting.device.is_cpu() || cutting.has_watchdog ? learn_group_use(cutting) : known_group_use();
  if (use == GroupUse::none && !is_too_wide) return {};

  const auto& as_asked = kernel_as_asked();
  set_arguments(*as_asked);
  auto [group, is_certain, is_too_large] =
      probe_.choice_for({*as_asked, range_, command_.offset, built.recipe().cuts_uneven_groups,
                         built.recipe().takes_suggested_groups});
  if (as_asked != launcher().main() && volume(group) > launcher().main()->most_group_items) {
    is_certain = false;
    is_too_large = true;
  }
  // A launch with no more groups than compute units stays whole, so the driver still chooses.
  if (!is_certain && range_.items() / volume(group) > cutting.device.compute_units) {
    use = learn_group_use(cutting);
    if (use == GroupUse::none && !is_too_wide) return {};
    if (use != GroupUse::none && !is_too_large)
      throw CannotCut("it has no local size, and the driver's choice for it is unknown");
    group = fitting_group(command_.global, *launcher().main(), cutting.device);
    if (use != GroupUse::none) {
      outlook_->notice =
          "has no local size, and the driver does not tell its choice, so Stint chooses the work-groups. "
          "Give the launch a local size if its result depends on them";
    }
  }
  return use == GroupUse::asks && !is_too_wide && try_to_show_group(group, cutting) ? Triple{} : group;
}

// Has the items told of this group, whatever their real one is.
bool KernelLaunch::try_to_show_group(const Triple& group, const Cutting& cutting) {
  shown_group_ = group;
  try {
    launcher().pieces(request_for({}, 1), cutting.device);
  } catch (const CannotCut&) {
    if (!cutting.is_at_start) throw;
    program_.built.set_group_use(command_.kernel, GroupUse::cooperates);
    shown_group_.reset();
  }
  return shown_group_.has_value();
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
    outlook_->has_order = true;
    launcher().pieces(request_for({}, range_.group_items()), cutting.device);
  } catch (const CannotCut& obstacle) {
    outlook_ = {false, outlook_->has_order, fmt::format("runs uncut, because {}", obstacle.what()),
                obstacle.what()};
  }
  return *outlook_;
}

Launcher::Request KernelLaunch::request_for(const Cursor& at, std::uint64_t end) const {
  return {.part = {at, range_, end},
          .offset = command_.offset,
          .shown_group = shown_group_,
          .uneven_global = range_.global != command_.global ? std::optional(command_.global) : std::nullopt,
          .compiles_layout = module().traits().relaxes_math && !module().main().has_prelude};
}

bool KernelLaunch::can_run_as_asked() const {
  return command_.offset[2] < box_mark || !module().main().has_prelude;
}

// The prelude changes the compiled code, so it costs a second build where the driver's choice can matter.
const std::shared_ptr<Kernel>& KernelLaunch::kernel_as_asked(const std::function<void()>& before_build) {
  const bool may_choose_otherwise = probe_.chooses_for_each_kernel() && command_.local == Triple{} &&
                                    kernel().required_local == Triple{} && module().main().has_prelude &&
                                    module().traits().may_use_group &&
                                    program_.built.recipe().takes_suggested_groups;
  return may_choose_otherwise ? launcher().original(before_build) : launcher().main();
}

LaunchPiece KernelLaunch::as_asked() {
  return {kernel_as_asked(), command_.dimensions, {command_.offset, command_.global}, command_.local};
}

std::vector<std::uint64_t> KernelLaunch::argument_bytes() const {
  return list_of(command_.arguments, [this](const Argument& argument) -> std::uint64_t {
    if (argument.kind != Argument::Kind::memory || argument.number == 0)
      return argument.kind == Argument::Kind::local ? argument.number : 0;
    return objects_.memory(argument.number).handle.getInfo<CL_MEM_SIZE>();
  });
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

void KernelLaunch::note_uses() const {
  for (std::size_t i = 0; i < command_.arguments.size(); ++i) {
    const auto& argument = command_.arguments[i];
    if (argument.kind == Argument::Kind::memory && argument.number != 0)
      note_use(objects_.memory(argument.number), kernel().parameters[i]);
  }
}

void KernelLaunch::set_arguments(Kernel& target) {
  give_arguments(target, [&target](cl_uint index, std::size_t bytes, const void* value) {
    check_call(clSetKernelArg(target.handle(), index, bytes, value), "clSetKernelArg");
  });
}

void KernelLaunch::give_arguments(Kernel& target, const SetArgument& set) {
  target.held_arguments.resize(command_.arguments.size());
  for (cl_uint index = 0; index < command_.arguments.size(); ++index) {
    const Argument& argument = command_.arguments[index];
    const auto kind = static_cast<int>(argument.kind);
    const auto wanted = std::tie(kind, argument.number, argument.value);
    auto& held = target.held_arguments[index];
    if (held && *held == wanted) continue;
    held.reset();  // A driver that refuses the new value may have dropped the old one.
    give_argument(index, set);
    held = wanted;
  }
}

void KernelLaunch::give_argument(cl_uint index, const SetArgument& set) {
  const Argument& argument = command_.arguments[index];
  const auto kind = kernel().parameters[index].kind;
  if (argument.kind == Argument::Kind::memory && argument.number != 0) {
    set(index, sizeof(cl_mem), &objects_.memory(argument.number).handle());
  } else if (argument.kind == Argument::Kind::memory) {
    set(index, sizeof(cl_mem), nullptr);
  } else if (argument.kind == Argument::Kind::sampler) {
    set(index, sizeof(cl_sampler), &objects_.sampler(argument.number)());
  } else if (argument.kind == Argument::Kind::local) {
    set(index, argument.number, nullptr);
  } else if (kind == journal::Parameter::Kind::value || kind == journal::Parameter::Kind::unknown) {
    set(index, argument.value.size(), argument.value.data());
  } else {
    journal::reject("a launch gives plain bytes for an object");
  }
}

}  // namespace stint::exec
