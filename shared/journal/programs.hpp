#pragma once

#include <optional>

#include "shared/base/group_use.hpp"
#include "shared/base/signature.hpp"
#include "shared/journal/commands.hpp"

// OpenCL programs, as they travel between client and worker and as they are stored. named.hpp has the rules
// for their keys.
namespace stint::journal {

using stint::KernelDescription;
using stint::Parameter;

struct Header {
  std::string name;
  std::string text;
  static auto fields(auto& s) { return std::tuple(keyed("name", s.name), keyed("text", s.text)); }
};

// All that it takes to make a program on one device.
struct Recipe {
  enum class Step : std::uint8_t {
    build = 1,
    compile = 2,
    link = 3,
    load_foreign = 4,  // a binary whose recipe Stint does not know
    build_foreign = 5,
  };
  Step step = Step::build;
  std::string source;
  std::string options;
  std::string folder;  // the program's current one, where relative includes are found
  std::vector<Header> headers;
  std::vector<Recipe> inputs;
  std::uint64_t included_sum = 0;  // of the files that it may include, as the client found them

  // The worker fills in the rest at the first build, and follows it ever after.
  bool is_complete = false;
  bool has_prelude = false;
  std::uint32_t binary_type = 0;
  std::string binary;  // the driver's own, for a foreign program and for one that may include files
  std::vector<KernelDescription> kernels;
  bool cuts_uneven_groups = false;  // Its prelude knows of ranges that their work-groups do not divide.
  // Checkpoints of release 0.1.0 count a launch's items in the probed work-groups, and not the suggested
  // ones.
  bool takes_suggested_groups = false;
  bool may_keep_variables = false;  // It is a binary from elsewhere, and no compiler can be asked.
  // For each kernel, once a launch has needed to know. A checkpoint within a launch without a local size
  // counts the items in the order that this has led to.
  std::vector<GroupUse> group_uses;

  static auto fields(auto& s) {
    return std::tuple(keyed("step", s.step), keyed("source", s.source), keyed("options", s.options),
                      keyed("folder", s.folder), keyed("headers", s.headers), keyed("inputs", s.inputs),
                      keyed("included_sum", s.included_sum), keyed("is_settled", s.is_complete),
                      keyed("has_prelude", s.has_prelude), keyed("binary_type", s.binary_type),
                      keyed("binary", s.binary), keyed("kernels", s.kernels),
                      keyed("cuts_uneven_groups", s.cuts_uneven_groups),
                      keyed("takes_suggested_groups", s.takes_suggested_groups),
                      keyed("may_keep_variables", s.may_keep_variables), keyed("group_uses", s.group_uses));
  }
};

struct BuildResult {
  std::int32_t status = 0;
  std::string log;
  std::uint32_t binary_type = 0;
  std::vector<KernelDescription> kernels;
  bool may_print = false;
  bool may_take_uneven_groups = false;
  static auto fields(auto& s) {
    return std::tuple(keyed("status", s.status), keyed("log", s.log), keyed("binary_type", s.binary_type),
                      keyed("kernels", s.kernels), keyed("may_print", s.may_print),
                      keyed("may_take_uneven_groups", s.may_take_uneven_groups));
  }
};

// Returns what a history sums of a build: what the program gave, as format 1 laid it out. A new member that a
// program gives may be appended, but only where it is set.
std::string summed_bytes(const Recipe& recipe);

// A history keeps the answer to a build, so a later release may read it.
std::string to_answer(const BuildResult& result);
BuildResult from_answer(std::string_view answer);

// A container is a mark, a checksum, and a complete recipe.
std::string to_container(const Recipe& recipe);
bool is_container(std::string_view binary);
// Empty where the container is damaged, or of another version.
std::optional<Recipe> from_container(std::string_view binary);

}  // namespace stint::journal
