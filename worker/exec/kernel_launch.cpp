#include "worker/exec/kernel_launch.hpp"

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
               (launch.local == Triple{} || (launch.local[d] > 0 && launch.global[d] % launch.local[d] == 0));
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
}

const Range& KernelLaunch::range() {
  if (range_) return *range_;
  Range plan{command_.dimensions, command_.global};
  const Module& module = program_.built.module();
  Triple group = command_.local != Triple{} ? command_.local : kernel().required_local;
  // Counted in work-groups, a wide range may fit into a box's code after all.
  const bool needs_code = module.main().has_prelude || launcher().needs_code(plan, command_.offset, {});
  if (group == Triple{} &&
      (module.traits().may_use_group || (needs_code && is_too_wide_for_code(plan, command_.offset)))) {
    group = probe_.choice_for(plan.dimensions, plan.global);
    if (volume(group) > kernel().most_group_items)
      reason_not_to_cut_ = "it has no local size, and the driver's choice for it is unknown";
  }
  if (group == Triple{}) return range_.emplace(plan);
  for (std::size_t d = 0; d < 3; ++d) {
    if (group[d] == 0 || plan.global[d] % group[d] != 0)
      reason_not_to_cut_ = "its range does not fit its required work-group";
  }
  return range_.emplace(Range{plan.dimensions, plan.global, group, true});
}

std::string_view KernelLaunch::reason_not_to_cut(const DeviceInfo& device) {
  if (program_.built.is_foreign()) return "it comes from a binary that was not made under Stint";
  if (const Range& whole = range(); reason_not_to_cut_.empty()) {
    try {
      launcher().pieces({{{}, whole, whole.group_items()}, command_.offset}, device);
    } catch (const CannotCut& obstacle) {
      reason_not_to_cut_ = obstacle.what();
    }
  }
  return reason_not_to_cut_;
}

std::optional<LaunchPiece> KernelLaunch::as_asked() {
  if (command_.offset[2] >= box_mark && program_.built.module().main().has_prelude) return std::nullopt;
  return LaunchPiece{
      launcher().main(), command_.dimensions, {command_.offset, command_.global}, command_.local};
}

std::vector<LaunchPiece> KernelLaunch::pieces(const Launch& part, const DeviceInfo& device) {
  try {
    return launcher().pieces({{part.at, range(), part.end}, command_.offset}, device);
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
