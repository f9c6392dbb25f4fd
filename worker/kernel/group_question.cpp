#include "worker/kernel/group_question.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace stint {
namespace {

// Each name is defined as one of the macros of kernels/group_question.cl.
using Replacements = std::map<std::string, std::string_view>;

Replacements means_of_cooperating(const Vocabulary& words) {
  Replacements names{{"asm", "STINT_ASSEMBLY"}, {"__asm", "STINT_ASSEMBLY"}, {"__asm__", "STINT_ASSEMBLY"}};
  const auto forbid = [&](std::string name) { names.emplace(std::move(name), "STINT_FORBIDDEN"); };
  for (const char* name :
       {"barrier", "get_num_sub_groups", "get_enqueued_num_sub_groups", "get_max_sub_group_size",
        "get_sub_group_size", "get_sub_group_id", "get_sub_group_local_id"})
    forbid(name);
  // These names are spelled out, because sources often paste them together.
  for (const char* family :
       {"work_group", "sub_group", "sub_group_non_uniform", "sub_group_clustered", "intel_sub_group"}) {
    for (const char* name : {"barrier", "all", "any", "all_equal", "broadcast", "broadcast_first", "elect",
                             "ballot", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down", "rotate"})
      forbid(fmt::format("{}_{}", family, name));
    for (const char* sweep : {"reduce", "scan_inclusive", "scan_exclusive"}) {
      for (const char* operation :
           {"add", "mul", "min", "max", "and", "or", "xor", "logical_and", "logical_or", "logical_xor"})
        forbid(fmt::format("{}_{}_{}", family, sweep, operation));
    }
    for (const char* transfer : {"read", "write"}) {
      for (const char* type : {"", "_uc", "_us", "_ui", "_ul"}) {
        for (const char* width : {"", "2", "4", "8", "16"})
          forbid(fmt::format("{}_block_{}{}{}", family, transfer, type, width));
      }
    }
  }
  for (const char* prefix :
       {"sub_group_", "get_sub_group_", "intel_sub_group_", "qcom_sub_group_", "arm_get_",
        "__builtin_amdgcn_", "__builtin_IB_", "__nvvm_", "__ockl_", "__spirv_", "_cl_", "_Z"}) {
    for (auto& word : words.words_starting(prefix)) forbid(std::move(word));
  }
  // A name that the texts cannot form would only make the question longer.
  std::erase_if(names, [&](const auto& entry) { return !words.may_form(entry.first); });
  if (words.may_form("local") || words.may_form("__local"))
    names.insert({{"local", "__local"}, {"__local", "STINT_LOCAL"}});
  return names;
}

bool compiles_with(std::span<const Compiler> units, const Replacements& names,
                   const std::string& other_kernels) {
  std::string before = own_source("group_question.cl") + other_kernels;
  // A source that defines one of the names in its own way could hide a use.
  std::string after;
  for (const char* macro : {"STINT_FORBIDDEN", "STINT_ALLOWED", "STINT_LOCAL", "STINT_ASSEMBLY"})
    after += fmt::format("#undef {0}\n#define {0} 5717\n", macro);
  for (const auto& [name, macro] : names) {
    before += fmt::format("#undef {0}\n#define {0} {1}\n", name, macro);
    after += fmt::format("#if {} != 5717\n#error\n#endif\n", name);
  }
  return std::ranges::all_of(units,
                             [&](const Compiler& unit) { return unit.ask(before, after).succeeded(); });
}

}  // namespace

GroupUse ask_about_groups(std::span<const Compiler> units, const Vocabulary& words, const std::string& kernel,
                          std::span<const KernelDescription> all) {
  std::string other_kernels;
  for (const auto& other : all) {
    if (other.name == kernel) continue;
    other_kernels += fmt::format(
        "#undef {0}\n#define {0}(...) __attribute__((unavailable)) {0}(__VA_ARGS__)\n", other.name);
  }
  Replacements forbidding = means_of_cooperating(words);
  Replacements allowing = forbidding;
  for (const char* name : {"get_group_id", "get_num_groups", "get_local_id", "get_local_size",
                           "get_local_linear_id", "get_enqueued_local_size"}) {
    if (!words.may_form(name)) continue;
    forbidding[name] = "STINT_FORBIDDEN";
    allowing[name] = "STINT_ALLOWED";
  }
  if (forbidding.empty() || compiles_with(units, forbidding, other_kernels)) return GroupUse::none;
  return allowing != forbidding && compiles_with(units, allowing, other_kernels) ? GroupUse::asks
                                                                                 : GroupUse::cooperates;
}

}  // namespace stint
