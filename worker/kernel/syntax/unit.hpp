#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "worker/kernel/syntax/syntax_tree.hpp"

namespace stint::suspend {

// What an expression does with a variable. An update writes a part of it, or reads it too.
enum class Access { read, write, update, address };
// Calls `visit` for each name of a variable that is evaluated, and leaves out all below a node that `skips`.
void for_each_access(const Node& node, const std::function<void(const Node&, Access)>& visit,
                     const std::function<bool(const Node&)>& skips = {}, Access access = Access::read);

// What a built-in function means for stopping.
enum class Builtin {
  plain,
  work_item,   // It tells a work-item its place in the launch.
  barrier,     // The items of a work-group all come to it.
  collective,  // Likewise, and it computes something for them.
  copy,        // Likewise, and it starts a copy.
  copy_wait,
  sub_group,  // The items of a sub-group all come to it.
};

// Indexes one kernel and all that it calls. The source must outlive it.
class Unit {
 public:
  struct Usage {
    int writes = 0;  // Its initializer does not count.
    bool is_addressed = false;
  };

  // Refuses recursion, and each construct that no later step knows.
  Unit(const ParsedSource& source, std::string_view kernel);

  const SourceText& text;
  const std::vector<Node>& declarations;

  [[nodiscard]] const Node& kernel() const { return *kernel_; }
  // Returns null for an id of Clang's own header.
  [[nodiscard]] const Node* declaration(std::uint64_t id) const;
  [[nodiscard]] bool is_in_function(const Node& declared) const { return usages_.contains(&declared); }
  [[nodiscard]] Usage usage(const Node& variable) const;
  // Returns whether the variable belongs to a function, and nothing but its own name can reach it.
  [[nodiscard]] bool is_unaliased(const Node& variable) const;

  // These return null for a built-in function.
  [[nodiscard]] const Node* definition_of(const Node& function) const;
  [[nodiscard]] const Node* callee(const Node& call) const;
  [[nodiscard]] Builtin builtin(const Node& call) const;
  // Returns whether the function, or one that it calls, calls a work-item function.
  [[nodiscard]] bool asks_place(const Node& function) const { return asking_.contains(&function); }
  [[nodiscard]] bool has_sub_groups() const { return has_sub_groups_; }

  // These return the declaration, inside a function, that a name stands for, or null.
  [[nodiscard]] const Node* declared_by_token(std::size_t number) const;
  [[nodiscard]] const Node* visible_at(std::size_t offset, std::string_view name, bool is_tag) const;

  // This includes the semicolon, which Clang leaves out of most statements.
  [[nodiscard]] Span span_of_statement(const Node& statement) const;
  [[noreturn]] void refuse(const Node& node, std::string_view what) const {
    text.refuse(node.span.begin, what);
  }

 private:
  struct Scope {
    Span span;
    const Node* declared;
  };

  void add_function(const Node& function);
  void add_names(const Node& node, std::size_t scope_end);
  void add_call(const Node& call, const Node& caller);
  void check_construct(const Node& node) const;

  const std::map<std::size_t, std::string>& refusals_;
  const Node* kernel_ = nullptr;
  bool has_sub_groups_ = false;
  std::unordered_map<std::uint64_t, const Node*> by_id_;
  std::map<std::string_view, const Node*> definitions_;
  std::map<const Node*, bool> is_finished_;  // This has each function that the kernel reaches.
  std::set<const Node*> asking_;
  std::unordered_map<const Node*, Usage> usages_;
  std::unordered_map<std::size_t, std::uint64_t> explained_;  // Clang gave the names at these offsets an id.
  std::multimap<std::string_view, Scope> scopes_;
};

}  // namespace stint::suspend
