#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shared/base/list_of.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/job/binding/images.hpp"
#include "supervisor/job/run/start_run.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

// A constant is shown by its value, and any other expression by its text.
std::vector<std::string> shown(const std::vector<Expression>& values) {
  return list_of(values, [](const Expression& value) {
    return value.is_constant() ? to_text(value.evaluate()) : value.text;
  });
}

std::string argument_text(const Plan& plan, const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::buffer: return "buffer " + plan.buffers[argument.buffer].name;
    case Argument::Kind::buffer_bytes: return "the bytes of " + plan.buffers[argument.buffer].name;
    case Argument::Kind::local: return shown(argument.values).front() + " bytes of local memory";
    case Argument::Kind::read_image:
    case Argument::Kind::written_image: {
      const Buffer& buffer = plan.buffers[argument.buffer];
      return fmt::format("buffer {} as {}{}", buffer.name, traits(buffer.image->kind).name,
                         buffer.image->normalized ? ", normalized" : "");
    }
    case Argument::Kind::sampler: return to_text(argument.sampler);
    case Argument::Kind::null: return "null";
    case Argument::Kind::scalar: break;
  }
  return fmt::format("{} ({})", fmt::join(shown(argument.values), ", "), traits(argument.type).name);
}

std::string buffer_line(const Buffer& buffer) {
  const bool open_ended = buffer.shape.front() == 0;
  auto shape = to_text(buffer.shape);
  if (open_ended) shape[1] = '*';
  if (!buffer.item.empty()) shape += buffer.item == complex_item ? " of complex numbers" : " of structs";
  return fmt::format("  {}: {} {}, {}, {}{}{}\n", buffer.name, traits(buffer.type).name, shape,
                     open_ended ? size_text(buffer.row_bytes()) + " a row" : size_text(buffer.bytes()),
                     buffer.writable ? "writable" : "read-only", buffer.tiled ? ", tiled" : "",
                     buffer.record ? ", recorded"
                     : buffer.save ? ", saved"
                                   : "");
}

Json buffer_json(const Buffer& buffer) {
  return {{"name", buffer.name},     {"type", traits(buffer.type).name}, {"shape", buffer.shape},
          {"bytes", buffer.bytes()}, {"writable", buffer.writable},      {"saved", buffer.save},
          {"tiled", buffer.tiled}};
}

Json stage_json(const Plan& plan, const Stage& stage) {
  Json arguments = Json::object();
  for (const auto& argument : stage.arguments)
    arguments.emplace(argument.name, argument_text(plan, argument));
  return {{"kernel", stage.kernel},
          {"global", shown(stage.global)},
          {"local", shown(stage.local)},
          {"args", arguments}};
}

Json preview_json(const DryRun& found) {
  const Plan& plan = found.plan;
  return {{"job", plan.name},
          {"device", found.device},
          {"options", plan.program.options},
          {"buffers", list_of(plan.buffers, buffer_json)},
          {"stages", list_of(plan.stages, [&](const Stage& stage) { return stage_json(plan, stage); })},
          {"steps", plan.steps.count},
          {"tile_rows", found.footprint.tile_rows},
          {"device_memory_bytes", found.footprint.bytes},
          {"checkpoint_bytes", slot_layout(plan, 0).file_bytes()}};
}

// Returns what `run --dry-run` prints.
std::string preview_text(const DryRun& found) {
  const auto& [plan, device, footprint] = found;
  std::string text = fmt::format("{} on {}\n", plan.name, device);
  if (!plan.program.options.empty()) text += fmt::format("Build options: {}\n", plan.program.options);
  text += "Buffers:\n";
  for (const auto& buffer : plan.buffers) text += buffer_line(buffer);
  for (std::size_t i = 0; i < plan.stages.size(); ++i) {
    const Stage& stage = plan.stages[i];
    text += fmt::format(
        "Stage {}: {}, global [{}], local {}\n", i + 1, stage.kernel, fmt::join(shown(stage.global), ", "),
        stage.local.empty() ? "chosen by Stint" : fmt::format("[{}]", fmt::join(shown(stage.local), ", ")));
    for (const auto& argument : stage.arguments)
      text += fmt::format("  {} = {}\n", argument.name, argument_text(plan, argument));
  }
  text += fmt::format("Steps: {}\n", plan.steps.count ? count_text(*plan.steps.count) : "no count");
  if (plan.tiles) text += fmt::format("Tiles: up to {} each\n", count_text(footprint.tile_rows, "row"));
  if (plan.shard) text += fmt::format("Shard: from {} up to {}\n", plan.shard->begin, plan.shard->end);
  return text + fmt::format("Device memory: {}\nCheckpoint size: {}, in each of 4 slots\n",
                            size_text(footprint.bytes), size_text(slot_layout(plan, 0).file_bytes()));
}

}  // namespace

ExitCode run_command(const Options& options) {
  const StartRequest request{{options.target, options.sets, options.inputs, options.settings},
                             options.dir,
                             options.shard,
                             options.fresh,
                             {options.json, options.stop_after, options.replay, options.queue},
                             options.amend};
  if (!options.dry_run) return start_run(request);
  const DryRun found = dry_run(request);
  options.json ? print_json(preview_json(found)) : print_answer(preview_text(found));
  return ExitCode::done;
}

}  // namespace stint
