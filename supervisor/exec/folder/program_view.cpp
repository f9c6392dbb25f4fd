#include "supervisor/exec/folder/program_view.hpp"

#include <algorithm>
#include <charconv>

#include "shared/base/nearest.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/earlier_run.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/folder/run_files.hpp"

namespace stint {
namespace {

std::string program_position_text(const Position& position) {
  const auto done = count_text(position.steps_done, "command") + " done";
  const double progress = position.progress.value_or(1);
  return progress < 1 ? fmt::format("{}, and {:.1f}% of a launch", done, 100 * progress) : done;
}

struct ProgramBuffer {
  const Stored* stored;
  const Payload* payload;
  BufferNumber number;
  std::string name;
};

// A payload's name is the buffer's number, a space, and the argument that last took it, if one has. Number 0
// is the worker's own state.
std::vector<ProgramBuffer> buffers_in(const std::map<std::uint32_t, Stored>& contexts) {
  std::vector<ProgramBuffer> buffers;
  for (const auto& [context, stored] : contexts) {
    for (const auto& payload : stored.snapshot().layout.payloads) {
      const std::string& text = payload.name;
      BufferNumber number{context};
      std::from_chars(text.data(), text.data() + text.size(), number.in_context);
      if (number.in_context == 0) continue;
      number.text = contexts.size() == 1 ? std::to_string(number.in_context)
                                         : fmt::format("{}:{}", context, number.in_context);
      const auto argument = text.substr(text.find(' ') + 1);
      buffers.push_back({&stored, &payload, number, argument.empty() ? number.text : argument});
    }
  }
  return buffers;
}

ProgramBuffer buffer_called(const Path& path, const std::vector<ProgramBuffer>& buffers,
                            const std::string& name) {
  std::vector<std::string> known;
  std::vector<std::string> fitting;
  const ProgramBuffer* found = nullptr;
  for (const auto& buffer : buffers) {
    known.push_back(buffer.name);
    const BufferNumber& number = buffer.number;
    if (name != buffer.name && name != std::to_string(number.in_context) &&
        name != fmt::format("{}:{}", number.context, number.in_context))
      continue;
    fitting.push_back(number.text);
    found = &buffer;
  }
  if (found == nullptr) refuse("{} holds no buffer '{}'. {}", to_text(path), name, suggestion(name, known));
  if (fitting.size() > 1)
    refuse("{} holds several buffers called '{}'.\nName one by its number: {}.", to_text(path), name,
           fmt::join(fitting, ", "));
  return *found;
}

ArraySet arrays_of_contexts(const Path& path, const std::map<std::uint32_t, Stored>& contexts,
                            const std::optional<std::string>& only) {
  const std::string why_none =
      ".\nA program has them only once it has used a device for a second, and until it releases its context.";
  ArraySet set{.file = path, .checkpoint = Checkpoint(), .why_empty = why_none, .when_filled = why_none};
  if (contexts.empty()) return set;
  auto buffers = buffers_in(contexts);
  const Stored* shown = &std::ranges::max_element(contexts, {}, [](const auto& context) {
                           return context.second.checkpoint.time;
                         })->second;
  if (only) {
    buffers = {buffer_called(path, buffers, *only)};
    shown = buffers.front().stored;
  }
  set.file = shown->slot;
  set.checkpoint = shown->checkpoint;
  set.position = context_position(shown->snapshot().cursor);
  set.position_text = program_position_text(set.position);
  for (const auto& buffer : buffers) {
    Contents& contents = set.buffers.emplace_back(payload_contents(*buffer.stored, *buffer.payload));
    contents.name = buffer.name;
    contents.number = buffer.number;
  }
  return set;
}

// A kill may tear what lies past the newest checkpoint, and no resume reads that.
void check_history(const RunLayout& run, std::uint32_t context, const Path& folder) {
  const Path file = journal::history_file(folder);
  const bool may_be_short = path_exists(short_history_mark(run));
  if (!has_had_commands(folder) || (may_be_short && !path_exists(file))) return;
  const auto program = try_read_sealed<ProgramRun>(run.program());
  if (!program) return;
  std::vector<Fault> known;
  const auto slots = survey_slots(context_checkpoints(folder), context_fingerprint(*program, context), known);
  const auto extent = journal::measure_history(file, context);
  if (may_be_short && extent.problem.empty()) return;
  if (!slots.empty()) return require_history_for(slots.front(), file, extent);
  if (extent.has_end || is_folder(context_checkpoints(folder))) return;
  if (!extent.problem.empty()) throw Error(ExitCode::storage, extent.problem);
  if (extent.done > 0) fail(ExitCode::storage, "{} is damaged: it is cut short.", to_text(file));
}

}  // namespace

// A program's run has no results to show that it is done, so the word of its last supervisor decides.
RunStatus ProgramView::status() const {
  RunStatus status{last_status(run_), "program"};
  const auto program = read_sealed<ProgramRun>(run_.program());
  status.job = program_name(program);
  if (!status.has_supervisor()) {
    if (status.state == RunState::done) status.position.progress = 1;
    if (program.exit_code.value_or(0) != 0)
      status.note = fmt::format("The program ended with exit code {}.", *program.exit_code);
    status.rates = {};
  }
  status.command = program.command;
  // Nobody knows what the program will ask for after this launch.
  status.launch_time_left_s = std::exchange(status.rates.time_left_s, std::nullopt);
  status.position_text = program_position_text(status.position);
  if (status.state == RunState::done) {
    status.may_be_resumed = path_exists(early_end_mark(run_));
    status.resumable.reset();
    status.history_is_short = false;
  }
  if (status.resumable) status.resumable_text = resume_place_text(*status.resumable);
  status.buffers_may_go = true;
  status.own_keys["program_pid"] = status.program_pid;
  return status;
}

ArraySet ProgramView::arrays(const Only& only, bool past_damage) const {
  std::vector<Fault> faults;
  const auto program = read_sealed<ProgramRun>(run_.program());
  std::map<std::uint32_t, Stored> newest;
  for (const auto& [number, folder] : context_folders(run_)) {
    if (path_exists(earlier_mark(folder))) continue;
    const SlotSearch search{run_.root, context_checkpoints(folder), context_fingerprint(program, number)};
    if (const auto found = search_slots(search, past_damage, faults); found && found->checkpoint.sequence > 0)
      newest[number] = *found;
  }
  ArraySet set = arrays_of_contexts(run_.root, newest, only);
  if (newest.empty() && last_status(run_).state == RunState::done) {
    set.why_empty = set.when_filled =
        ", because the program has finished.\nStint then deletes them. The results are what the program "
        "itself wrote.";
  }
  if (past_damage) set.warn_of_newer(faults);
  return set;
}

ArraySet ProgramView::arrays_in(const Stored& stored, const Only& only) const {
  return arrays_of_contexts(stored.slot, {{*context_of(stored.checkpoint), stored}}, only);
}

bool ProgramView::needs(const Path& file) const {
  return path_exists(file) &&
         (lies_in(file, own_files(run_)) || lies_in(file, {run_.lock(), run_.program(), run_.contexts()}));
}

void ProgramView::verify(Verifier& verifier) const {
  verifier.settings_and_status(run_);
  verifier.sealed<ProgramRun>(run_.program());
  for (const auto& context : context_folders(run_)) {
    for (const auto& file : slot_files(context_checkpoints(context.second))) verifier.slot(file);
  }
  // A checkpoint that goes with its context while it is being read is no fault.
  std::erase_if(verifier.faults, [](const Fault& fault) { return !path_exists(fault.file); });
  for (const auto& context : context_folders(run_))
    verifier.attempt(journal::history_file(context.second),
                     [&] { check_history(run_, context.first, context.second); });
}

}  // namespace stint
