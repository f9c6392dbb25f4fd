#include "worker/kernel/suspend/liveness.hpp"

#include <boost/dynamic_bitset.hpp>

namespace stint::suspend {
namespace {

// Follows the order of statements. Within one expression, only a plain assignment at its top counts as a
// write.
class EffectWalk {
 public:
  EffectWalk(const Unit& unit, const Instance& instance, VariableSet& reads)
      : unit_(unit), instance_(instance), reads_(reads) {}

  void add(const Node& node, VariableSet& written) {
    const auto maybe = [&](const Node* part) {
      VariableSet own = written;
      if (part != nullptr) add(*part, own);
      return own;
    };
    if (is_evaluated(node)) return add_reads(node, written);
    if (node.is({"CompoundStmt", "AttributedStmt", "ParenExpr"}) || node.is_operator({","})) {
      for (const Node& child : node.inner) add(child, written);
    } else if (node.is_loop()) {
      const LoopParts parts(node);
      if (parts.start != nullptr) add(*parts.start, written);
      for (const Node* part : {parts.test, parts.body, parts.step}) maybe(part);
    } else if (node.kind == "IfStmt") {
      add(node.inner[0], written);
      const VariableSet first = maybe(&node.inner[1]);
      for (const auto variable : maybe(node.inner.size() > 2 ? &node.inner[2] : nullptr)) {
        if (first.contains(variable)) written.insert(variable);
      }
    } else if (const auto assigned = assigned_by(node)) {
      add(node.inner[1], written);
      written.insert(*assigned);
    } else {
      add_reads(node, written);
    }
  }

 private:
  [[nodiscard]] bool is_evaluated(const Node& node) const {
    return node.kind != "ReturnStmt" && instance_.replaced.contains(&node);
  }
  [[nodiscard]] std::optional<std::size_t> variable_of(const Node& name) const {
    const auto found =
        instance_.variables.find(name.kind == "DeclRefExpr" ? unit_.declaration(name.target) : nullptr);
    return found == instance_.variables.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] std::optional<std::size_t> assigned_by(const Node& node) const {
    return node.is_operator({"="}) ? variable_of(node.inner[0].bare()) : std::nullopt;
  }
  void read(std::optional<std::size_t> variable, const VariableSet& written) {
    if (variable && !written.contains(*variable)) reads_.insert(*variable);
  }
  void add_reads(const Node& node, const VariableSet& written) {
    for_each_access(
        node, [&](const Node& name, Access /*access*/) { read(variable_of(name), written); },
        [&](const Node& part) {
          if (!is_evaluated(part)) return false;
          for (const auto variable : instance_.replaced.at(&part).reads) read(variable, written);
          return true;
        });
  }

  const Unit& unit_;
  const Instance& instance_;
  VariableSet& reads_;
};

using Bits = boost::dynamic_bitset<>;

// Returns what is needed just before each step.
std::vector<Bits> needed_before_steps(const FlatKernel& kernel) {
  const auto& steps = kernel.steps;
  std::map<std::size_t, std::size_t> step_with_label;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].label) step_with_label[*steps[i].label] = i;
  }
  std::vector<Bits> needed(steps.size() + 1, Bits(kernel.variables.size()));
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t i = steps.size(); i-- > 0;) {
      Bits now = steps[i].goes_on ? needed[i + 1] : needed.back();
      for (const auto variable : steps[i].writes) now.reset(variable);
      for (const auto label : steps[i].jumps) now |= needed[step_with_label.at(label)];
      for (const auto variable : steps[i].reads) now.set(variable);
      has_changed |= std::exchange(needed[i], now) != now;
    }
  }
  return needed;
}

}  // namespace

void add_effects(const Unit& unit, const Node& node, const Instance& instance, Step& step) {
  EffectWalk(unit, instance, step.reads).add(node, step.writes);
}

std::vector<VariableSet> saved_at_sites(const FlatKernel& kernel, const VariableSet& pointed_to) {
  const auto needed = needed_before_steps(kernel);
  std::vector<VariableSet> saved;
  for (const Site& site : kernel.sites) {
    Bits own = needed[site.first_step];
    for (const auto variable : site.visible)
      own.set(variable, own[variable] || pointed_to.contains(variable));
    auto& set = saved.emplace_back();
    for (auto number = own.find_first(); number != Bits::npos; number = own.find_next(number)) {
      // A copy has ended by the time that its event is seen, so no event needs saving.
      const Variable& variable = kernel.variables[number];
      const Type* element = &variable.type;
      while (element->kind == Type::Kind::array) element = element->inner.get();
      if (!variable.is_fixed && element->kind != Type::Kind::event) set.insert(number);
    }
  }
  return saved;
}

}  // namespace stint::suspend
