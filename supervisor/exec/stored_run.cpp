#include "supervisor/exec/stored_run.hpp"

#include <algorithm>

#include "supervisor/exec/folder/program_folder.hpp"

namespace stint {
namespace {

using StoredState = journal::StoredContext::State;

StoredRun::Context find_stored_context(const Path& folder, std::uint32_t number, const ProgramRun& program,
                                       std::vector<Fault>& faults) {
  const Path history = journal::history_file(folder);
  const Path checkpoints = context_checkpoints(folder);
  std::optional<journal::HistoryExtent> extent;
  for (auto& stored : survey_slots(checkpoints, context_fingerprint(program, number), faults)) {
    const ExecCursor at = exec_cursor(stored.snapshot().cursor);
    if (at.last_begun() == 0) break;
    try {
      check_payloads(stored);
      if (!extent || extent->covers(at)) extent = journal::measure_history(history, number, at);
      require_history_for(stored, history, *extent);
    } catch (const Error& error) {
      faults.push_back({stored.slot, error.what()});
      continue;
    }
    const auto state = at.item == 0 ? StoredState::between_commands : StoredState::within_launch;
    return {{number, state, extent->devices, at.command}, std::move(stored), *extent};
  }
  if (!extent) extent = journal::measure_history(history, number);
  if (extent->has_end) return {{number, StoredState::ended, extent->devices, extent->done + 1}};
  if (!is_folder(checkpoints) && !extent->problem.empty()) faults.push_back({history, extent->problem});
  return {{number, StoredState::lost}};
}

std::map<std::uint32_t, StoredRun::Context> find_stored_contexts(const RunLayout& run,
                                                                 const ProgramRun& program,
                                                                 Monitor& monitor) {
  std::map<std::uint32_t, StoredRun::Context> contexts;
  for (const auto& [number, folder] : context_folders(run)) {
    if (!has_had_commands(folder)) continue;
    std::vector<Fault> faults;
    const auto& found = contexts[number] = find_stored_context(folder, number, program, faults);
    if (found.checkpoint) monitor.status.count_at_least(found.checkpoint->checkpoint.counters);
    if (faults.empty() || found.listed.state == StoredState::ended) continue;
    monitor.warning(fmt::format("{} Context {} goes on from {}.", faults.front().problem, number,
                                found.checkpoint ? fmt::format("checkpoint {}, the newest that is sound",
                                                               found.checkpoint->checkpoint.sequence)
                                                 : "its start"));
  }
  return contexts;
}

std::vector<journal::StoredContext> listed(const std::map<std::uint32_t, StoredRun::Context>& contexts) {
  std::vector<journal::StoredContext> list;
  list.reserve(contexts.size());
  for (const auto& context : contexts) list.push_back(context.second.listed);
  return list;
}

}  // namespace

StoredRun::StoredRun(const RunLayout& run, const ProgramRun& program, Monitor& monitor)
    : contexts_(find_stored_contexts(run, program, monitor)),
      table_(run.contexts(), listed(contexts_), program.inexact) {}

bool StoredRun::is_short_of_a_checkpoint(bool or_an_end) const {
  return std::ranges::any_of(table_.rows(), [&](const auto& row) {
    const auto state = row.is_given_up != 0 ? StoredState::lost : row.stored.state;
    if (state == StoredState::ended)
      return or_an_end && row.caught_up == 0 && table_.notes().has_gone_on == 0;
    if (state == StoredState::within_launch) return row.has_gone_on == 0;
    return state != StoredState::lost && row.caught_up == 0;
  });
}

}  // namespace stint
