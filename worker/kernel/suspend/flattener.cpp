#include "worker/kernel/suspend/flattener.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "worker/kernel/suspend/chunks.hpp"
#include "worker/kernel/suspend/fixed_values.hpp"
#include "worker/kernel/suspend/fusion.hpp"
#include "worker/kernel/suspend/liveness.hpp"

namespace stint::suspend {
namespace {

constexpr std::size_t most_steps = 100'000;

// Fuel has 31 bits.
int fuel_for(double cost) { return static_cast<int>(std::clamp(cost, 1.0, 1e8)); }

VariableSet set_of(std::optional<std::size_t> variable) {
  return variable ? VariableSet{*variable} : VariableSet{};
}

std::string jump_to(std::size_t label) { return fmt::format("goto stint_label_{};", label); }

class Flattener {
 public:
  Flattener(const Unit& unit, const Types& types, Costs& costs, Renderer& renderer, FlatKernel& kernel,
            bool fuses_across_statements)
      : unit_(unit),
        types_(types),
        costs_(costs),
        renderer_(renderer),
        kernel_(kernel),
        fuses_across_statements_(fuses_across_statements) {}

  void add_kernel() {
    Copy copy{new_instance(unit_.kernel(), costs_.of_kernel()), new_label()};
    in_ = &copy;
    for (const Node* parameter : unit_.kernel().parameters()) {
      const auto number = new_variable(*parameter, copy.instance);
      kernel_.variables[number].is_fixed = is_never_changed(kernel_.variables[number], 0);
    }
    add_body(copy);
  }

 private:
  // The function that is being copied.
  struct Copy {
    Instance& instance;
    std::size_t end;
    std::optional<std::size_t> result;
    std::map<std::uint64_t, std::size_t> labels;
    std::map<std::size_t, std::size_t> site_at_label;
    std::vector<std::size_t> breaks;
    std::vector<std::size_t> continues;
    std::map<const Node*, std::size_t> cases;
  };

  [[nodiscard]] bool is_entered(const Node& node) const {
    return in_->instance.costs->entered.contains(&node);
  }
  std::string text(const Node& node) { return renderer_.text(node, in_->instance); }
  [[nodiscard]] const std::string& name(std::size_t variable) const {
    return kernel_.variables[variable].name;
  }

  // Steps and labels.

  std::size_t new_label() { return labels_++; }
  std::size_t label_for(const Node& label_or_goto) {
    return in_->labels.try_emplace(label_or_goto.target, new_label()).first->second;
  }
  void add(Step step) {
    if (kernel_.steps.size() == most_steps)
      unit_.refuse(*in_->instance.function, "too many calls of functions with loops");
    kernel_.steps.push_back(std::move(step));
  }
  void add_label(std::size_t label) { add({.label = label}); }
  void add_jump(std::size_t label) { add({.text = jump_to(label), .jumps = {label}, .goes_on = false}); }
  void add_jump_unless(const Node& test, std::size_t label) {
    prepare(test);
    add_with(test, {.text = fmt::format("if (!({})) {}", text(test), jump_to(label)), .jumps = {label}});
  }
  // The step's text has the node's text in it.
  void add_with(const Node& node, Step step) {
    add_effects(unit_, node, in_->instance, step);
    add(std::move(step));
  }

  std::size_t add_loop_site(std::size_t label) {
    kernel_.sites.push_back({Site::Kind::loop, label, kernel_.steps.size(), kernel_.steps.size(), visible_});
    add_label(label);
    return kernel_.sites.size() - 1;
  }
  void add_way_back(std::size_t site, double cost) {
    const auto head = kernel_.sites[site].label;
    kernel_.sites[site].last_step = kernel_.steps.size();
    // A variable lives on when a goto leads back to a place before its declaration.
    auto& alive = kernel_.sites[site].visible;
    std::ranges::copy_if(visible_, std::back_inserter(alive),
                         [last = alive.empty() ? 0 : alive.back()](std::size_t own) { return own > last; });
    add({.text = fmt::format("if ((stint_fuel -= {}) > 0) {} goto stint_stop_{};", fuel_for(cost),
                             jump_to(head), site),
         .jumps = {head},
         .goes_on = false});
  }

  // Variables.

  Instance& new_instance(const Node& function, const FunctionCosts& costs) {
    return kernel_.instances.emplace_back(Instance{&function, &costs, kernel_.instances.size()});
  }

