#include "supervisor/exec/stored_run.hpp"

#include <algorithm>
#include <charconv>

#include "shared/journal/meeting_place.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/machine/disk.hpp"
#include "supervisor/exec/folder/earlier_run.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/folder/command_word.hpp"

namespace stint {
namespace {

using StoredState = journal::StoredContext::State;

// A context that has left a history may be a new one, while the owner of that history is still on its way.
constexpr Seconds wait_for_owners = 2s;
// Keeping commands takes time at every resume, and is of use only if the program then differs.
constexpr std::uint64_t usual_kept_bytes = 16 * gib;

StoredRun::Context find_stored_context(const Path& folder, std::uint32_t number, const ProgramRun& program,
                                       bool may_be_short, std::vector<Fault>& faults) {
  const Path history = journal::history_file(folder);
  if (may_be_short && !path_exists(history)) return {{number, StoredState::lost}};
  const Path checkpoints = context_checkpoints(folder);
  std::optional<journal::HistoryExtent> extent;
  for (auto& stored : survey_slots(checkpoints, context_fingerprint(program, number), faults)) {
    const ExecCursor at = exec_cursor(stored.snapshot().cursor);
    if (at.last_begun() == 0) break;
    if (!extent || extent->covers(at)) extent = journal::measure_history(history, number, at);
    if (may_be_short && !extent->covers(at) && extent->problem.empty()) continue;
    try {
      require_history_for(stored, history, *extent);
      check_payloads(stored);
    } catch (const Error& error) {
      faults.push_back({stored.slot, error.what()});
      continue;
    }
    const auto state = at.is_within_launch() ? StoredState::within_launch : StoredState::between_commands;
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
  std::set<std::string> other_variables;
  const bool may_be_short = path_exists(short_history_mark(run));
  for (const auto& [number, folder] : context_folders(run)) {
    if (!has_had_commands(folder)) continue;
    if (const auto variables = other_build_variables(folder, program)) {
      other_variables.insert(*variables);
      continue;
    }
    std::vector<Fault> faults;
    auto found = find_stored_context(folder, number, program, may_be_short, faults);
    found.listed.is_earlier = path_exists(earlier_mark(folder));
    if (found.listed.is_earlier && found.listed.state == StoredState::lost) continue;
    // A program with a restart file leaves an earlier run at each resume, so each keeps only one checkpoint.
    if (found.listed.is_earlier && found.checkpoint && faults.empty())
      remove_other_checkpoints(*found.checkpoint);
    if (found.checkpoint) monitor.status.count_at_least(found.checkpoint->checkpoint.counters);
    if (!faults.empty() && found.listed.state != StoredState::ended) {
      monitor.warning(fmt::format("{} Context {} goes on from {}.", faults.front().problem, number,
                                  found.checkpoint ? fmt::format("checkpoint {}, the newest that is sound",
                                                                 found.checkpoint->checkpoint.sequence)
                                                   : "its start"));
    }
    contexts[number] = std::move(found);
  }
  for (const auto& variables : other_variables) {
    monitor.warning(fmt::format(
        "An earlier run had {}, so the driver may have compiled other kernels, and its work is not used.\n"
        "It is kept until this one is done. To go back to it, stop, set the variables as they were, and "
        "resume.",
        variables));
  }
  return contexts;
}

// Where histories disagree, a client takes the first. Of the earlier runs, that is the longest.
std::vector<journal::StoredContext> listed(const std::map<std::uint32_t, StoredRun::Context>& contexts) {
  std::vector<journal::StoredContext> list;
  list.reserve(contexts.size());
  for (const auto& context : contexts) list.push_back(context.second.listed);
  const auto earlier = std::ranges::stable_partition(list, [](const auto& each) { return !each.is_earlier; });
  std::ranges::stable_sort(earlier, std::greater(), &journal::StoredContext::next);
  return list;
}

bool has_reached_its_end(const journal::ResumeTable::Row& row) {
  return (row.stored.state == StoredState::within_launch ? row.has_gone_on : row.caught_up) != 0;
}

// A context may pass the end of one history on its way through another.
bool is_in_use(const journal::ResumeTable::Row& row) { return row.taken != 0 && has_reached_its_end(row); }

}  // namespace

StoredRun::StoredRun(const RunLayout& run, const ExecRequest& request, Histories& histories, Monitor& monitor,
                     bool uses_histories)
    : run_(run),
      program_(request.program),
      histories_(histories),
      monitor_(monitor),
      was_short_(path_exists(short_history_mark(run))),
      contexts_(uses_histories ? find_stored_contexts(run, program_, monitor) : decltype(contexts_)()),
      table_(run.contexts(), listed(contexts_)),
      saved_(run, program_, monitor) {
  table_.notes().ignores_padding = request.ignores_padding ? 1 : 0;
  table_.notes().is_inexact = program_.inexact ? 1 : 0;
  for (const auto& [number, context] : contexts_) {
    if (context.listed.is_earlier) earlier_.insert(number);
    histories_.note_earlier(number, context.listed.is_earlier);
    histories_.note_resumable(number, context.position());
  }
  if (!uses_histories) restore_stored_run();
  tend_kept_commands();
}

Position StoredRun::Context::position() const {
  return checkpoint ? context_position(checkpoint->snapshot().cursor)
                    : Position{.steps_done = listed.next - 1};
}

void StoredRun::attend(bool is_on_its_way_out) {
  is_on_its_way_out_ = is_on_its_way_out;
  follow_program(false);
  if (since(tended_) > 1s) tend_kept_commands();
}

void StoredRun::follow_program(bool has_ended) {
  tell_of_other_bytes();
  // Until the program uses a device, it may yet be on its way into an earlier run.
  const bool has_chosen = earlier_.empty() || table_.notes().has_gone_on != 0;
  bool has_gone_back = false;
  bool has_reached_any = false;
  bool has_reached_all = true;
  for (const auto& row : table_.rows()) {
    const auto context = row.stored.context;
    if (earlier_.contains(context) && is_in_use(row)) {
      set_earlier(context, false);
      has_gone_back = has_gone_back || row.stored.is_earlier;
    }
    if (row.stored.is_earlier) continue;
    has_reached_any = true;
    has_reached_all = has_reached_all && has_reached_its_end(row);
  }
  if (has_differed_) return;
  if (has_gone_back) {
    monitor_.notice(program_name(program_) + " has gone back to an earlier run.");
    set_unreached_aside();
  } else if (const auto difference = find_difference(has_ended)) {
    const Path& copies = saved_.folder();
    monitor_.warning(
        fmt::format("{} differs from its history {}\nStint does its commands so far on the device, and goes "
                    "on from there. "
                    "The earlier run is kept until this one is done.\nTo go back to it: stint stop {}, undo "
                    "the change{}, "
                    "and resume.",
                    program_name(program_), *difference, command_word(run_.root),
                    copies.empty() ? "" : fmt::format(" (its files are in {})", to_text(copies))));
    set_unreached_aside();
  } else if (has_reached_any && has_reached_all && has_chosen && !was_short_) {
    saved_.drop();
  }
}

// A context that has a checkpoint says more than one that the program had finished with.
std::optional<std::string> StoredRun::find_difference(bool has_ended) {
  Row* found = nullptr;
  for (auto& row : table_.rows()) {
    if (row.left_at <= row.matched || row.taken != 0) continue;
    if (is_on_its_way_out_ && !left_since_.contains(row.stored.context)) continue;
    const auto left = left_since_.try_emplace(row.stored.context, Clock::now()).first->second;
    if (!has_ended && row.was_left_by_owner == 0 && since(left) < wait_for_owners) continue;
    if (found == nullptr || found->stored.state == StoredState::ended) found = &row;
  }
  return found != nullptr ? found->difference.read() : std::nullopt;
}

void StoredRun::set_unreached_aside() {
  has_differed_ = true;
  for (const auto& row : table_.rows()) {
    if (row.stored.state != StoredState::lost && !is_in_use(row)) set_earlier(row.stored.context, true);
  }
}

void StoredRun::set_earlier(std::uint32_t context, bool is_earlier) {
  if (!contexts_.contains(context)) return;
  const Path folder = journal::context_folder(run_.contexts(), context);
  try {
    // A program may have thousands of contexts, but few have checkpoints.
    const auto durability = contexts_.at(context).checkpoint ? Durability::flushed : Durability::unflushed;
    is_earlier ? mark_as_earlier(folder, program_, durability) : remove_file(earlier_mark(folder));
  } catch (const Error&) {
    // A resume compares every history with the program, so a wrong mark costs only time.
  }
  if (is_earlier) earlier_.insert(context);
  if (!is_earlier) earlier_.erase(context);
  histories_.note_earlier(context, is_earlier);
}

// A process that exits without releasing its context leaves its kept commands behind.
void StoredRun::tend_kept_commands() {
  tended_ = Clock::now();
  for (const auto& entry : list_folder(run_.contexts())) {
    const auto name = to_text(entry);
    if (!name.starts_with(journal::kept_commands_prefix)) continue;
    std::uint32_t process = 0;
    std::from_chars(name.data() + journal::kept_commands_prefix.size(), name.data() + name.size(), process);
    if (!process_exists(process)) remove_file(run_.contexts() / entry);
  }
  table_.notes().most_kept_bytes =
      std::min(program_.history_bytes.value_or(usual_kept_bytes), free_disk_bytes(run_.contexts()));
}

void StoredRun::tell_of_other_bytes() {
  if (table_.notes().met_other_padding != 0 && !std::exchange(told_of_padding_, true)) {
    monitor_.warning(program_name(program_) +
                     " uploads other bytes than before, or passes other structs. Going on with the earlier "
                     "ones, with --ignore-padding.");
  }
  if (table_.notes().met_other_read != 0 && !std::exchange(told_of_read_, true)) {
    monitor_.warning(
        program_name(program_) +
        " has read other bytes from its history than the device now has. Going on, with --inexact.");
  }
}

void StoredRun::conclude() {
  if (std::exchange(is_concluded_, true)) return;
  try {
    obstacle() ? restore_stored_run() : follow_program(true);
    saved_.keep_what_has_changed();
  } catch (const Error& error) {
    monitor_.warning(error.what());
  }
}

// Makes the run the contexts that were listed, as they were stored. All others become an earlier run.
void StoredRun::restore_stored_run() {
  for (const auto& [number, folder] : context_folders(run_)) {
    const auto stored = contexts_.find(number);
    if (stored != contexts_.end() && stored->second.listed.state != StoredState::lost) {
      set_earlier(number, stored->second.listed.is_earlier);
    } else if (has_had_commands(folder)) {
      mark_as_earlier(folder, program_, Durability::flushed);
      histories_.note_earlier(number, true);
    }
  }
}

bool StoredRun::is_short_of_a_checkpoint(bool or_an_end) {
  follow_program(true);
  return !has_differed_ && std::ranges::any_of(table_.rows(), [&](const Row& row) {
    if (row.stored.is_earlier || row.stored.state == StoredState::lost || has_reached_its_end(row))
      return false;
    return row.stored.state != StoredState::ended || (or_an_end && table_.notes().has_gone_on == 0);
  });
}

}  // namespace stint
