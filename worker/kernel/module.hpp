#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "shared/base/vocabulary.hpp"
#include "worker/kernel/compiler.hpp"
#include "worker/kernel/source_scan.hpp"
#include "worker/opencl/device.hpp"

namespace stint {

struct Kernel {
  using Shape = std::array<std::uint64_t, 4>;
  // Its caller's description of an argument: a kind, a number and a value. A handle would not do, since the
  // driver may give a new object the handle of a released one.
  using Argument = std::tuple<int, std::uint64_t, std::string>;

  Kernel(const Build& build, const std::string& name);

  cl::Kernel handle;
  std::uint64_t most_group_items = 1;
  // Some drivers compile again for each new work-group size, the first offset and the first large range.
  std::set<Shape> launched_shapes;
  Shape last_shape{};
  // The driver keeps arguments from one launch to the next. A caller that notes them here need not set them
  // again.
  std::vector<std::optional<Argument>> held_arguments;
};

// Its message ends the sentence "The kernel cannot be cut, because".
struct CannotCut : std::runtime_error {
  explicit CannotCut(const char* reason, std::string its_log = "")
      : std::runtime_error(reason), log(std::move(its_log)) {}
  std::string log;  // This is what the compiler said, if it was asked.
};

// All that a module was made of.
struct ModuleSources {
  std::vector<Compiler> units;  // A binary from elsewhere has none.
  Vocabulary words;             // These are also those of the options, and of the included files.
  std::string link_options;
};

// A module is kernels that were built together for one device, which OpenCL calls a program. Its main build
// serves whole launches, and further builds are made where a cut launch needs them.
class Module {
 public:
  // Returns nothing once the files that the sources include are not as they were.
  using FindSources = std::function<std::optional<ModuleSources>()>;

  // Without a compiler, as for a binary, there are no further builds. `identity` is a checksum of the
  // sources.
  Module(Build main, SourceTraits traits, std::optional<Compiler> compiler, std::uint64_t identity,
         FindSources find_sources);
  // Builds a source with Stint's own kernels ahead of it, so that one build serves both. A compiler error or
  // a lasting variable is thrown as a bad-input error.
  static Module with_own_kernels(const Device& device, const ProgramSource& source);

  [[nodiscard]] const Build& main() const { return main_; }
  [[nodiscard]] const SourceTraits& traits() const { return traits_; }
  [[nodiscard]] const std::optional<Compiler>& compiler() const { return compiler_; }
  [[nodiscard]] std::optional<ModuleSources> sources() const { return find_sources_(); }
  // Returns a number that is the same for this kernel and device in every run.
  [[nodiscard]] std::uint64_t key_of(const std::string& kernel) const;
  [[nodiscard]] std::uint64_t identity() const { return identity_; }
  [[nodiscard]] Kernel kernel(const std::string& name) const { return {main_, name}; }

  // Returns a build that has the prelude with these definitions, or throws CannotCut. The first use may take
  // as long as a build, and calls `before_build`.
  const Build& with_prelude(const std::string& definitions, const std::function<void()>& before_build);
  // Returns the source as it is, built without the prelude, or else the main build. Its first use is like
  // that of with_prelude().
  const Build& without_prelude(const std::function<void()>& before_build);

 private:
  Build main_;
  SourceTraits traits_;
  std::optional<Compiler> compiler_;
  std::uint64_t identity_;
  FindSources find_sources_;
  std::map<std::string, Build> with_prelude_;
  std::optional<Build> without_prelude_;
};

}  // namespace stint
