#pragma once

#include <optional>

#include "shared/base/signature.hpp"
#include "shared/journal/commands.hpp"

// OpenCL programs, as they travel between client and worker and as they are stored.
namespace stint::journal {

using stint::KernelDescription;
using stint::Parameter;

struct Header {
  std::string name;
  std::string text;
  static auto fields(auto& s) { return std::tie(s.name, s.text); }
};

// All that it takes to make a program on one device.
struct Recipe {
  enum class Step : std::uint8_t {
    build = 1,
    compile = 2,
    link = 3,
    load_foreign = 4,  // a binary that is not Stint's container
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

  static auto fields(auto& s) {
    return std::tie(s.step, s.source, s.options, s.folder, s.headers, s.inputs, s.included_sum, s.is_complete,
                    s.has_prelude, s.binary_type, s.binary, s.kernels);
  }
};

struct BuildResult {
  std::int32_t status = 0;
  std::string log;
  std::uint32_t binary_type = 0;
  std::vector<KernelDescription> kernels;
  bool may_print = false;
  static auto fields(auto& s) { return std::tie(s.status, s.log, s.binary_type, s.kernels, s.may_print); }
};

// What CL_PROGRAM_BINARIES gives a program: a mark, a checksum, and a complete recipe.
std::string to_container(const Recipe& recipe);
bool is_container(std::string_view binary);
// Empty where the container is damaged, or of another version.
std::optional<Recipe> from_container(std::string_view binary);

}  // namespace stint::journal
