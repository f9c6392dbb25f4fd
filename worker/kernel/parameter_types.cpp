#include "worker/kernel/parameter_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "shared/platform/captured_output.hpp"
#include "worker/kernel/signatures.hpp"

namespace stint {
namespace {

// Fills in the element type where the name is one of OpenCL C's own.
bool read_builtin_type(std::string name, ParameterInfo& parameter) {
  if (name.starts_with("unsigned ")) name.replace(0, 9, "u");
  const auto digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto width = name.substr(digits);
  const auto types = element_types();
  const auto found = std::ranges::find(types, name.substr(0, digits), &ElementTraits::name);
  if (found == types.end() || !std::set<std::string>{"", "2", "3", "4", "8", "16"}.contains(width))
    return false;
  parameter.element = found->type;
  parameter.width = width.empty() ? 1 : std::stoul(width);
  parameter.bytes = found->bytes * (parameter.width == 3 ? 4 : parameter.width);
  return true;
}

std::string pointee_name(const ParameterInfo& parameter) {
  return parameter.type_name.substr(0, parameter.type_name.find_last_not_of("* ") + 1);
}

ParameterInfo describe_parameter(const Parameter& given) {
  using Space = ParameterInfo::Space;
  ParameterInfo parameter{
      .name = std::string(given.name_in_source()),
      .type_name = given.type_name,
      .space = given.address_qualifier == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? Space::global
               : given.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Space::constant
               : given.address_qualifier == CL_KERNEL_ARG_ADDRESS_LOCAL    ? Space::local
                                                                           : Space::value,
      .is_const = is_read_only(given),
      .is_opaque = given.kind == Parameter::Kind::sampler || given.kind == Parameter::Kind::image ||
                   given.type_name == "queue_t",
  };
  read_builtin_type(pointee_name(parameter), parameter);
  return parameter;
}

// Drivers report a typedef by its own name, so this class asks the compiler what the name stands for. A
// generated kernel writes three facts for each parameter: its built-in element type, whether it points to
// const, and its size.
class TypeProbe {
 public:
  TypeProbe(const Device& device, const Compiler& compiler) : device_(device), compiler_(compiler) {
    for (const auto& entry : element_types()) {
      for (const char* width : {"", "2", "3", "4", "8", "16"})
        builtins_.push_back(fmt::format("{}{}", entry.name, width));
    }
  }

  // One build answers for all, unless the compiler rejects a question, as for the size of a struct that is
  // only declared. Each type is then asked about alone, so that only that one stays unknown.
  void resolve(const std::vector<ParameterInfo*>& asked) const {
    if (asked.empty() || try_resolve(asked)) return;
    std::map<std::string, std::vector<ParameterInfo*>> by_type;
    for (ParameterInfo* parameter : asked) by_type[parameter->type_name].push_back(parameter);
    if (by_type.size() == 1) return;
    for (const auto& same : by_type) resolve(same.second);
  }

 private:
  static constexpr std::size_t answers_each = 3;

  // Returns source for the element type of an array or pointer type. Any other type stands for itself.
  static std::string type_behind(const std::string& type) {
    return fmt::format(
        "__typeof__(*__builtin_choose_expr(__builtin_classify_type(*({0}*)0) == 5, *({0}*)0, ({0}*)0))",
        type);
  }

  [[nodiscard]] std::string questions(const ParameterInfo& parameter, std::size_t at) const {
    const bool hidden_pointer =
        parameter.space != ParameterInfo::Space::value && !parameter.type_name.ends_with('*');
    auto text =
        fmt::format("{{\ntypedef __typeof__({}) stint_named;\ntypedef {} stint_0;\n", pointee_name(parameter),
                    hidden_pointer ? type_behind("stint_named") : "stint_named");
    constexpr int most_dimensions = 4;
    for (int depth = 0; depth < most_dimensions; ++depth)
      text += fmt::format("typedef {} stint_{};\n", type_behind(fmt::format("stint_{}", depth)), depth + 1);
    const auto element = fmt::format("stint_{}", most_dimensions);
    for (std::size_t i = 0; i < builtins_.size(); ++i) {
      const auto& name = builtins_[i];
      const auto guard = name.starts_with("double")                   ? "defined(cl_khr_fp64)"
                         : name.starts_with("half") && name != "half" ? "defined(cl_khr_fp16)"
                                                                      : "1";
      text += fmt::format("#if {}\nif (STINT_IS({}, {})) stint_out[{}] = {};\n#endif\n", guard, element, name,
                          at, i + 1);
    }
    return text + fmt::format(
                      "stint_out[{1}] = __builtin_types_compatible_p({0}*, const {0}*);\n"
                      "stint_out[{2}] = sizeof(stint_0);\n}}\n",
                      element, at + 1, at + 2);
  }