  std::size_t new_variable(const Node& origin, Instance& instance) {
    const auto number = kernel_.variables.size();
    const bool is_declared = origin.kind.ends_with("Decl");
    kernel_.variables.push_back({&origin, &instance,
                                 fmt::format("stint_{}_{}", is_declared ? origin.name : "value", number),
                                 types_.of(origin)});
    if (is_declared) instance.variables[&origin] = number;
    if (is_declared) visible_.push_back(number);
    return number;
  }

  // Declares a variable for an expression's value, unless that is void.
  std::optional<std::size_t> new_value(const Node& expression) {
    const auto kind = types_.of(expression).kind;
    if (kind == Type::Kind::none) return std::nullopt;
    if (kind == Type::Kind::handle)
      unit_.refuse(expression, "an image or sampler that a function with a loop chooses");
    const auto number = new_variable(expression, in_->instance);
    kernel_.declarations.push_back({number});
    return number;
  }

  void replace(const Node& node, std::optional<std::size_t> variable) {
    in_->instance.replaced[&node] = {variable ? name(*variable) : "((void)0)", set_of(variable)};
  }

  [[nodiscard]] bool is_never_changed(const Variable& variable, int writes) const {
    const auto usage = unit_.usage(*variable.origin);
    return !variable.type.is_volatile && variable.type.kind != Type::Kind::event &&
           (variable.type.is_const || (usage.writes == writes && !usage.is_addressed));
  }

  std::string assignment(std::size_t number, const Node& value) {
    const Variable& variable = kernel_.variables[number];
    if (!variable.type.is_aggregate() && value.bare().kind != "InitListExpr" &&
        variable.type.kind != Type::Kind::event)
      return fmt::format("{} = ({});", variable.name, text(value));
    // Only a declaration takes a list, or a value for a constant member.
    return fmt::format("{{ {} = {}; {}({}, stint_new); }}",
                       renderer_.declaration(variable.type, "stint_new", *variable.instance),
                       value.kind == "InitListExpr" || value.bare().kind == "StringLiteral"
                           ? text(value)
                           : '(' + text(value) + ')',
                       variable.type.is_aggregate() ? "STINT_COPY" : "STINT_ASSIGN", variable.name);
  }

  // The value has been prepared.
  void assign(std::size_t variable, const Node& value) {
    add_with(value, {.text = assignment(variable, value)});
    kernel_.steps.back().writes.insert(variable);
  }

  void doubt(const Node* product) {
    if (kernel_.doubtful_product == nullptr) kernel_.doubtful_product = product;
  }

  // Keeps the factors of a variable's only value in its place, if the compiler would have fused that product
  // into a later sum.
  bool try_keep_factors(std::size_t number, const Node& value, int writes) {
    const Variable variable = kernel_.variables[number];
    const Node& product = value.bare();
    if (!fuses_across_statements_ || variable.instance != &in_->instance || !variable.type.is_real ||
        product.kind != "BinaryOperator" || product.detail != "*" || value.kind == "ImplicitCastExpr" ||
        !is_never_changed(variable, writes) || in_->instance.replaced.contains(&product))
      return false;
    const auto sum = find_late_sum(unit_, in_->instance, *variable.origin, product);
    if (sum) doubt(&product);
    if (!sum || !sum->is_fused) return false;
    VariableSet factors;
    for (const Node& factor : product.inner) {
      if (in_->instance.replaced.contains(&factor))
        factors.insert(*in_->instance.replaced.at(&factor).reads.begin());
      if (in_->instance.replaced.contains(&factor) || has_fixed_value(unit_, kernel_, factor, in_->instance))
        continue;
      const auto kept = new_value(factor);
      assign(*kept, factor);
      replace(factor, kept);
      factors.insert(*kept);
    }
    in_->instance.replaced[sum->name] = {'(' + text(product) + ')', factors};
    return true;
  }

  void initialize(std::size_t number, const Node* value) {
    Variable& variable = kernel_.variables[number];
    if (variable.type.kind == Type::Kind::handle && value != nullptr && value->bare().kind == "DeclRefExpr" &&
        types_.of(value->bare()).kind == Type::Kind::handle) {
      variable.name = text(value->bare());
      variable.is_fixed = true;
      return;
    }
    variable.is_fixed =
        variable.type.space != "__private" || (value != nullptr && is_never_changed(variable, 0) &&
                                               has_fixed_value(unit_, kernel_, *value, in_->instance));
    if (variable.type.kind == Type::Kind::handle && !variable.is_fixed)
      unit_.refuse(*variable.origin, "an image or sampler that is chosen while the kernel runs");
    kernel_.declarations.push_back({number, variable.is_fixed && value != nullptr ? text(*value) : ""});
    if (variable.is_fixed) return;
    if (value != nullptr && !try_keep_factors(number, *value, 0)) return assign(number, *value);
    add({.writes = {number}});
  }

