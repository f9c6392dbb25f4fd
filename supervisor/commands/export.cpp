#include "supervisor/arrays/export.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/arrays/reshape.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

void require_harmless(const Path& source, const Path& out) {
  if (is_same_file(source, out) || view_around(source)->needs(out))
    refuse("{} is one of the run's own files, sources or inputs.\nExport to another name.", to_text(out));
  const Path folder = folder_above(out);
  if (!is_folder(folder)) refuse("Cannot write {}: there is no folder {}.", to_text(out), to_text(folder));
  if (is_folder(out)) refuse("{} is a folder.\nName a file in it.", to_text(out));
}

ArraySet checkpoint_arrays(const Options& options) {
  ArraySet set = open_arrays(to_path(options.target), options.buffer);
  if (set.is_before_first_checkpoint()) refuse("{} has no checkpoint{}", options.target, set.when_filled);
  return set;
}

// Returns false if it skipped a file that another program holds.
bool export_array(const ArraySet& set, const Options& options, bool may_skip) {
  for (const auto& warning : set.warnings) write_error(warning + '\n');
  const Contents contents = reshaped(set.buffers.front(), options.shape, options.type);
  if (options.out == "-") {
    write_csv(contents, [](std::span<const std::byte> piece) {
      print_answer({reinterpret_cast<const char*>(piece.data()), piece.size()});
    });
    return true;
  }
  const Path out = to_path(options.out);
  if (!export_file(contents, out, may_skip)) return false;
  const auto& from = set.checkpoint;
  if (options.json)
    print_json({{"file", to_text(out)},
                {"sequence", from ? Json(from->sequence) : Json()},
                {"steps_done", from ? Json(set.position.steps_done) : Json()}});
  write_error(fmt::format("Wrote {}: {} {}{}.\n", options.out, traits(contents.type).name,
                          to_text(contents.shape),
                          from ? fmt::format(", from checkpoint {}", from->sequence) : ""));
  return true;
}

}  // namespace

ExitCode export_command(const Options& options) {
  if (options.out == "-" && options.json)
    refuse("--json and - both want standard output.\nExport to a file.");
  const Path source = to_path(options.target);
  if (options.out != "-") require_harmless(source, to_path(options.out));
  // These are the times of the checkpoint that was last exported, and of the newest one that the status named
  // then. They differ if another came in between, or if the run has several sequences of checkpoints.
  std::optional<double> exported;
  std::optional<double> named;
  bool skipped = false;
  for (bool running = true; running;) {
    const RunStatus status = options.follow ? view_of({source})->status() : RunStatus();
    running = status.has_supervisor();
    const bool is_known = status.checkpoint_time == exported || status.checkpoint_time == named;
    if (is_known && (running || (exported && !skipped))) {
      if (running) nap(20ms);
      continue;
    }
    ArraySet set;
    try {
      set = checkpoint_arrays(options);
    } catch (const Error& error) {
      // Once the buffer has been released, the last export stands.
      if (exported && status.buffers_may_go && error.code() == ExitCode::bad_input) break;
      throw;
    }
    const bool written = export_array(set, options, running);
    if (!written && !skipped)
      write_error(fmt::format("Another program holds {}, so checkpoints are skipped until it lets go.\n",
                              options.out));
    skipped = !written;
    if (set.checkpoint) exported = set.checkpoint->time;
    named = status.checkpoint_time;
  }
  return ExitCode::done;
}

}  // namespace stint
