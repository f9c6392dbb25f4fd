#include "worker/kernel/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "shared/base/checksum.hpp"
#include "shared/base/embedded_file.hpp"
#include "shared/platform/captured_output.hpp"
#include "shared/platform/files.hpp"
#include "worker/kernel/lasting_variables.hpp"
#include "worker/kernel/source_scan.hpp"
#include "worker/opencl/device.hpp"

namespace stint {
namespace {

// PoCL describes a kernel's parameters where the options are null, and not where they are empty.
const char* null_if_empty(const std::string& options) { return options.empty() ? nullptr : options.c_str(); }

void read_log(Build& build) {
  std::size_t size = 0;
  if (build.handle() != nullptr && clGetProgramBuildInfo(build.handle(), build.device(), CL_PROGRAM_BUILD_LOG,
                                                         0, nullptr, &size) == CL_SUCCESS)
    build.log = build.handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>(build.device);
}

// The user knows a job's files by their paths from the job's folder.
void shorten_paths(std::string& log, std::string folder) {
  for (std::string up; folder.find('/') != std::string::npos; folder.erase(folder.rfind('/')), up += "../") {
    for (const char* start : {"./", ".\\", ""}) boost::replace_all(log, start + folder + '/', up);
  }
}

// NVIDIA's assembly is the only kind that has names for a work-group's place in the range.
bool may_read_ids_in_assembly(const Build& executable) {
  return executable.may_have_assembly && compiles_to_ptx(executable.device) &&
         assembly_may_read_ids(executable.binary());
}

}  // namespace

std::string own_source(std::string_view name) {
  const auto files = own_kernels();
  return std::string(std::ranges::find(files, name, &EmbeddedFile::path)->text);
}

std::string Build::binary() const {
  const auto devices = handle.getInfo<CL_PROGRAM_DEVICES>();
  const auto own = std::ranges::find_if(devices, [&](const cl::Device& one) { return one() == device(); });
  const auto bytes =
      handle.getInfo<CL_PROGRAM_BINARIES>().at(static_cast<std::size_t>(own - devices.begin()));
  return {bytes.begin(), bytes.end()};
}

SourcesInReach::SourcesInReach(const Compiler& compiler)
    : source_(compiler.source), before_(current_folder()) {
  if (!compiler.folder.empty()) enter_folder(to_path(compiler.folder));
  for (const auto& [name, text] : source_.files) {
    make_folder(to_path(name).parent_path());
    File(to_path(name), File::Mode::update).write(0, std::as_bytes(std::span(text)));
  }
}

SourcesInReach::~SourcesInReach() {
  if (!source_.files.empty()) remove_tree(*to_path(source_.job_folder).begin());
  enter_folder(before_);
}

Build Compiler::build(const std::string& before, const std::string& after) const {
  std::string_view text = source.text;
  // Compilers skip a byte order mark only at the very start.
  if (!before.empty() && text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // The source's last line may end in a backslash, so an empty line follows it.
  Build made{device,
             cl::Program(context, fmt::format("{}{}{}{}{}", before, before.empty() ? "" : "\n#line 1\n", text,
                                              after.empty() ? "" : "\n\n", after))};
  const auto options = fmt::format("-cl-kernel-arg-info {} {}", source.include_options, source.options);
  const SourcesInReach in_reach(*this);
  if (makes_object) {
    std::vector<cl::Program> texts;
    std::vector<cl_program> handles;
    std::vector<const char*> names;
    for (const auto& [name, header] : headers) {
      handles.push_back(texts.emplace_back(context, header)());
      names.push_back(name.c_str());
    }
    made.status = clCompileProgram(
        made.handle(), 1, &device(), options.c_str(), static_cast<cl_uint>(names.size()),
        names.empty() ? nullptr : handles.data(), names.empty() ? nullptr : names.data(), nullptr, nullptr);
  } else {
    made.status = clBuildProgram(made.handle(), for_whole_context ? 0 : 1,
                                 for_whole_context ? nullptr : &device(), options.c_str(), nullptr, nullptr);
  }
  read_log(made);
  shorten_paths(made.log, source.job_folder);
  return made;
}

bool allows_uneven_groups(const std::string& options, const cl::Device& device) {
  return names_newer_language(options) && options.find("-cl-uniform-work-group-size") == std::string::npos &&
         takes_uneven_groups(device);
}

Build Compiler::build_with_prelude(const std::string& definitions) const {
  // Clang counts a build's errors aloud, whoever reads the log.
  const SilencedErrors silence;
  const auto before =
      fmt::format("#define STINT_NAME(name) name##_{}\n{}{}{}{}",
                  checksum_text(checksum(bytes_of(source.text + source.options))),
                  allows_uneven_groups(source.options, device) ? "#define STINT_UNEVEN_GROUPS\n" : "",
                  definitions, own_source("prelude.cl"), own_source("guard.cl"));
  Build made = build(before, own_source("postlude.cl"));
  // The log need not tell whether assembly was the cause.
  if (made.status == CL_BUILD_PROGRAM_FAILURE || made.status == CL_COMPILE_PROGRAM_FAILURE) {
    made = build("#define STINT_IS_LENIENT\n" + before, own_source("postlude.cl"));
    // PTX shows assembly outside functions too. It does not show a label, which would need one of these
    // names.
    if (!made.succeeded() && compiles_to_ptx(device) && source.text.find("sreg") == std::string::npos &&
        source.text.find("_Z1") == std::string::npos)
      made = build("#define STINT_IS_LENIENT\n#define STINT_SHOWS_ASSEMBLY\n" + before,
                   own_source("postlude.cl"));
    made.may_have_assembly = true;
  }
  // An object's binary is not PTX yet, so its assembly is judged once it is linked.
  if (made.succeeded() && !makes_object && may_read_ids_in_assembly(made)) {
    made.status = CL_BUILD_PROGRAM_FAILURE;
    made.log =
        "Its assembly reads a register such as %ctaid, which would describe a slice. Use get_group_id.";
  }
  made.has_prelude = true;
  return made;
}

Build Compiler::ask(const std::string& before, const std::string& after) const {
  const SilencedErrors silence;
  Compiler asking = *this;
  asking.makes_object = true;
  asking.source.options += " -w";
  Build answer = asking.build(before, after);
  // Only these two codes are a verdict on the text.
  if (answer.status != CL_COMPILE_PROGRAM_FAILURE && answer.status != CL_BUILD_PROGRAM_FAILURE)
    check_call(answer.status, "clCompileProgram");
  return answer;
}

Build link_objects(const cl::Context& context, std::span<const Build> objects, const std::string& options) {
  std::vector<cl_program> handles(objects.size());
  std::ranges::transform(objects, handles.begin(), [](const Build& object) { return object.handle(); });
  Build made{objects.front().device};
  made.handle = cl::Program(clLinkProgram(context(), 1, &made.device(), null_if_empty(options),
                                          static_cast<cl_uint>(handles.size()), handles.data(), nullptr,
                                          nullptr, &made.status));
  read_log(made);
  made.may_have_assembly = std::ranges::any_of(objects, &Build::may_have_assembly);
  made.has_prelude =
      made.succeeded() && std::ranges::all_of(objects, &Build::has_prelude) &&
      (made.handle.getBuildInfo<CL_PROGRAM_BINARY_TYPE>(made.device) != CL_PROGRAM_BINARY_TYPE_EXECUTABLE ||
       !may_read_ids_in_assembly(made));
  return made;
}

Build load_binary(const cl::Context& context, const cl::Device& device, std::string_view binary,
                  const std::optional<std::string>& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const auto size = binary.size();
  Build made{.device = device, .may_have_assembly = true};
  made.handle =
      cl::Program(clCreateProgramWithBinary(context(), 1, &device(), &size, &bytes, nullptr, &made.status));
  if (!made.succeeded() || !options) return made;
  made.status = clBuildProgram(made.handle(), 1, &device(), null_if_empty(*options), nullptr, nullptr);
  read_log(made);
  return made;
}

}  // namespace stint