  void add_declarations(const Node& statement) {
    for (const Node& declared : statement.inner) {
      if (declared.is({"TypedefDecl", "RecordDecl", "EnumDecl"})) {
        // One typedef's text has all that comes before it in its statement.
        if (statement.child("TypedefDecl") == nullptr) {
          kernel_.declarations.push_back({.type = &declared, .instance = &in_->instance});
        } else if (&declared == &statement.inner.back()) {
          kernel_.declarations.push_back({.type = &statement, .instance = &in_->instance});
        }
      } else if (declared.kind == "VarDecl" && unit_.is_in_function(declared)) {
        const auto number = new_variable(declared, in_->instance);
        if (declared.has_initializer) prepare(*declared.initializer());
        initialize(number, declared.initializer());
      }
    }
  }

  // Old code declares a variable first, and gives it its only value later. That then counts as its
  // initializer.
  bool try_initialize_late(const Node& statement) {
    if (!statement.is_operator({"="}) || statement.inner[0].kind != "DeclRefExpr" || is_entered(statement))
      return false;
    const Node* declared = unit_.declaration(statement.inner[0].target);
    const auto found = in_->instance.variables.find(declared);
    if (found == in_->instance.variables.end() || declared->kind != "VarDecl" || declared->has_initializer ||
        kernel_.variables[found->second].is_fixed || !is_never_changed(kernel_.variables[found->second], 1))
      return false;
    if (!has_fixed_value(unit_, kernel_, statement.inner[1], in_->instance))
      return try_keep_factors(found->second, statement.inner[1], 1);
    // Its declaration moves here, which is too late for a `sizeof` on the way.
    const auto end = unit_.text.token_from(statement.span.begin);
    for (auto token = unit_.text.token_from(declared->span.end); token < end; ++token) {
      if (unit_.text.token(token) == declared->name) return false;
    }
    std::erase_if(kernel_.declarations, [&](const auto& entry) { return entry.variable == found->second; });
    kernel_.declarations.push_back({found->second, text(statement.inner[1])});
    kernel_.variables[found->second].is_fixed = true;
    return true;
  }

  // Statements.

  void add_body(Copy& copy) {
    Copy* const caller = std::exchange(in_, &copy);
    add_block(*copy.instance.function->child("CompoundStmt"));
    // No site lies between a `return` and this step, so the result counts as written here.
    add({.writes = set_of(copy.result), .label = copy.end});
    in_ = caller;
  }

  void add_block(const Node& block, std::optional<std::size_t> value = {}) {
    const auto visible = visible_.size();
    for (const Node& statement : block.inner) {
      if (!value || &statement != &block.inner.back()) {
        add_statement(statement);
      } else {
        prepare(statement);
        assign(*value, statement);
      }
    }
    visible_.resize(visible);
  }

  void add_statement(const Node& node, std::string_view hint = "") {
    if (node.kind == "DeclStmt") return add_declarations(node);
    if (node.kind == "NullStmt" || try_initialize_late(node)) return;
    if (!is_entered(node)) return add_as_it_is(node);
    if (node.kind == "CompoundStmt") return add_block(node);
    if (node.kind == "IfStmt") return add_if(node);
    if (node.kind == "SwitchStmt") return add_switch(node);
    if (node.is_loop()) return add_loop(node, hint);
    if (node.kind == "AttributedStmt")
      return add_statement(node.inner.back(), unit_.text.at({node.span.begin, node.inner.back().span.begin}));
    if (node.is({"LabelStmt", "CaseStmt", "DefaultStmt"})) return add_labelled(node);
    // A loop of gotos is taken to hold all of its function.
    if (node.kind == "GotoStmt")
      return add_way_back(in_->site_at_label.at(label_for(node)), in_->instance.costs->whole.cost);
    prepare(node.kind == "ReturnStmt" ? node.inner.front() : node);
    add_as_it_is(node);
  }

