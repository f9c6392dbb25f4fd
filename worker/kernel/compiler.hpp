#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/base/program_source.hpp"
#include "worker/opencl/opencl.hpp"

// Every call to the driver's compiler and linker is made here, for jobs and for programs.
namespace stint {

// Returns the text of one of Stint's own files in kernels/.
std::string own_source(std::string_view name);

// What the driver has made of a source, of objects or of a binary. Its refusal is no exception.
struct Build {
  cl::Device device;
  cl::Program handle;
  cl_int status = CL_SUCCESS;
  std::string log;
  bool has_prelude = false;
  bool may_have_assembly = false;

  [[nodiscard]] bool succeeded() const { return status == CL_SUCCESS; }
  [[nodiscard]] std::string binary() const;
};

// Hands one source to the compiler, with text of Stint's around it.
struct Compiler {
  cl::Context context;
  cl::Device device;
  ProgramSource source;  // Its files are in the current folder during each call.
  std::string folder;    // If this is not empty, relative includes are found from here.
  std::vector<std::pair<std::string, std::string>> headers;  // These are names and texts.
  bool makes_object = false;                                 // The result is to be linked.
  bool for_whole_context = false;  // An executable is also built for the other devices of the context.

  [[nodiscard]] Build build(const std::string& before = "", const std::string& after = "") const;
  // Builds with kernels/prelude.cl. That fails for a source which could read its ids in another way.
  [[nodiscard]] Build build_with_prelude(const std::string& definitions = "") const;
  // Compiles without linking and in silence, in order to ask the compiler a question.
  [[nodiscard]] Build ask(const std::string& before, const std::string& after) const;
};

// While this lives, relative paths lead to a compiler's files. A job's are written into the worker's own
// empty folder. A program's are where the program has them.
class SourcesInReach {
 public:
  explicit SourcesInReach(const Compiler& compiler);
  ~SourcesInReach();
  SourcesInReach(const SourcesInReach&) = delete;
  SourcesInReach& operator=(const SourcesInReach&) = delete;

 private:
  const ProgramSource& source_;
  Path before_;
};

// Whether kernels that are built with these options take a range that their work-group does not divide.
bool allows_uneven_groups(const std::string& options, const cl::Device& device);

// The result has the prelude if all of the objects do, and their assembly reads no id.
Build link_objects(const cl::Context& context, std::span<const Build> objects, const std::string& options);

// With options, the binary is also built.
Build load_binary(const cl::Context& context, const cl::Device& device, std::string_view binary,
                  const std::optional<std::string>& options);

}  // namespace stint
