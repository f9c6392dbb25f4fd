#include "supervisor/exec/folder/program_folder.hpp"

#include <algorithm>
#include <charconv>

#include "shared/base/checksum.hpp"
#include "shared/journal/exec_cursor.hpp"

namespace stint {
namespace {

constexpr std::string_view context_mark = "context-";

}  // namespace

std::string program_name(const ProgramRun& program) {
  return program.command.empty() ? "" : to_text(to_path(program.command.front()).filename());
}

std::map<std::uint32_t, Path> context_folders(const RunLayout& run) {
  std::map<std::uint32_t, Path> folders;
  for (const auto& entry : list_folder(run.contexts())) {
    const auto name = to_text(entry);
    std::uint32_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (std::to_string(number) == name) folders[number] = run.contexts() / entry;
  }
  return folders;
}

Path context_checkpoints(const Path& context_folder) { return RunLayout{context_folder}.checkpoints(); }

bool has_had_commands(const Path& context_folder) {
  return path_exists(journal::history_file(context_folder)) ||
         path_exists(context_checkpoints(context_folder));
}

bool holds_work(const RunLayout& run) {
  return std::ranges::any_of(context_folders(run),
                             [](const auto& each) { return has_had_commands(each.second); });
}

Path early_end_mark(const RunLayout& run) { return run.contexts() / "ended-after-signal"; }

Path short_history_mark(const RunLayout& run) { return run.contexts() / "short-history.txt"; }

void require_history_for(const Stored& stored, const Path& file, const journal::HistoryExtent& extent) {
  if (extent.covers(exec_cursor(stored.snapshot().cursor))) return;
  if (!extent.problem.empty()) throw Error(ExitCode::storage, extent.problem);
  fail(ExitCode::storage, "{} is damaged: it ends before checkpoint {}.", to_text(file),
       stored.checkpoint.sequence);
}

std::string context_fingerprint(const ProgramRun& program, std::uint32_t context) {
  std::string words;
  for (const auto& word : program.command) words.append(word).push_back('\0');
  return fmt::format("{}{}-{:016x}", context_mark, context, checksum(bytes_of(words)));
}

std::optional<std::uint32_t> context_of(const Checkpoint& checkpoint) {
  const std::string& text = checkpoint.fingerprint;
  if (!text.starts_with(context_mark)) return std::nullopt;
  std::uint32_t context = 0;
  std::from_chars(text.data() + context_mark.size(), text.data() + text.size(), context);
  return context;
}

Position context_position(const Cursor& cursor) {
  const ExecCursor at = exec_cursor(cursor);
  Position position{.steps_done = std::max<std::uint64_t>(at.command, 1) - 1};
  if (at.items > 0) position.progress = static_cast<double>(at.item) / static_cast<double>(at.items);
  return position;
}

std::string resume_place_text(const Position& position) {
  if (position.steps_done == 0) return "at the start";
  const auto done = "after " + count_text(position.steps_done, "command");
  const double progress = position.progress.value_or(1);
  return progress < 1 ? fmt::format("{} and {:.1f}% of a launch", done, 100 * progress) : done;
}

}  // namespace stint