  void add_labelled(const Node& node) {
    const auto label = node.kind == "LabelStmt" ? label_for(node) : in_->cases.at(&node);
    const auto jumps_back = [&](const Node& other) {
      return other.kind == "GotoStmt" && other.target == node.target && is_entered(other);
    };
    if (node.kind == "LabelStmt" && in_->instance.function->has(jumps_back)) {
      in_->site_at_label[label] = add_loop_site(label);
    } else {
      add_label(label);
    }
    add_statement(node.inner.back());
  }

  // Turns each jump that leaves the node into a goto, and notes its label in `exits_`.
  void redirect_jumps(const Node& node, bool is_in_loop, bool is_in_switch, const std::string& before = "") {
    if (node.kind != "ReturnStmt" && in_->instance.replaced.contains(&node)) return;
    for (const Node& child : node.inner)
      redirect_jumps(child, is_in_loop || node.is_loop(), is_in_switch || node.kind == "SwitchStmt", before);
    std::optional<std::size_t> label;
    if (node.kind == "BreakStmt" && !is_in_loop && !is_in_switch) label = in_->breaks.back();
    if (node.kind == "ContinueStmt" && !is_in_loop) label = in_->continues.back();
    if (node.kind == "GotoStmt") label = label_for(node);
    if (node.kind == "ReturnStmt") label = in_->end;
    if (!label) return;
    const auto value = node.inner.empty() ? ""
                       : in_->result      ? assignment(*in_->result, node.inner[0])
                                          : text(node.inner[0]) + ';';
    in_->instance.replaced[&node] = {fmt::format("{{ {} {} {} }}", value, before, jump_to(*label))};
    exits_.push_back(*label);
  }

  void add_as_it_is(const Node& statement) {
    redirect_jumps(statement, false, false);
    const Span span = unit_.span_of_statement(statement);
    const auto own = renderer_.text(statement, span, in_->instance);
    add_with(statement, {.text = own.ends_with(';') ? own : own + ';',
                         .jumps = std::exchange(exits_, {}),
                         .goes_on = !statement.is_jump()});
  }

  void add_if(const Node& node) {
    const auto otherwise = new_label();
    add_jump_unless(node.inner[0], otherwise);
    add_statement(node.inner[1]);
    if (node.inner.size() == 2) return add_label(otherwise);
    const auto end = new_label();
    add_jump(end);
    add_label(otherwise);
    add_statement(node.inner[2]);
    add_label(end);
  }

  void add_switch(const Node& node) {
    const auto end = new_label();
    prepare(node.inner.front());
    Step choice{
        .text = fmt::format("switch ({}) {{", text(node.inner.front())), .jumps = {end}, .goes_on = false};
    std::vector<const Node*> cases;
    node.inner.back().walk([&](const Node& part) {
      if (part.is({"CaseStmt", "DefaultStmt"})) cases.push_back(&part);
      return part.kind != "SwitchStmt";
    });
    for (const Node* one : cases) {
      choice.jumps.push_back(in_->cases[one] = new_label());
      choice.text += one->kind == "DefaultStmt" ? " default" : " case " + text(one->inner[0]);
      if (one->inner.size() == 3) choice.text += " ... " + text(one->inner[1]);
      choice.text += ": " + jump_to(choice.jumps.back());
    }
    choice.text += " } " + jump_to(end);
    add_with(node.inner.front(), std::move(choice));
    in_->breaks.push_back(end);
    add_statement(node.inner.back());
    in_->breaks.pop_back();
    add_label(end);
  }

  void add_loop(const Node& loop, std::string_view hint) {
    const LoopParts parts(loop);
    const auto visible = visible_.size();
    if (parts.start != nullptr) add_statement(*parts.start);
    const auto end = new_label();
    const auto site = add_loop_site(new_label());
    const double cost = in_->instance.costs->rounds.at(&loop);
    if (std::ranges::any_of(loop.inner,
                            [&](const Node& part) { return &part != parts.start && is_entered(part); })) {
      add_round(loop, end);
      add({.text = "STINT_SHARE_FUEL"});
      add_way_back(site, cost);
    } else {
      add_chunk(loop, hint, cost, end);
      add_way_back(site, 1);
    }
    add_label(end);
    visible_.resize(visible);
  }

