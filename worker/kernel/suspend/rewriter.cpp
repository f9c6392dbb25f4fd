#include "worker/kernel/suspend/rewriter.hpp"

#include <fmt/format.h>

#include "worker/kernel/suspend/flattener.hpp"
#include "worker/kernel/suspend/frame.hpp"
#include "worker/kernel/suspend/liveness.hpp"

namespace stint::suspend {
namespace {

// Copied functions move to the end of the source, so the rules for rounding must be the same there.
void check_pragmas(const Unit& unit, const FlatKernel& kernel) {
  std::size_t first = unit.text.text().size();
  for (const Instance& instance : kernel.instances) first = std::min(first, instance.function->span.begin);
  std::string_view in_force;
  for (const Span pragma : unit.text.pragmas()) {
    const auto words = unit.text.at(pragma);
    if (!unit.text.changes_code(pragma)) continue;
    const auto holds_it = [&](const Node& top) {
      return !top.is_in_header && top.span.contains(pragma.begin);
    };
    const auto top = std::ranges::find_if(unit.declarations, holds_it);
    const bool is_in_function = top != unit.declarations.end();
    if (is_in_function &&
        std::ranges::find(kernel.instances, &*top, &Instance::function) == kernel.instances.end())
      continue;
    if (pragma.begin > first && (is_in_function || words != in_force))
      unit.text.refuse(pragma.begin,
                       "a pragma that changes how code is compiled, in or after a function with a loop");
    in_force = words;
  }
}

// Items with atomics, volatile memory or fences may wait for others of their group, which must then run
// beside them.
bool has_loose_groups(const Unit& unit, const FlatKernel& kernel) {
  const auto is_mentioned = [&](std::string_view word) {
    return unit.text.text().find(word) != std::string_view::npos;
  };
  const auto is_local = [](const Variable& variable) {
    return variable.type.space == "__local" ||
           (variable.type.kind == Type::Kind::pointer && variable.type.inner->space == "__local");
  };
  return std::ranges::all_of(kernel.sites, [](const Site& site) { return site.kind == Site::Kind::loop; }) &&
         std::ranges::none_of(kernel.variables, is_local) &&
         std::ranges::none_of(Words{"reqd_work_group_size", "sub_group", "atom", "volatile", "fence", "asm",
                                    "__nvvm", "__builtin_amdgcn", "__builtin_IB"},
                              is_mentioned);
}

// Puts the new kernel together. An item that goes on jumps to the head of each loop around its site in turn,
// so every loop keeps its one entrance, and the driver's compiler can optimize it as before.
class KernelWriter {
 public:
  KernelWriter(const Unit& unit, const FlatKernel& kernel, Renderer& renderer, const Frame& frame,
               std::vector<VariableSet> saved)
      : unit_(unit), kernel_(kernel), renderer_(renderer), frame_(frame), saved_(std::move(saved)) {
    nest_sites();
  }

  std::string write() {
    const std::string body = steps() + ways_in_and_out();
    const bool meets =
        std::ranges::any_of(kernel_.sites, [](const Site& site) { return site.kind != Site::Kind::loop; });
    std::string top = declarations();
    if (unit_.has_sub_groups()) top += "STINT_TELL_SUB_GROUP_SIZE\n";
    const std::string local_memory = local_memory_list();
    top = fmt::format("#define STINT_FOR_LOCAL_MEMORY(each) {}\n{}\n{{\nSTINT_START\n{}{}STINT_LOOK_UP\n",
                      local_memory, signature(), top, frame_.declaration());
    if (!meets && local_memory.empty()) return fmt::format("{}{}stint_meet: STINT_END\n}}\n", top, body);

    std::string waiting_restores;
    std::string waiting_saves;
    std::string together;
    for (std::size_t site = 0; site < kernel_.sites.size(); ++site) {
      if (kernel_.sites[site].kind == Site::Kind::loop) continue;
      const auto number = number_of_site(kernel_, site);
      waiting_restores +=
          fmt::format("if (stint_at == {}) {{ STINT_OWN\n{}}}\n", number, frame_.restore(saved_[site]));
      waiting_saves +=
          fmt::format("if (stint_at == {}) {{ STINT_OWN\n{}}}\n", number, frame_.save(saved_[site]));
      if (kernel_.sites[site].together.empty()) continue;
      together +=
          fmt::format("if ({} == {}) {}\n",
                      kernel_.sites[site].kind == Site::Kind::group_meeting ? "stint_group_site" : "stint_at",
                      number, kernel_.sites[site].together);
    }
    if (!meets)
      return fmt::format("{}STINT_START_GROUP\n{}stint_meet: STINT_VOTE(0) STINT_END_GROUP STINT_END\n}}\n",
                         top, body);
    const bool has_written_image =
        unit_.text.at(unit_.kernel().span).find("read_write") != std::string_view::npos;
    return fmt::format(
        "{}STINT_START_GROUP\n{}for (;; stint_round++) {{\nif (stint_waits) goto stint_meet;\n{}"
        "stint_meet: STINT_VOTE({}) STINT_MEET\n{}}}\nif (stint_group_stops) {{\n{}}}\nSTINT_END_GROUP "
        "STINT_END\n}}\n",
        top, waiting_restores, body, has_written_image ? "CLK_IMAGE_MEM_FENCE" : "0", together,
        waiting_saves);
  }

