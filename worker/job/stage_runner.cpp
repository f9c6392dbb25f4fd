#include "worker/job/stage_runner.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"

namespace stint {

StageRunner::StageRunner(const Device& device, Module& module, SliceQueue& queue, const Buffers& buffers,
                         const JobOrder& job, std::optional<Cursor> until)
    : device_(device),
      module_(module),
      queue_(queue),
      buffers_(buffers),
      job_(job),
      until_(until),
      stages_(2 * job.plan.stages.size()) {}

void StageRunner::prepare(std::size_t stage, const Range& range, std::uint64_t begin, std::uint64_t end,
                          bool is_brief) {
  Prepared& prepared = stages_[stage];
  const std::tuple covered(range.global, range.local, begin, end, is_brief);
  if (std::exchange(prepared.covered, covered) == covered) return;
  const Stage& planned = job_.plan.stages[stage / 2];
  if (!prepared.launcher) prepared.launcher.emplace(module_, planned.kernel);
  try {
    prepared.pieces = prepared.launcher->pieces({.part = {{.item = begin}, range, end},
                                                 .shown_group = Extents{1, 1, 1},
                                                 .compiles_layout = true,
                                                 .is_brief = is_brief,
                                                 .before_build = [this] { queue_.allow_for_build(); }},
                                                device_.info);
  } catch (const CannotCut& obstacle) {
    refuse("{}: kernel '{}' cannot be cut into slices, because {}.\n{}", planned.origin, planned.kernel,
           obstacle.what(), obstacle.log);
  }
  std::erase_if(prepared.held, [](const auto& entry) { return entry.first.use_count() == 1; });
}

void StageRunner::launch(const Move& move, const Variables& variables, Seconds predicted) {
  const Stage& stage = job_.plan.stages[move.at.stage - 1];
  const std::size_t index = 2 * (move.at.stage - 1) + (job_.plan.steps.swaps.empty() ? 0 : move.at.step % 2);
  auto begin = move.at.item;
  if (job_.tuning.backwards) {
    const bool last_launch = until_ && move.at.is_in_launch_of(*until_);
    begin = std::min(last_launch ? until_->item : UINT64_MAX, move.range.items()) - move.end;
  }
  prepare(index, move.range, begin, begin + move.items(), predicted < 100us && !move.is_cut());

  for (const LaunchPiece& piece : stages_[index].pieces) {
    set_arguments(stage, *piece.kernel, stages_[index].held[piece.kernel], variables);
    try {
      queue_.enqueue(*piece.kernel, piece.dimensions, piece.box, piece.local);
    } catch (const cl::Error& error) {
      if (error.err() != CL_INVALID_WORK_GROUP_SIZE && error.err() != CL_INVALID_WORK_ITEM_SIZE) throw;
      refuse("{}: {} cannot run kernel '{}' in work-groups of {}.\nMake `local` smaller.", stage.origin,
             device_.info.name, stage.kernel,
             fmt::join(std::span(piece.local).first(move.range.dimensions), " x "));
    }
  }
}

LongLaunchOrder StageRunner::order_turns(const Move& move, const Variables& variables) {
  const Stage& stage = job_.plan.stages[move.at.stage - 1];
  const auto bytes_of = [&](const Argument& argument) -> std::uint64_t {
    if (argument.kind == Argument::Kind::buffer) return buffers_[argument.buffer].getInfo<CL_MEM_SIZE>();
    return argument.kind == Argument::Kind::local ? argument.values.front().count(variables) : 0;
  };
  // Two stages may share the rewritten kernel, so each launch sets every argument.
  const auto set = [this, &stage, &variables](const std::shared_ptr<Kernel>& kernel) {
    held_by_turn_.clear();
    set_arguments(stage, *kernel, held_by_turn_, variables);
  };
  const auto enqueue = [this](const LaunchPiece& piece) {
    queue_.enqueue(*piece.kernel, piece.dimensions, piece.box, piece.local);
  };
  return {module_, stage.kernel, {move.launch()}, list_of(stage.arguments, bytes_of), set, enqueue};
}

void StageRunner::set_arguments(const Stage& stage, Kernel& kernel, std::vector<Held>& all_held,
                                const Variables& variables) {
  using Kind = Argument::Kind;
  const auto hold = [this](const auto& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    value_.assign(bytes.begin(), bytes.end());
  };
  all_held.resize(stage.arguments.size());
  for (cl_uint i = 0; i < stage.arguments.size(); ++i) {
    const Argument& argument = stage.arguments[i];
    Held& held = all_held[i];
    if (held.is_final) continue;
    held.is_final = argument.kind != Kind::buffer && !argument.is_image() &&
                    std::ranges::all_of(argument.values, &Expression::is_constant);
    std::size_t local_bytes = 0;
    if (argument.kind == Kind::buffer || argument.kind == Kind::null) {
      hold(argument.kind == Kind::buffer ? buffers_[argument.buffer]() : nullptr);
    } else if (argument.is_image()) {
      hold(buffers_.image(argument.buffer, argument.kind == Kind::written_image)());
    } else if (argument.kind == Kind::sampler) {
      hold(sampler_for(argument.sampler, samplers_)());
    } else if (argument.kind == Kind::local) {
      hold(local_bytes = std::max<std::size_t>(1, argument.values.front().count(variables)));
    } else if (argument.kind == Kind::scalar) {
      const auto size = traits(argument.type).bytes;
      value_.assign(size * (argument.values.size() == 3 ? 4 : argument.values.size()), {});
      for (std::size_t k = 0; k < argument.values.size(); ++k) {
        argument.values[k].store(argument.type, variables, &value_[k * size], argument.name);
      }
    } else {
      const Buffer& buffer = job_.plan.buffers[argument.buffer];
      value_.resize(buffer.bytes());
      InitialContents({to_path(job_.folder)}, job_.plan, buffer).read(0, value_);
    }
    if (value_ == held.bytes) continue;
    held.bytes = value_;
    kernel.handle.setArg(i, local_bytes > 0 ? local_bytes : value_.size(),
                         local_bytes > 0 ? nullptr : value_.data());
    if (local_bytes > 0) check_local_memory(stage, kernel);
  }
}

void StageRunner::check_local_memory(const Stage& stage, const Kernel& kernel) const {
  const auto needed = kernel.handle.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_.handle);
  if (needed > device_.info.local_memory_bytes) {
    refuse("{}: kernel '{}' needs {} of local memory, and {} has {}.\nAsk for less.", stage.origin,
           stage.kernel, size_text(needed), device_.info.name, size_text(device_.info.local_memory_bytes));
  }
}

}  // namespace stint