  void add_round(const Node& loop, std::size_t end) {
    const LoopParts parts(loop);
    if (parts.test != nullptr && loop.kind != "DoStmt") add_jump_unless(*parts.test, end);
    in_->breaks.push_back(end);
    in_->continues.push_back(new_label());
    add_statement(*parts.body);
    add_label(in_->continues.back());
    in_->breaks.pop_back();
    in_->continues.pop_back();
    if (parts.step != nullptr) add_statement(*parts.step);
    if (loop.kind == "DoStmt") add_jump_unless(*parts.test, end);
  }

  // Runs some rounds of an innermost loop as a loop of the same form. It goes to `end` if that was the last.
  void add_chunk(const Node& loop, std::string_view hint, double cost, std::size_t end) {
    const LoopParts parts(loop);
    const auto counter = costs_.counter_of(loop, *in_->instance.costs);
    const auto charge = fmt::format("stint_fuel -= stint_rounds * {};", fuel_for(cost));
    redirect_jumps(*parts.body, true, false, charge);
    const LoopText own{
        .hint = renderer_.text({}, {loop.span.begin - hint.size(), loop.span.begin}, in_->instance),
        .test = parts.test == nullptr ? "1" : text(*parts.test),
        .step = parts.step == nullptr ? "(void)0" : text(*parts.step),
        .body = renderer_.text(*parts.body, unit_.span_of_statement(*parts.body), in_->instance),
        .charge = charge};
    const auto code =
        counter ? counted_chunk(own, cost, *counter,
                                renderer_.declaration(types_.of(counter->test->inner[0]), "", in_->instance),
                                text(counter->test->inner[0]), text(counter->test->inner[1]))
                : open_chunk(own, cost, loop.kind == "DoStmt");
    if (fuses_across_statements_ && !keeps_its_unrolling(loop, counter))
      doubt(find_carried_product(types_, loop));
    Step chunk{.text = fmt::format("{{ {} {} }}", code, jump_to(end)), .jumps = std::exchange(exits_, {})};
    chunk.jumps.push_back(end);
    for (const Node* part : {parts.test, parts.body, parts.step}) {
      if (part != nullptr) add_effects(unit_, *part, in_->instance, chunk);
      chunk.writes.clear();
    }
    add(std::move(chunk));
  }

  // Expressions.

  // Adds the steps after which the expression's text has no place to stop in. With `settles`, that text is
  // also safe from the calls that are prepared next.
  void prepare(const Node& node, bool settles = false) {
    if (!is_entered(node) && (!settles || is_unaffected_by_calls(unit_, node))) return;
    // The right side stays where it is, since a product there may be fused into a sum around it.
    if (is_entered(node) && node.is_operator({","})) {
      add_statement(node.inner[0]);
      replace(node.inner[0], {});
      return prepare(node.inner[1], settles);
    }
    if (is_entered(node) && prepare_own_flow(node)) return;
    const bool is_product = node.is_operator({"*", "-"}) && (node.detail == "*" || node.inner.size() == 1) &&
                            types_.of(node).is_real;
    const bool passes_on = node.is_lvalue || is_product || node.is({"ParenExpr", "InitListExpr"}) ||
                           node.is_cast("ArrayToPointerDecay") || node.is_cast("NoOp");
    prepare_operands(node, settles && passes_on);
    if (!settles || passes_on) return;
    const auto value = new_value(node);
    if (value) assign(*value, node);
    if (!value) add_with(node, {.text = text(node) + ';'});
    replace(node, value);
  }

  void prepare_operands(const Node& node, bool settles) {
    std::vector<const Node*> operands;
    operands.reserve(node.inner.size());
    for (const Node& child : node.inner) operands.push_back(&child);
    if (node.kind == "CompoundAssignOperator" || (node.is_operator({"="}) && !types_.of(node).is_aggregate()))
      std::ranges::reverse(operands);
    auto to_come =
        std::ranges::count_if(operands, [this](const Node* operand) { return is_entered(*operand); });
    for (const Node* operand : operands) {
      to_come -= is_entered(*operand) ? 1 : 0;
      prepare(*operand, settles || to_come > 0);
    }
  }

