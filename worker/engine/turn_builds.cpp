#include "worker/engine/turn_builds.hpp"

#include "shared/platform/captured_output.hpp"
#include "worker/engine/engine.hpp"
#include "worker/kernel/syntax/source_text.hpp"
#include "worker/opencl/newer_functions.hpp"

namespace stint {
namespace {

std::string own_options(const LongLaunchOrder& order, const RewrittenKernel& rewritten, const Extents& group,
                        const DeviceInfo& device) {
  // Oclgrind cannot run all that its own optimizer makes of such code.
  if (device.platform == "Oclgrind") return " -cl-opt-disable";
  // NVIDIA's compiler saves registers at the cost of waiting, which pays only where many warps share them.
  constexpr std::uint64_t items_with_all_registers = 256;
  const bool has_registers_to_spare =
      volume(group) <= items_with_all_registers &&
      order.request.part.range.items() <= device.compute_units * items_with_all_registers / 2;
  return has_registers_to_spare && compiles_to_ptx(order.module.main().device) &&
                 rewritten.options.find("maxrregcount") == std::string::npos
             ? " -cl-nv-maxrregcount=255"
             : "";
}

std::string first_error_in(const std::string& log) {
  const auto at = log.find("error: ");
  const auto begin = at == std::string::npos ? 0 : at + 7;
  return log.substr(begin, log.find('\n', begin) - begin);
}

}  // namespace

std::size_t sub_group_size(const Kernel& kernel, const cl::Device& device, const Extents& group) {
  constexpr cl_uint most_sub_group_size = 0x2033;
  const auto sizes = to_sizes(group);
  std::size_t size = 0;
  if (const auto ask = newer_function<SubGroupInfo>(device, "clGetKernelSubGroupInfo", "OpenCL 2.1"))
    ask(kernel.handle(), device(), most_sub_group_size, sizeof sizes, sizes.data(), sizeof size, &size,
        nullptr);
  return size;
}

TurnBuilds::Built& TurnBuilds::build_with(const LongLaunchOrder& order, const RewrittenKernel& rewritten,
                                          const Extents& group, const std::string& attributes) {
  const auto& request = order.request;
  auto definitions = fmt::format("#define STINT_GROUPS {}\n#define STINT_GROUP_ATTRIBUTE {}\n",
                                 request.uneven_global          ? 2
                                 : request.part.range.has_local ? 1
                                                                : 0,
                                 attributes);
  if (has_redux(order.module.main().device)) definitions += "#define STINT_HAS_REDUX\n";
  const auto options = rewritten.options + own_options(order, rewritten, group, device_.info);
  const std::pair key(rewritten.key, definitions + options);
  if (const auto found = built_.find(key); found != built_.end()) return found->second;
  const auto announce_build = [this](std::uint64_t of) {
    engine_.phases().builds_rewritten = of;
    engine_.queue().heartbeat.insist();
    engine_.queue().allow_for_build();
  };
  announce_build(rewritten.key);
  const SilencedErrors silence;
  const Build made =
      Compiler{device_.context, order.module.main().device, {rewritten.text, options}}.build(definitions);
  announce_build(0);
  if (made.status == CL_BUILD_PROGRAM_FAILURE)
    throw suspend::Refusal("the driver does not compile Stint's version of it: " + first_error_in(made.log));
  check_call(made.status, "clBuildProgram");
  return built_.emplace(key, Built{std::make_shared<Kernel>(made, order.name), TurnPacer(engine_.pacer())})
      .first->second;
}

TurnBuilds::Built& TurnBuilds::build(const LongLaunchOrder& order, const RewrittenKernel& rewritten,
                                     const Extents& group) {
  if (order.request.uneven_global && rewritten.has_group_functions)
    throw suspend::Refusal("it has collective functions, and work-groups that are not full");
  std::string attributes;
  Built* built = &build_with(order, rewritten, group, attributes);
  // The new kernel has more registers, and may run in large groups only if its compiler knows of them.
  if (built->kernel->most_group_items < volume(group)) {
    attributes = fmt::format("__attribute__((reqd_work_group_size({})))", fmt::join(group, ", "));
    built = &build_with(order, rewritten, group, attributes);
  }
  if (!rewritten.has_sub_groups) return *built;
  // Intel's compilers choose the size of a sub-group for each kernel.
  const cl::Device& device = order.module.main().device;
  const auto wanted = sub_group_size(order.module.kernel(order.name), device, group);
  if (sub_group_size(*built->kernel, device, group) != wanted)
    built = &build_with(order, rewritten, group,
                        fmt::format("{} __attribute__((intel_reqd_sub_group_size({})))", attributes, wanted));
  if (sub_group_size(*built->kernel, device, group) != wanted)
    throw suspend::Refusal("the driver gives Stint's version of it sub-groups of another size");
  return *built;
}

}  // namespace stint
