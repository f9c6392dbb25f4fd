#include "worker/kernel/module.hpp"

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/platform/captured_output.hpp"
#include "worker/kernel/lasting_variables.hpp"

namespace stint {

Kernel::Kernel(const Build& build, const std::string& name)
    : handle(build.handle, name.c_str()),
      most_group_items(handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(build.device)) {}

Module::Module(Build main, SourceTraits traits, std::optional<Compiler> compiler, std::uint64_t identity,
               FindSources find_sources)
    : main_(std::move(main)),
      traits_(traits),
      compiler_(std::move(compiler)),
      identity_(identity ^ checksum(bytes_of(main_.device.getInfo<CL_DEVICE_NAME>()))),
      find_sources_(std::move(find_sources)) {}

std::uint64_t Module::key_of(const std::string& kernel) const {
  return identity_ ^ checksum(bytes_of(kernel));
}

Module Module::with_own_kernels(const Device& device, const ProgramSource& source) {
  Compiler compiler{
      .context = device.context, .device = device.handle, .source = source, .for_whole_context = true};
  Build main =
      compiler.build(own_source("liveness.cl") + own_source("transpose.cl") + own_source("questions.cl"));
  main.log.erase(main.log.find_last_not_of(std::string_view("\n \0", 3)) + 1);
  if (main.status == CL_INVALID_BUILD_OPTIONS) {
    refuse("{} does not take the build options \"{}\".\n{}\nCorrect `options` in the job file.",
           device.info.name, source.options, main.log);
  }
  if (main.status == CL_BUILD_PROGRAM_FAILURE)
    refuse("The kernels do not compile for {}:\n{}", device.info.name, main.log);
  check_call(main.status, "clBuildProgram");
  if (const auto fault = source.text.empty() ? "" : find_lasting_variable(compiler, main, main);
      !fault.empty())
    refuse("{}", fault);
  Checksum identity;
  identity.add(source.text + '\0' + source.options);
  for (const auto& file : source.files) identity.add(file.second);
  return {std::move(main), scan_sources({&source, 1}), compiler, identity.value(), [compiler] {
            return ModuleSources{{compiler}, Vocabulary(compiler.source)};
          }};
}

const Build& Module::with_prelude(const std::string& definitions, const std::function<void()>& before_build) {
  constexpr const char* clash = "its source reads its ids in a way that Stint cannot adjust";
  if (main_.has_prelude && definitions.empty()) return main_;
  if (traits_.bypasses_prelude)
    throw CannotCut(
        "its build options include a file, or a work-item function is defined or tested as a macro");
  if (!compiler_) throw CannotCut(main_.has_prelude ? "its range and offset are too large" : clash);
  if (!with_prelude_.contains(definitions)) {
    if (traits_.includes_files && !sources())
      throw CannotCut("a file that it includes has changed since its build");
    constexpr std::size_t most_builds = 64;
    if (with_prelude_.size() == most_builds) with_prelude_.clear();
    before_build();
    with_prelude_[definitions] = compiler_->build_with_prelude(definitions);
  }
  const Build& found = with_prelude_.at(definitions);
  if (found.status == CL_BUILD_PROGRAM_FAILURE) throw CannotCut(clash, found.log);
  check_call(found.status, "clBuildProgram");
  return found;
}

const Build& Module::without_prelude(const std::function<void()>& before_build) {
  if (without_prelude_) return *without_prelude_;
  // An included file could change between two workers, which must cut a launch alike.
  if (!main_.has_prelude || !compiler_ || traits_.includes_files) return main_;
  before_build();
  const SilencedErrors silence;
  Build made = compiler_->build();
  check_call(made.status, "clBuildProgram");
  return without_prelude_.emplace(std::move(made));
}

}  // namespace stint
