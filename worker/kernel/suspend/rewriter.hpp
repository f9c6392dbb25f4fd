#pragma once

#include <functional>
#include <memory>
#include <span>

#include "worker/kernel/syntax/syntax_tree.hpp"

// Rewrites a kernel so that its work-items can stop inside their loops, and go on in a later launch. Pure: it
// starts no program, and touches no device or file. docs/contributors/suspension.md explains the method.
namespace stint::suspend {

struct Rewritten {
  // This follows kernels/suspension.cl. It has one kernel, with the original's name, whose parameters are the
  // original's and then STINT_PARAMETERS. It is empty if the kernel has no loop that could be long.
  std::string text;
  // It has collective functions, which every item of a group must come to.
  bool has_group_functions = false;
  bool has_sub_groups = false;
  // Nothing but their ids ties its items to their work-group, so a group may run as several smaller ones.
  bool has_loose_groups = false;
  // The product at this file and line may be rounded in another way than before. It is mostly empty.
  std::string doubtful_product;
};

// Throws a Refusal. The flag is for a compiler that does what fusion.hpp describes.
Rewritten rewrite(const ParsedSource& source, std::string_view kernel, bool fuses_across_statements);

// Returns separately compiled units as one preprocessed text. What they repeat is left out, and what only
// shares a name is renamed.
std::string joined_units(std::span<const std::unique_ptr<ParsedSource>> units);

}  // namespace stint::suspend