  // Returns false for a node that only evaluates all of its operands.
  bool prepare_own_flow(const Node& node) {
    if (node.is({"BinaryConditionalOperator", "GenericSelectionExpr", "ChooseExpr", "GCCAsmStmt"}))
      unit_.refuse(node, "a call of a function with a loop, inside an extension of C");
    if (node.kind == "CallExpr") return prepare_call(node);
    const bool is_logical = node.is_operator({"&&", "||"});
    const bool is_choice = node.kind == "ConditionalOperator";
    if (!is_logical && !is_choice && node.kind != "StmtExpr") return false;
    if ((is_logical || is_choice) && types_.of(node.inner[0]).is_vector) return false;

    const auto value = new_value(node);
    const auto take = [&](const Node& part) {
      if (!value) return add_statement(part);
      prepare(part);
      assign(*value, part);
    };
    const auto end = new_label();
    if (is_logical) {
      for (const Node& side : node.inner) {
        prepare(side);
        add_with(side, {.text = fmt::format("{} = !!({});", name(*value), text(side))});
        add({.text = fmt::format("if ({}{}) {}", node.detail == "&&" ? "!" : "", name(*value), jump_to(end)),
             .jumps = {end}});
      }
    } else if (is_choice) {
      const auto otherwise = new_label();
      add_jump_unless(node.inner[0], otherwise);
      take(node.inner[1]);
      add_jump(end);
      add_label(otherwise);
      take(node.inner[2]);
    } else {
      add_block(node.inner[0], value);
    }
    add({.writes = set_of(value), .label = end});
    replace(node, value);
    return true;
  }

  bool prepare_call(const Node& call) {
    const auto called = in_->instance.costs->calls.find(&call);
    const Builtin builtin = unit_.builtin(call);
    if (called == in_->instance.costs->calls.end()) {
      if (builtin == Builtin::plain || builtin == Builtin::work_item) return false;
      add_meeting(call, builtin);
      return true;
    }
    prepare_operands(call, false);
    const Node& function = *unit_.callee(call);
    Copy copy{new_instance(function, *called->second), new_label(), new_value(call)};
    in_->instance.calls[&call] = &copy.instance;
    const auto visible = visible_.size();
    const auto entrance = kernel_.steps.size();
    const auto first_own = kernel_.variables.size();
    add({});
    const Node* argument = &call.inner.front();
    for (const Node* parameter : function.parameters())
      initialize(new_variable(*parameter, copy.instance), ++argument);
    add_body(copy);
    // A jump past a declaration must not make that variable seem needed before the call, where another copy
    // of the function may be using its place in the frame.
    for (auto own = first_own; own < kernel_.variables.size(); ++own)
      kernel_.steps[entrance].writes.insert(own);
    visible_.resize(visible);
    replace(call, copy.result);
    return true;
  }

  // The items all leave for the one real barrier, and what they do together is done there.
  void add_meeting(const Node& call, Builtin builtin) {
    prepare_operands(call, true);
    if (builtin == Builtin::copy_wait) return replace(call, {});
    // A copy has ended by the time that its event is seen, so one event stands for all.
    const auto value = new_value(call);
    const auto kind =
        builtin == Builtin::sub_group ? Site::Kind::sub_group_meeting : Site::Kind::group_meeting;
    Site site{kind, new_label(), kernel_.steps.size(), kernel_.steps.size(), visible_};
    if (builtin == Builtin::copy) {
      in_->instance.replaced[&call.inner.back()] = {"0"};
      site.together =
          fmt::format("{{ event_t stint_copy = {}; wait_group_events(1, &stint_copy); }}", text(call));
    } else if (builtin != Builtin::barrier) {
      site.together = value ? assignment(*value, call) : text(call) + ';';
    }
    const auto after = site.label;
    kernel_.sites.push_back(std::move(site));
    add_with(call, {.text = fmt::format("stint_at = {}; goto stint_meet;",
                                        number_of_site(kernel_, kernel_.sites.size() - 1))});
    add({.writes = set_of(value), .label = after});
    replace(call, value);
    if (builtin == Builtin::copy) in_->instance.replaced[&call] = {"stint_event"};
  }

  const Unit& unit_;
  const Types& types_;
  Costs& costs_;
  Renderer& renderer_;
  FlatKernel& kernel_;
  bool fuses_across_statements_;
  Copy* in_ = nullptr;
  std::size_t labels_ = 0;
  std::vector<std::size_t> visible_;
  std::vector<std::size_t> exits_;
};

}  // namespace

void flatten(const Unit& unit, const Types& types, Costs& costs, Renderer& renderer, FlatKernel& kernel,
             bool fuses_across_statements) {
  Flattener(unit, types, costs, renderer, kernel, fuses_across_statements).add_kernel();
}

}  // namespace stint::suspend
