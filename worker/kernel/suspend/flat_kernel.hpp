#pragma once

#include <deque>

#include "worker/kernel/suspend/costs.hpp"

// A kernel with every function that may stop copied into it, as one list of steps and jumps. Statements that
// cannot stop keep their text. OpenCL C has no recursion, so each variable can be declared once, at the top.
namespace stint::suspend {

using VariableSet = std::set<std::size_t>;

// One copy of a function. The first is the kernel's own.
struct Instance {
  struct Replacement {
    std::string text;
    VariableSet reads;
  };

  const Node* function = nullptr;
  const FunctionCosts* costs = nullptr;
  std::size_t number = 0;
  std::map<const Node*, std::size_t> variables;  // These declarations have moved to the top.
  std::map<const Node*, const Instance*> calls;
  std::map<const Node*, Replacement> replaced;  // These nodes have been evaluated by earlier steps, or jump.
};

struct Variable {
  const Node* origin = nullptr;  // This is its declaration, or the expression whose value it holds.
  const Instance* instance = nullptr;
  std::string name;
  Type type;
  // It has its only value from the top on, or is local memory, so it is not saved with its work-item.
  bool is_fixed = false;
};

struct Step {
  std::string text;
  VariableSet reads;               // It may read what these held before it.
  VariableSet writes;              // Where it goes on to the next step, it has given these a whole new value.
  std::vector<std::size_t> jumps;  // These are labels.
  bool goes_on = true;
  std::optional<std::size_t> label;  // It comes before the text.
};

// A place where a work-item may be left, and taken up again.
struct Site {
  // An item stops at the head of a loop when it has no fuel. At the others it waits for its neighbours.
  enum class Kind { loop, group_meeting, sub_group_meeting };

  Kind kind = Kind::loop;
  std::size_t label = 0;  // The item goes on from here.
  std::size_t first_step = 0;
  std::size_t last_step = 0;         // This is the last one that jumps back to the head of a loop.
  std::vector<std::size_t> visible;  // These variables are in scope.
  std::string together;              // The items that have met run this statement before they go on.
};

struct FlatKernel {
  std::deque<Instance> instances;
  std::vector<Variable> variables;
  // These are variables and local types, each with the text that declares it, in an order that compiles.
  struct Declaration {
    std::optional<std::size_t> variable;
    std::string initializer;
    const Node* type = nullptr;
    const Instance* instance = nullptr;
  };
  std::vector<Declaration> declarations;
  std::vector<Step> steps;
  std::vector<Site> sites;
  // The compiler may round this product in another way than before. See fusion.hpp.
  const Node* doubtful_product = nullptr;
};

// kernels/suspension.cl tells the kind of a site from this number.
inline std::size_t number_of_site(const FlatKernel& kernel, std::size_t site) {
  return (static_cast<std::size_t>(kernel.sites[site].kind) << 20) + site + 1;
}

}  // namespace stint::suspend