  [[nodiscard]] bool try_resolve(std::span<ParameterInfo* const> asked) const {
    // An address space is part of a type, and a typedef may hold one.
    std::string source =
        "\n#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
        "#define STINT_IN(space, type, name) __builtin_types_compatible_p(type, space name)\n"
        "#define STINT_IS(type, name) (STINT_IN(, type, name) || STINT_IN(__private, type, name) || \\\n"
        "  STINT_IN(__global, type, name) || STINT_IN(__constant, type, name) || STINT_GENERIC(type, name))\n"
        "#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)\n"
        "#define STINT_GENERIC(type, name) STINT_IN(__generic, type, name)\n"
        "#else\n#define STINT_GENERIC(type, name) 0\n#endif\n"
        "__kernel void stint_probe(__global unsigned long* stint_out) {\n";
    for (std::size_t i = 0; i < asked.size(); ++i) source += questions(*asked[i], answers_each * i);
    const SilencedErrors silence;
    const Build probe = compiler_.build("", source + "}\n");
    if (probe.status == CL_BUILD_PROGRAM_FAILURE) return false;
    check_call(probe.status, "clBuildProgram");
    std::vector<cl_ulong> answers(answers_each * asked.size());
    const cl::Buffer out(device_.context, CL_MEM_COPY_HOST_PTR, answers.size() * 8, answers.data());
    cl::Kernel kernel(probe.handle, "stint_probe");
    kernel.setArg(0, out);
    const auto queue = device_.new_queue();
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1});
    queue.enqueueReadBuffer(out, CL_TRUE, 0, answers.size() * 8, answers.data());
    for (std::size_t i = 0; i < asked.size(); ++i) {
      const auto own = std::span(answers).subspan(answers_each * i);
      if (own[0] != 0) read_builtin_type(builtins_.at(own[0] - 1), *asked[i]);
      asked[i]->is_const |= own[1] != 0;
      asked[i]->bytes = own[2];
    }
    return true;
  }

  const Device& device_;
  const Compiler& compiler_;
  std::vector<std::string> builtins_;
};

// Returns the bytes of local memory that a kernel declares. Where the driver does not tell, the result is 1
// if the kernel may have any.
std::uint64_t local_memory_of(const KernelDescription& kernel, const std::vector<KernelDescription>& all,
                              const SourceTraits& traits) {
  const auto reported = [&](const char* name) {
    return std::ranges::find(all, name, &KernelDescription::name)->local_bytes;
  };
  // NVIDIA reports one byte for a kernel that has none, and PoCL 5 reports none for any kernel.
  const auto for_none = reported("stint_note");
  if (reported("stint_with_local_memory") > for_none)
    return std::max(kernel.local_bytes, for_none) - for_none;
  return traits.has_local_memory ? 1 : 0;
}

}  // namespace

std::vector<KernelInfo> describe_kernels(const Device& device, const Module& module) {
  if (module.compiler()->source.text.empty()) return {};
  const auto signatures = read_signatures(module.main());
  std::vector<KernelInfo> kernels;
  for (const auto& given : signatures) {
    if (given.name.starts_with("stint_")) continue;
    kernels.push_back({given.name,
                       {},
                       given.required_local,
                       given.most_group_items,
                       local_memory_of(given, signatures, module.traits())});
    for (const auto& parameter : given.parameters)
      kernels.back().parameters.push_back(describe_parameter(parameter));
  }
  std::vector<ParameterInfo*> unknown;
  for (auto& kernel : kernels) {
    for (auto& parameter : kernel.parameters) {
      const bool known = parameter.element || parameter.is_opaque || pointee_name(parameter) == "void";
      if (!known && parameter.space != ParameterInfo::Space::local) unknown.push_back(&parameter);
    }
  }
  TypeProbe(device, *module.compiler()).resolve(unknown);
  return kernels;
}

}  // namespace stint