 private:
  // The key is the loop around them, if there is one.
  using Nests = std::map<std::optional<std::size_t>, std::vector<std::size_t>>;

  void nest_sites() {
    std::vector<std::size_t> open;
    for (std::size_t site = 0; site < kernel_.sites.size(); ++site) {
      while (!open.empty() && kernel_.sites[open.back()].last_step < kernel_.sites[site].first_step)
        open.pop_back();
      nests_[open.empty() ? std::nullopt : std::optional(open.back())].push_back(site);
      if (kernel_.sites[site].kind == Site::Kind::loop) open.push_back(site);
    }
  }

  std::string signature() {
    const Node& function = unit_.kernel();
    const auto& tokens = unit_.text.tokens();
    const auto opening = unit_.text.token_from(function.name_at) + 1;
    const auto closing = tokens[unit_.text.closing(opening)].begin;
    const auto part = [&](std::size_t begin, std::size_t end) {
      return renderer_.text({}, {begin, end}, kernel_.instances[0]);
    };
    return fmt::format("{}{}{} STINT_PARAMETERS{}",
                       function.child("ReqdWorkGroupSizeAttr") != nullptr ? "" : "STINT_GROUP_ATTRIBUTE ",
                       part(function.span.begin, tokens[opening].end),
                       function.parameters().empty() ? "" : part(tokens[opening].end, closing) + ',',
                       part(closing, function.child("CompoundStmt")->span.begin));
  }

  std::string declarations() {
    std::vector<std::string> lines;
    const auto parameters = unit_.kernel().parameters();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Variable& parameter = kernel_.variables[i];
      if (parameter.type.kind == Type::Kind::pointer && !parameters[i]->name.empty())
        lines.push_back(fmt::format("{0} char* const stint_argument_{1} = ({0} char*){2};",
                                    parameter.type.inner->space, i, parameter.name));
    }
    const auto first = lines.size();
    for (const auto& entry : kernel_.declarations)
      lines.push_back(entry.variable ? declaration_of(kernel_.variables[*entry.variable], entry.initializer)
                                     : "");
    // Only now is it known which types need a tag.
    for (std::size_t i = 0; i < kernel_.declarations.size(); ++i) {
      const auto& entry = kernel_.declarations[i];
      if (entry.type != nullptr) lines[first + i] = renderer_.type_declaration(*entry.type, *entry.instance);
    }
    std::string text;
    for (const auto& line : lines) text.append(line).push_back('\n');
    return text;
  }

  std::string declaration_of(const Variable& variable, const std::string& initializer) {
    Type type = variable.type;
    type.is_const &= !initializer.empty();
    if (type.space == "__private" || type.kind == Type::Kind::handle) type.space = "";
    type.is_const |= type.kind == Type::Kind::handle;
    std::string text = renderer_.declaration(type, variable.name, *variable.instance);
    if (variable.origin->detail == "static") text.insert(0, "static ");
    if (const Node* aligned = variable.origin->child("AlignedAttr"))
      text += fmt::format(" __attribute__(({}))", renderer_.text({}, aligned->span, *variable.instance));
    return text + (initializer.empty() ? ";" : fmt::format(" = {};", initializer));
  }

  [[nodiscard]] std::string local_memory_list() const {
    std::string list;
    const auto parameters = unit_.kernel().parameters();
    for (std::size_t i = 0; i < kernel_.variables.size(); ++i) {
      const Variable& variable = kernel_.variables[i];
      if (variable.type.space == "__local") list += fmt::format(" each(&{0}, sizeof({0}))", variable.name);
      if (i < parameters.size() && !parameters[i]->name.empty() &&
          variable.type.kind == Type::Kind::pointer && variable.type.inner->space == "__local")
        list += fmt::format(" each(stint_argument_{0}, STINT_ARGUMENT_BYTES({0}))", i);
    }
    return list;
  }

