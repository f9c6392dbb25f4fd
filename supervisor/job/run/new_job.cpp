#include "supervisor/job/run/new_job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"
#include "supervisor/job/binding/images.hpp"
#include "supervisor/job/job_file/sources.hpp"
#include "supervisor/job/run/run_session.hpp"

namespace stint {
namespace {

std::string toml_text(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

class TemplateWriter {
 public:
  explicit TemplateWriter(const ProgramSource& program) : may_call_(Vocabulary(program)) {}

  std::string params = "items = 1024  # TODO: how many work-items\n";
  std::string buffers;
  std::string stages;

  void add_stage(const KernelInfo& kernel) {
    std::vector<std::string> overrides;
    for (const auto& parameter : kernel.parameters) {
      const auto value = argument_for(parameter);
      if (value != toml_text(parameter.name))
        overrides.push_back(fmt::format("{} = {}", parameter.name, value));
    }
    const auto& required = kernel.required_local;
    const std::size_t dimensions = required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1;
    std::vector<std::string> global(dimensions, "\"items\"");
    for (const auto& parameter : kernel.parameters) {
      // The last image is most often the one that is written.
      const auto kind = image_kind(parameter);
      if (!kind || traits(*kind).dimensions < dimensions) continue;
      global = image_extents(*kind);
      std::ranges::reverse(global);
    }
    stages += fmt::format(
        "\n"
        "[[stage]]\n"
        "kernel = \"{}\"\n"
        "global = [{}]  # TODO: 1 to 3 extents; the first is get_global_id(0)\n",
        kernel.name, fmt::join(global, ", "));
    if (kernel.uses_local_memory() && required[0] == 0)
      stages += fmt::format("local = [{}]  # TODO: the work-group size, which must divide global\n",
                            global.size() == 1   ? "64"
                            : global.size() == 2 ? "8, 8"
                                                 : "8, 8, 1");
    if (!overrides.empty()) stages += fmt::format("args = {{ {} }}\n", fmt::join(overrides, ", "));
  }

 private:
  // Returns a name that is new, or that stands for the same kind of thing already, and whether it is new.
  std::pair<std::string, bool> claim(std::string name, const std::string& kind) {
    while (kinds_.contains(name) && kinds_[name] != kind) name += '_';
    return {name, kinds_.emplace(name, kind).second};
  }

  // Returns params for an image's extents, in C order. By default it has 1024 pixels, as `items` has.
  std::vector<std::string> image_extents(ImageUse::Kind kind) {
    const auto dimensions = traits(kind).dimensions;
    if (dimensions == 1) return {toml_text("items")};
    std::vector<std::string> extents;
    std::istringstream words{std::string(traits(kind).extents)};
    for (std::string word; std::getline(words >> std::ws, word, ',');) {
      const auto [name, is_new] = claim(word, "param");
      const bool is_third = dimensions == 3 && extents.empty();
      if (is_new) params += fmt::format("{} = {}  # TODO: of the images\n", name, is_third ? 1 : 32);
      extents.push_back(toml_text(name));
    }
    return extents;
  }

  std::string image_for(const ParameterInfo& parameter, ImageUse::Kind kind) {
    const auto [name, is_new] = claim(parameter.name, std::string(traits(kind).name));
    if (!is_new) return toml_text(name);
    const auto* type = may_call_.of_floats     ? "float"
                       : may_call_.of_unsigned ? "uint"
                       : may_call_.of_signed   ? "int"
                                               : "float";
    buffers += fmt::format(
        "\n"
        "[buffers.{0}]  # {1}, {2}\n"
        "type = \"{3}\"  # TODO: or a narrower type, such as uchar for a PNG\n"
        "shape = [{4}, 4]  # TODO: 1, 2 or 4 channels; or leave it out and give a file\n"
        "# file = \"{0}.npy\"{5}\n",
        name, traits(kind).name, parameter.is_const ? "read-only" : "a result", type,
        fmt::join(image_extents(kind), ", "),
        kind == ImageUse::Kind::two_d ? ", or a PNG with format = \"rgba\"" : "");
    return toml_text(name);
  }

  std::string argument_for(const ParameterInfo& parameter) {
    using Space = ParameterInfo::Space;
    if (const auto kind = image_kind(parameter)) return image_for(parameter, *kind);
    if (is_sampler(parameter)) return to_text(Sampler());
    const auto type = traits(parameter.element.value_or(ElementType::u8));
    const auto width = parameter.width == 3 ? 4 : parameter.width;
    if (parameter.space == Space::local) return fmt::format("{{ local = {} }}", 64 * type.bytes * width);

    // Kernels share a parameter that has the same name in each, unless they take it as different things.
    const bool is_param = parameter.space == Space::value && parameter.element;
    const auto kind = is_param ? "param" : fmt::format("{} {}", type.name, width);
    const auto [name, is_new] = claim(parameter.name, kind);
    if (!is_new) return toml_text(name);

    if (is_param) {
      params += fmt::format("{} = {}  # TODO: {}\n", name, type.kind == 'f' ? "1.0" : "\"items\"",
                            parameter.type_name);
      if (type.bytes == 1) params.replace(params.rfind("\"items\""), 7, "1");
    } else {
      const auto shape = parameter.space == Space::value ? fmt::format("{}", parameter.bytes)
                         : width > 1                     ? fmt::format("\"items\", {}", width)
                                                         : "\"items\"";
      buffers += fmt::format(
          "\n"
          "[buffers.{0}]  # {1}, {2}\n"
          "type = \"{3}\"\n"
          "shape = [{4}]  # TODO: or leave it out and give a file\n"
          "# file = \"{0}.npy\"\n",
          name, parameter.type_name,
          parameter.is_const || parameter.space == Space::value ? "read-only" : "a result", type.name, shape);
    }
    return toml_text(name);
  }

  ImageFunctions may_call_;
  std::map<std::string, std::string> kinds_{{"items", "param"}};
};

// Returns a commented job file with a stage for each kernel, in the source's order. It is valid as it stands.
std::string job_template(const Path& source, const std::string& options, const ProgramSource& program,
                         std::vector<KernelInfo> kernels) {
  std::string text;
  for (const auto& file : program.files) text += file.second;
  // Drivers list kernels in any order, so the source's order is guessed from its text. A wrong guess only
  // reorders the stages of the template.
  std::ranges::stable_sort(kernels, {}, [&](const KernelInfo& kernel) {
    return std::min(text.find(" " + kernel.name + "("), text.find(" " + kernel.name + " ("));
  });
  TemplateWriter writer(program);
  for (const auto& kernel : kernels) writer.add_stage(kernel);
  auto path = to_text(source);
  std::ranges::replace(path, '\\', '/');
  return fmt::format(
      "# Each argument of a kernel takes the buffer or param of its own name.\n"
      "source = {}\n{}\n"
      "[params]\n"
      "{}{}\n"
      "# The stages run in this order. Remove those that the job does not need.{}\n"
      "# To run the stages again and again:\n"
      "# [steps]\n"
      "# count = 1000\n",
      toml_text(path), options.empty() ? "" : fmt::format("options = {}\n", toml_text(options)),
      writer.params, writer.buffers, writer.stages);
}

}  // namespace

std::vector<Path> write_job_files(const Path& folder, const JobFiles& files) {
  std::vector<Path> paths;
  for (const auto& file : files) {
    paths.push_back(folder / file.first);
    if (path_exists(paths.back()))
      refuse("{} is there already, and nothing was written.\nName another folder.", to_text(paths.back()));
  }
  make_folder(folder);
  for (const auto& [name, contents] : files) replace_file(folder / name, contents, Durability::unflushed);
  return paths;
}

JobFiles draft_job(const Path& source, const std::string& options, const Path& folder) {
  RunSession session({}, {});
  const Entry named{
      .kind = Entry::Kind::text, .key = "source", .origin = "--from", .string = to_text(source.filename())};
  const Entry built_with{.kind = Entry::Kind::text,
                         .key = "options",
                         .origin = "--options",
                         .string = options_for_job_in(source.parent_path(), options)};
  const Job job{.file = source, .root = {.items = {named, built_with}}};
  Names names(job, {}, {});
  const ProgramSource program = load_sources(job, names).program;
  const auto kernels = session.lead().describe(program);
  session.lead().dismiss();
  if (kernels.empty()) refuse("{} has no kernel.", to_text(source));
  return {{"job.toml",
           job_template(way_from(folder, source), options_for_job_in(folder, options), program, kernels)}};
}

}  // namespace stint
