#include "worker/kernel/suspend/frame.hpp"

#include <fmt/format.h>

namespace stint::suspend {

Frame::Frame(const Types& types, const FlatKernel& kernel, const Pointers& pointers, Renderer& renderer,
             const VariableSet& saved)
    : types_(types), kernel_(kernel) {
  std::map<const Node*, std::size_t> first_with_origin;
  std::string members = "int stint_site;\n";
  std::string zeros;
  for (const auto number : saved) {
    const Variable& variable = kernel.variables[number];
    const auto [first, is_new] = first_with_origin.try_emplace(variable.origin, number);
    const auto member = fmt::format("stint_{}", first->second);
    const auto& name = variable.name;
    const bool is_argument = variable.origin->kind == "ParmVarDecl" && variable.instance->number == 0;
    Code& code = code_[number];
    if (variable.type.is_aggregate()) {
      if (is_new) members += fmt::format("STINT_BYTES({}) {};\n", name, member);
      code = {fmt::format("STINT_SAVE({}, {});", member, name),
              fmt::format("STINT_RESTORE({}, {});", name, member)};
    } else if (variable.type.kind != Type::Kind::pointer) {
      Type type = variable.type;
      type.space = "";
      type.is_const = type.is_volatile = false;
      if (is_new)
        members +=
            (type.is_bool ? "uchar " + member : renderer.declaration(type, member, *variable.instance)) +
            ";\n";
      code = {fmt::format("stint_own->{} = {};", member, name),
              fmt::format("{} = stint_own->{};", name, member)};
      if (!is_argument) zeros += fmt::format("{} = 0;\n", name);
    }

    const auto found = pointers.targets_of(variable);
    const auto parts = types.pointers_in(variable.type, *variable.origin);
    if (is_new && !parts.empty())
      members += fmt::format("stint_pointer {}_pointers[{}];\n", member, parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto pointer = name + parts[i].path;
      const auto [save, restore] =
          code_for_pointer(pointer, parts[i], fmt::format("stint_own->{}_pointers[{}]", member, i),
                           targets_in(found), found.may_have_moved);
      code.save += save;
      code.restore += restore;
      if (!is_argument && !parts[i].is_const) zeros += fmt::format("{} = 0;\n", pointer);
    }
  }
  declaration_ = fmt::format("typedef struct {{\n{}}} stint_frame;\n{}", members, zeros);
}

std::vector<Frame::Target> Frame::targets_in(const Pointers::Targets& targets) const {
  std::vector<Target> all;
  const auto add_named = [&](const Type& type, std::string_view name) {
    all.push_back({type.space, fmt::format("&{}", name), fmt::format("sizeof({})", name)});
  };
  // The first variables are the kernel's parameters.
  for (const auto number : targets.arguments) {
    all.push_back({kernel_.variables[number].type.inner->space, fmt::format("stint_argument_{}", number),
                   fmt::format("STINT_ARGUMENT_BYTES({})", number)});
  }
  for (const auto number : targets.variables)
    add_named(kernel_.variables[number].type, kernel_.variables[number].name);
  for (const Node* constant : targets.constants) add_named(types_.of(*constant), constant->name);
  return all;
}

Frame::Code Frame::code_for_pointer(const std::string& pointer, const PointerPart& part,
                                    const std::string& member, const std::vector<Target>& targets,
                                    bool may_have_moved) {
  const auto own_space = spelling_of_space(part.space);
  const auto as_bytes = [&](const std::string& address) {
    return fmt::format("({} char*)({})", own_space, address);
  };
  std::string tries;
  std::string starts;
  std::string ends;
  int number = 0;
  for (const auto& [space, address, bytes] : targets) {
    if (part.space == "__generic" ? space == "__constant" : space != part.space) continue;
    tries += fmt::format(" stint_new = stint_nearer(stint_new, {}, {} - {}, {});", ++number,
                         as_bytes(pointer), as_bytes(address), may_have_moved ? bytes : "0");
    starts += fmt::format("stint_old.object == {} ? {} + stint_old.offset : ", number, as_bytes(address));
    ends += fmt::format("stint_old.other == {} ? {} + {} : ", number, as_bytes(address), bytes);
  }
  const auto null = as_bytes("0");
  const auto check =
      may_have_moved && number > 1
          ? fmt::format("if (stint_old.other != 0 && ({}{}) != stint_new) STINT_IS_LOST = 1;", ends, null)
          : "";
  return {
      fmt::format(
          " {{ stint_pointer stint_new = {{0, 0, 0}}; if ({} != 0) {{{} }} {} = stint_settled(stint_new); }}",
          pointer, tries, member),
      fmt::format(" {{ const stint_pointer stint_old = {}; {} char* stint_new = {}{}; {} {} = ({} "
                  "void*)stint_new; }}",
                  member, own_space, starts, null, check,
                  part.is_const ? fmt::format("*({} void* __private*)&{}", own_space, pointer) : pointer,
                  own_space)};
}

std::string Frame::save(const VariableSet& variables) const {
  std::string text;
  for (const auto number : variables) text.append(code_.at(number).save).push_back('\n');
  return text;
}

std::string Frame::restore(const VariableSet& variables) const {
  std::string text;
  for (const auto number : variables) text.append(code_.at(number).restore).push_back('\n');
  return text;
}

}  // namespace stint::suspend
