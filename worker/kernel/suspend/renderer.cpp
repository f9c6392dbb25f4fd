#include "worker/kernel/suspend/renderer.hpp"

#include <fmt/format.h>

namespace stint::suspend {

std::string Renderer::name_of(const Node& declared, const Instance& instance) const {
  if (const auto found = instance.variables.find(&declared); found != instance.variables.end())
    return kernel_.variables[found->second].name;
  const auto number = unit_.is_in_function(declared) ? instance.number : 0;
  return fmt::format("stint_{}_{}_{}", declared.name, declared.name_at, number);
}

void Renderer::add_call_edits(const Node& call, std::vector<Edit>& edits) {
  const Node* function = unit_.callee(call);
  if (function != nullptr && std::ranges::find(called_, function) == called_.end())
    called_.push_back(function);
  const bool is_work_item = unit_.builtin(call) == Builtin::work_item;
  if (!is_work_item && (function == nullptr || !unit_.asks_place(*function))) return;
  const Node& named = call.inner.front().bare();
  if (is_work_item) edits.push_back({named.span, fmt::format("stint_{}", named.name)});
  const auto opening = unit_.text.tokens()[unit_.text.token_from(call.inner.front().span.end)].end;
  edits.push_back({{opening, opening}, call.inner.size() > 1 ? "stint_here, " : "stint_here"});
}

std::string Renderer::text(const Node& node, Span span, const Instance& instance) {
  std::vector<Edit> edits;
  node.walk([&](const Node& part) {
    const auto found = instance.replaced.find(&part);
    if (found != instance.replaced.end()) {
      edits.push_back({part.is_jump() ? unit_.span_of_statement(part) : part.span, found->second.text});
    } else if (part.kind == "CallExpr") {
      add_call_edits(part, edits);
    } else if (tagged_.contains(&part)) {
      edits.push_back(tag_for(part, instance));
    } else if (part.child("FallThroughAttr") != nullptr) {
      edits.push_back({part.span, ";"});  // Its `switch` may have become a list of gotos.
    } else if (part.kind == "PredefinedExpr") {
      edits.push_back({part.span, fmt::format("\"{}\"", instance.function->name)});
    }
    return found == instance.replaced.end();
  });
  const auto& tokens = unit_.text.tokens();
  for (auto number = unit_.text.token_from(span.begin); tokens[number].begin < span.end; ++number) {
    if (const Node* declared = unit_.declared_by_token(number))
      edits.push_back({tokens[number], name_of(*declared, instance)});
  }
  return unit_.text.edited(span, std::move(edits));
}

std::string Renderer::declaration(const Type& type, const std::string& name, const Instance& instance) {
  return Types::declaration(type, name, [&](const Node& declared) {
    if (declared.name.empty()) tagged_.insert(&declared);
    return name_of(declared, instance);
  });
}

Edit Renderer::tag_for(const Node& unnamed, const Instance& instance) const {
  auto brace = unit_.text.token_from(unnamed.span.begin);
  while (unit_.text.token(brace) != "{") ++brace;
  const auto at = unit_.text.tokens()[brace].begin;
  return {{at, at}, fmt::format(" {} ", name_of(unnamed, instance))};
}

std::string Renderer::type_declaration(const Node& declared, const Instance& instance) {
  Span span = declared.span;
  // Attributes after the closing brace are part of the type.
  for (auto next = unit_.text.token_from(span.end); unit_.text.token(next) == "__attribute__";) {
    next = unit_.text.closing(next + 1) + 1;
    span.end = unit_.text.tokens()[next - 1].end;
  }
  return text(declared, span, instance) + ";";
}

void Renderer::add_function_edits(const Node& function, std::vector<Edit>& edits) const {
  const Node* definition = unit_.definition_of(function);
  const Node* body = function.child("CompoundStmt");
  if (std::ranges::find(called_, definition) == called_.end()) {
    if (function.child("OpenCLKernelAttr") != nullptr || function.child("DeviceKernelAttr") != nullptr) {
      edits.push_back({function.span, ""});
    } else if (body != nullptr) {
      edits.push_back({body->span, ";"});
    }
    return;
  }
  if (!unit_.asks_place(*definition)) return;
  auto opening = unit_.text.token_from(function.name_at);
  while (unit_.text.token(opening) != "(") ++opening;
  const auto& tokens = unit_.text.tokens();
  if (function.parameters().empty()) {
    edits.push_back(
        {{tokens[opening].end, tokens[unit_.text.closing(opening)].begin}, "stint_place stint_here"});
  } else {
    edits.push_back({{tokens[opening].end, tokens[opening].end}, "stint_place stint_here, "});
  }
}

std::string Renderer::rest_of_source() {
  std::vector<Edit> edits;
  // The list grows meanwhile.
  for (std::size_t done = 0; done < called_.size();) {
    called_[done++]->walk([&](const Node& node) {
      if (node.kind == "CallExpr") add_call_edits(node, edits);
      return true;
    });
  }
  for (const Node& top : unit_.declarations) {
    if (top.kind == "FunctionDecl" && !top.is_in_header && !top.is_implicit) add_function_edits(top, edits);
  }
  for (const Node* unnamed : tagged_) {
    if (!unit_.is_in_function(*unnamed)) edits.push_back(tag_for(*unnamed, {}));
  }
  // The new kernel comes last, and must still have each extension that its parts had.
  for (const Span pragma : unit_.text.pragmas()) {
    if (unit_.text.token(unit_.text.token_from(pragma.end) - 1) == "disable") edits.push_back({pragma, ""});
  }
  return unit_.text.edited({0, unit_.text.text().size()}, std::move(edits));
}

}  // namespace stint::suspend
