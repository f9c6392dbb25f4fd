#pragma once

#include "worker/kernel/suspend/flat_kernel.hpp"

namespace stint::suspend {

// Gives the user's text as the rewritten source needs it. Names that are declared in a copied function become
// unique, and whatever asks for a work-item's place is handed that place as a first argument.
class Renderer {
 public:
  Renderer(const Unit& unit, const FlatKernel& kernel) : unit_(unit), kernel_(kernel) {}

  std::string text(const Node& node, const Instance& instance) { return text(node, node.span, instance); }
  // The span holds the node, and may have more around it.
  std::string text(const Node& node, Span span, const Instance& instance);
  std::string declaration(const Type& type, const std::string& name, const Instance& instance);
  // Returns a declaration of a local type, with a semicolon.
  std::string type_declaration(const Node& declared, const Instance& instance);
  [[nodiscard]] std::string name_of(const Node& declared, const Instance& instance) const;

  // Returns the source without its kernels, and without the functions that no text so far has called.
  std::string rest_of_source();

 private:
  void add_call_edits(const Node& call, std::vector<Edit>& edits);
  void add_function_edits(const Node& function, std::vector<Edit>& edits) const;
  [[nodiscard]] Edit tag_for(const Node& unnamed, const Instance& instance) const;

  const Unit& unit_;
  const FlatKernel& kernel_;
  std::vector<const Node*> called_;
  std::set<const Node*> tagged_;  // These types have no name of their own, and have been given one.
};

}  // namespace stint::suspend
