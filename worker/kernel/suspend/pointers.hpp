#pragma once

#include "worker/kernel/suspend/flat_kernel.hpp"

namespace stint::suspend {

// Finds what each variable may point to, whatever the order of the statements. A new worker has all memory at
// other addresses, so a pointer is saved as one of those objects and an offset.
class Pointers {
 public:
  struct Targets {
    std::vector<std::size_t> variables;  // These are the flat kernel's.
    std::vector<std::size_t> arguments;  // These are the memory behind the kernel's parameters.
    std::vector<const Node*> constants;  // These lie outside all functions.
    bool may_have_moved = false;         // Otherwise it points to the start of an object.
  };

  // Refuses a kernel that stores an address where Stint could not find it again.
  Pointers(const Unit& unit, const Types& types, const FlatKernel& kernel);

  // Returns the variables that other variables may point to.
  [[nodiscard]] VariableSet pointed_to() const;
  // Refuses a variable that cannot be saved.
  [[nodiscard]] Targets targets_of(const Variable& variable) const;

 private:
  // A declaration or an expression in one instance. All other calls of a function share a null instance.
  struct Object {
    const Node* node = nullptr;
    const Instance* instance = nullptr;
    bool is_argument = false;  // It is the memory that this parameter of the kernel points to.

    auto operator<=>(const Object&) const = default;
  };
  // An object without a node says that the pointer may have moved.
  using Objects = std::set<Object>;

  // Returns where a place may lie, or what a value may point to.
  Objects visit(const Node& node, const Instance* in);
  Objects visit_operator(const Node& node, const Instance* in);
  Objects visit_call(const Node& call, const Instance* in);
  void share_contents(const Objects& places);
  void check_origin(const Node& node, const Objects& value) const;
  Objects load(const Node& node, const Objects& places);
  void store(const Node& node, const Objects& places, const Objects& value);
  void add(const Object& object, const Objects& value);
  [[nodiscard]] const Objects& contents_of(const Variable& variable) const;
  [[nodiscard]] bool has_pointers(const Node& node) const { return types_.has_pointers(types_.of(node)); }

  const Unit& unit_;
  const Types& types_;
  const FlatKernel& kernel_;
  std::map<Object, std::size_t> variables_;
  std::map<Object, Objects> contents_;  // A function's contents are its results.
  std::set<const Node*> visited_;
  const Node* function_ = nullptr;
  Objects shared_;
  bool has_changed_ = false;
  bool is_settled_ = false;  // One last walk checks what the others have found.
};

}  // namespace stint::suspend