  [[nodiscard]] std::string steps() const {
    std::map<std::size_t, std::size_t> nest_at_step;
    for (const auto& [loop, inner] : nests_) {
      if (loop) nest_at_step[kernel_.sites[*loop].first_step] = *loop;
    }
    std::string text = "if (stint_at != 0) goto stint_enter;\n";
    for (std::size_t i = 0; i < kernel_.steps.size(); ++i) {
      const Step& step = kernel_.steps[i];
      if (step.label) text += fmt::format("stint_label_{}:;\n", *step.label);
      if (nest_at_step.contains(i))
        text += fmt::format("if (stint_at != 0) goto stint_enter_{};\n", nest_at_step.at(i));
      if (!step.text.empty()) text.append(step.text).push_back('\n');
    }
    return text + "stint_at = -1; goto stint_meet;\n";
  }

  [[nodiscard]] std::string ways_in_and_out() const {
    std::string text;
    for (const auto& [loop, inner] : nests_) {
      text += loop ? fmt::format("stint_enter_{}:", *loop) : "stint_enter:";
      text += " switch (stint_at) {\n";
      for (const auto site : inner) text += ways_to(site, loop);
      // An item that has ended comes only to the outermost of these.
      text += "default: goto stint_meet;\n}\n";
    }
    for (std::size_t site = 0; site < kernel_.sites.size(); ++site) {
      if (kernel_.sites[site].kind != Site::Kind::loop) continue;
      text += fmt::format("stint_stop_{}: {{ STINT_OWN\n{}stint_at = {}; goto stint_meet; }}\n", site,
                          frame_.save(saved_[site]), number_of_site(kernel_, site));
    }
    return text;
  }

  void list_cases(std::size_t site, std::string& of_loops, std::string& of_meetings) const {
    const bool is_loop = kernel_.sites[site].kind == Site::Kind::loop;
    (is_loop ? of_loops : of_meetings) += fmt::format("case {}: ", number_of_site(kernel_, site));
    if (!nests_.contains(site)) return;
    for (const auto inner : nests_.at(site)) list_cases(inner, of_loops, of_meetings);
  }

  // An item that comes from a meeting still has its variables. Any other takes those from its frame that the
  // loop around has not taken already.
  [[nodiscard]] std::string ways_to(std::size_t site, std::optional<std::size_t> around) const {
    std::string of_loops;
    std::string of_meetings;
    list_cases(site, of_loops, of_meetings);
    const auto arrival = fmt::format("{} goto stint_label_{};",
                                     nests_.contains(site) ? fmt::format("if (stint_at == {}) stint_at = 0;",
                                                                         number_of_site(kernel_, site))
                                                           : "stint_at = 0;",
                                     kernel_.sites[site].label);
    VariableSet missing = saved_[site];
    if (around)
      std::erase_if(missing, [&](std::size_t variable) { return saved_[*around].contains(variable); });
    return (of_meetings.empty() ? "" : fmt::format("{}{}\n", of_meetings, arrival)) +
           (of_loops.empty()
                ? ""
                : fmt::format("{}{{ STINT_OWN\n{}{} }}\n", of_loops, frame_.restore(missing), arrival));
  }

  const Unit& unit_;
  const FlatKernel& kernel_;
  Renderer& renderer_;
  const Frame& frame_;
  std::vector<VariableSet> saved_;
  Nests nests_;
};

}  // namespace

Rewritten rewrite(const ParsedSource& source, std::string_view kernel, bool fuses_across_statements) {
  const Unit unit(source, kernel);
  const Types types(unit);
  Costs costs(unit, types);
  if (!costs.of_kernel().whole.has_long_loop) return {};

  FlatKernel flat;
  Renderer renderer(unit, flat);
  flatten(unit, types, costs, renderer, flat, fuses_across_statements);
  check_pragmas(unit, flat);
  const Pointers pointers(unit, types, flat);
  auto saved = saved_at_sites(flat, pointers.pointed_to());
  VariableSet ever_saved;
  for (const auto& set : saved) ever_saved.insert(set.begin(), set.end());
  const Frame frame(types, flat, pointers, renderer, ever_saved);
  const auto text = KernelWriter(unit, flat, renderer, frame, std::move(saved)).write();
  return {fmt::format("{}\n{}", renderer.rest_of_source(), text),
          std::ranges::any_of(flat.sites, [](const Site& site) { return !site.together.empty(); }),
          unit.has_sub_groups(), has_loose_groups(unit, flat),
          flat.doubtful_product == nullptr ? "" : unit.text.place_of(flat.doubtful_product->span.begin)};
}

}  // namespace stint::suspend
