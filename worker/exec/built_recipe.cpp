#include "worker/exec/built_recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "shared/base/checksum.hpp"
#include "shared/journal/builds/included_files.hpp"
#include "worker/exec/memory/lost_const.hpp"
#include "worker/exec/memory/own_elements.hpp"
#include "worker/exec/memory/plain_races.hpp"
#include "worker/kernel/group_question.hpp"
#include "worker/kernel/lasting_variables.hpp"
#include "worker/kernel/signatures.hpp"

namespace stint::exec {
namespace {

using journal::Recipe;
using Step = Recipe::Step;

// Returns false where a part has no source.
bool collect_sources(const Recipe& recipe, std::vector<ProgramSource>& sources) {
  sources.push_back({recipe.source, recipe.options});
  for (const auto& header : recipe.headers) sources.push_back({header.text});
  bool has_all = recipe.step != Step::load_foreign && recipe.step != Step::build_foreign;
  for (const auto& input : recipe.inputs) has_all &= collect_sources(input, sources);
  return has_all;
}

// Returns the parts that were compiled from a source.
std::vector<const Recipe*> units_of(const Recipe& recipe) {
  if (recipe.step == Step::build || recipe.step == Step::compile) return {&recipe};
  std::vector<const Recipe*> units;
  for (const auto& input : recipe.inputs) std::ranges::copy(units_of(input), std::back_inserter(units));
  return units;
}

void note_lost_const(Recipe& recipe, const std::string& log) {
  std::vector<std::string> texts;
  std::string options;
  for (const Recipe* unit : units_of(recipe)) {
    std::ranges::move(journal::find_included_files(*unit).texts, std::back_inserter(texts));
    texts.push_back(unit->source);
    for (const auto& header : unit->headers) texts.push_back(header.text);
    options.append(" ").append(unit->options);
  }
  // The warnings about the parts of a linked program are gone.
  mark_lost_const(recipe.kernels, texts, recipe.step == Step::link ? options + " -w" : options, log);
}

Compiler compiler_for(const cl::Context& context, const cl::Device& device, const Recipe& unit) {
  Compiler compiler{context,     device, {unit.source, unit.options},
                    unit.folder, {},     unit.step == Step::compile};
  for (const auto& header : unit.headers) compiler.headers.emplace_back(header.name, header.text);
  return compiler;
}

void add_to_identity(const Recipe& recipe, Checksum& sum) {
  sum.add(fmt::format("{}\n{}\n", recipe.options, recipe.included_sum));
  sum.add(recipe.source);
  for (const auto& header : recipe.headers) sum.add(header.text);
  for (const auto& input : recipe.inputs) add_to_identity(input, sum);
}

// Returns nothing if an included file has been edited, since an answer about that would not be one about the
// build.
std::optional<ModuleSources> sources_of(const Recipe& recipe, const cl::Context& context,
                                        const cl::Device& device, bool includes_files) {
  ModuleSources sources{.link_options = recipe.step == Step::link ? recipe.options : ""};
  for (const Recipe* unit : units_of(recipe)) {
    const auto included = journal::find_included_files(*unit);
    if (includes_files && included.sum != unit->included_sum) return std::nullopt;
    sources.units.push_back(compiler_for(context, device, *unit));
    for (const auto& text : included.texts) sources.words.add(text);
    for (const auto& header : unit->headers) sources.words.add(header.text);
    sources.words.add(unit->source);
    sources.words.add(unit->options);
  }
  return sources;
}

Build load_recipe(const cl::Context& context, const cl::Device& device, const Recipe& recipe) {
  const bool is_executable =
      recipe.step == Step::build_foreign ||
      (recipe.step != Step::load_foreign && recipe.binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  return load_binary(
      context, device, recipe.binary,
      is_executable ? std::optional(recipe.step == Step::link ? "" : recipe.options) : std::nullopt);
}

Build build_recipe(const Compiler& compiler, const Recipe& recipe, const SourceTraits& traits) {
  if (recipe.is_complete) return recipe.has_prelude ? compiler.build_with_prelude() : compiler.build();
  // With relaxed math, a CPU's compiler rounds differently around a prelude that reads the layout of boxes.
  // So the layout is compiled into further builds, where there can be any.
  const bool is_cpu = (compiler.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  const bool defers_prelude = traits.relaxes_math && is_cpu && !traits.includes_files;
  // An object always has the prelude, since it may be linked with one that needs it.
  if (!traits.bypasses_prelude && ((traits.asks_position && !defers_prelude) || compiler.makes_object)) {
    if (Build build = compiler.build_with_prelude(); build.succeeded()) return build;
  }
  // The program must get the driver's own verdict and log on its own text.
  return compiler.build();
}

}  // namespace

BuiltRecipe::BuiltRecipe(const cl::Context& context, const cl::Device& device, const Build& own_kernels,
                         Recipe recipe, const std::vector<const BuiltRecipe*>& inputs)
    : recipe_(std::move(recipe)) {
  for (const auto* input : inputs) recipe_.inputs.push_back(input->recipe_);
  std::vector<ProgramSource> sources;
  is_foreign_ = !collect_sources(recipe_, sources);
  SourceTraits traits = scan_sources(sources);
  if (is_foreign_) traits.asks_position = traits.may_use_group = traits.prints = true;

  std::optional<Compiler> compiler;
  if (recipe_.step == Step::build || recipe_.step == Step::compile)
    compiler = compiler_for(context, device, recipe_);
  const bool needs_binary = traits.includes_files || is_foreign_;
  Build build;
  if (!recipe_.binary.empty()) {
    build = load_recipe(context, device, recipe_);
    // Checkpoints then stay small, and fit any version of the driver.
    if (!needs_binary) recipe_.binary.clear();
  } else if (recipe_.step == Step::link) {
    std::vector<Build> objects(recipe_.inputs.size());
    for (std::size_t i = 0; i < objects.size(); ++i) {
      objects[i] = inputs.empty()
                       ? BuiltRecipe(context, device, own_kernels, recipe_.inputs[i]).module().main()
                       : inputs[i]->module().main();
    }
    if (objects.empty()) journal::reject("a link has no objects");
    build = link_objects(context, objects, recipe_.options);
  } else {
    build = build_recipe(*compiler, recipe_, traits);
  }
  if (recipe_.is_complete) build.has_prelude = recipe_.has_prelude;
  const auto units = units_of(recipe_);
  const auto is_uneven = [&](const Recipe* unit) { return allows_uneven_groups(unit->options, device); };
  may_take_uneven_groups_ = is_foreign_ ? takes_uneven_groups(device) : std::ranges::any_of(units, is_uneven);
  if (build.succeeded() && !recipe_.is_complete) {
    recipe_.cuts_uneven_groups =
        may_take_uneven_groups_ && std::ranges::all_of(recipe_.inputs, &Recipe::cuts_uneven_groups);
    complete(build, compiler ? &*compiler : nullptr, own_kernels, needs_binary);
  }
  const bool is_unread = is_foreign_ || traits.includes_files;
  may_race_ = is_unread || traits.has_atomics || std::ranges::any_of(sources, [&](const auto& source) {
                return shows_plain_race(source.text, recipe_.kernels);
              });
  if (may_race_ && !is_unread) keeps_to_own_elements_ = keep_to_own_elements(sources, recipe_.kernels);
  Checksum identity;
  add_to_identity(recipe_, identity);
  Recipe own = is_foreign_ ? Recipe{Step::load_foreign} : recipe_;
  own.binary = std::string();
  module_ =
      std::make_unique<Module>(std::move(build), traits, std::move(compiler), identity.value(),
                               [own = std::move(own), context, device, includes = traits.includes_files] {
                                 return sources_of(own, context, device, includes);
                               });
  launchers_.resize(recipe_.kernels.size());
}

void BuiltRecipe::complete(Build& build, const Compiler* compiler, const Build& own_kernels,
                           bool keeps_binary) {
  recipe_.binary_type = build.handle.getBuildInfo<CL_PROGRAM_BINARY_TYPE>(build.device);
  const bool is_executable =
      recipe_.binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && recipe_.step != Step::load_foreign;
  if (compiler != nullptr) {
    if (const auto fault = find_lasting_variable(*compiler, build, own_kernels); !fault.empty()) {
      build.status = recipe_.step == Step::compile ? CL_COMPILE_PROGRAM_FAILURE : CL_BUILD_PROGRAM_FAILURE;
      build.log = "Stint refuses these kernels. " + fault + "\n";
      return;
    }
  }
  if (is_executable) {
    recipe_.kernels = read_signatures(build);
    note_lost_const(recipe_, build.log);
  }
  if (keeps_binary && recipe_.binary.empty()) {
    recipe_.binary = build.binary();
    for (auto& input : recipe_.inputs) input.binary.clear();
  }
  recipe_.may_keep_variables =
      is_executable && is_foreign_ && binary_may_keep_variables(build, recipe_.options, own_kernels);
  recipe_.takes_suggested_groups = true;
  recipe_.has_prelude = build.has_prelude;
  recipe_.is_complete = true;
}

journal::BuildResult BuiltRecipe::result() const {
  const Build& build = module_->main();
  if (!is_built()) return {.status = build.status, .log = build.log};
  return {build.status,           build.log, recipe_.binary_type, recipe_.kernels, module_->traits().prints,
          may_take_uneven_groups_};
}

journal::Recipe BuiltRecipe::exported() const {
  Recipe copy = recipe_;
  if (copy.binary.empty()) copy.binary = module_->main().binary();
  return copy;
}

void BuiltRecipe::set_group_use(std::uint32_t kernel, GroupUse use) {
  recipe_.group_uses.resize(recipe_.kernels.size());
  recipe_.group_uses.at(kernel) = use;
}

GroupUse BuiltRecipe::ask_for_group_use(std::uint32_t kernel) const {
  const auto sources = module_->sources();
  if (!sources) return GroupUse::cooperates;
  return ask_about_groups(sources->units, sources->words, recipe_.kernels[kernel].name, recipe_.kernels);
}

Launcher& BuiltRecipe::launcher(std::uint32_t kernel) {
  auto& launcher = launchers_.at(kernel);
  return launcher ? *launcher : launcher.emplace(*module_, recipe_.kernels[kernel].name);
}

}  // namespace stint::exec
