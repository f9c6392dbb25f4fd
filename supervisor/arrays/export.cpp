#include "supervisor/arrays/export.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "shared/platform/process.hpp"
#include "shared/store/npy.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/arrays/picture.hpp"
#include "supervisor/arrays/statistics.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/input/dataset.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

// Writes a line for each row, with values that read back exactly.
void write_csv(const Contents& contents, const ByteSink& sink) {
  const auto cols = element_count(std::span(contents.shape).subspan(1));
  std::string text;
  std::uint64_t position = 0;
  each_element(contents, [&](const std::byte* element) {
    text += element_text(contents.type, element);
    text += ++position % cols == 0 ? '\n' : ',';
    if (text.size() >= mib) sink(bytes_of(std::exchange(text, {})));
  });
  sink(bytes_of(text));
}

// The file appears whole, so a viewer that follows it never reads half. While a viewer holds the old one,
// this returns false if `may_skip`, and waits otherwise.
bool write_file(const Contents& contents, const Path& path, bool may_skip) {
  const Path draft = Path(path) += fmt::format(".{}.new", own_process_id());
  try {
    {
      File file(draft, File::Mode::update);
      std::uint64_t size = 0;
      const ByteSink append = [&](std::span<const std::byte> piece) {
        file.write(std::exchange(size, size + piece.size()), piece);
      };
      if (is_npy(path)) append(bytes_of(npy_header(contents.type, contents.shape, contents.item)));
      has_extension(path, {".csv"})   ? write_csv(contents, append)
      : has_extension(path, {".png"}) ? write_png(contents, append)
                                      : contents.read(append);
      file.truncate(size);
    }
    const auto replace = [&] { return try_rename_path(draft, path); };
    if (replace()) return true;
    if (may_skip) {
      remove_file(draft);
      return false;
    }
    catch_stop_signals();  // Ctrl-C must not leave the draft behind.
    if (retry_while_held(path, replace)) return true;
    fail(ExitCode::stopped, "Stopped while another program held {}.", to_text(path));
  } catch (const std::exception&) {
    remove_file(draft);
    throw;
  }
}

// Returns the run's folder that a checkpoint or result lies in, or `source` if there is none.
RunLayout run_around(const Path& source) {
  Path folder = real_path(source);
  // The deepest checkpoints are shards/N/checkpoints/FILE and contexts/N/checkpoints/FILE.
  for (int up = 0; up <= 4; ++up, folder = folder_above(folder)) {
    RunLayout run{folder};
    if (path_exists(run.plan()) || run.is_merged() || run.is_program()) return run;
  }
  return {source};
}

void require_harmless(const Path& source, const Path& out) {
  const auto is_out = [&](const Path& file) { return is_same_file(file, out); };
  const RunLayout run = run_around(source);
  const auto plan = try_read_sealed<Plan>(run.plan());
  // A new file beside the results does no harm.
  bool harms = is_out(source) || ((plan || run.is_merged() || run.is_program()) && path_exists(out) &&
                                  is_run_file(run, out) && !is_out(run.results() / out.filename()));
  const Manifest manifest = try_read_sealed<Manifest>(run.manifest()).value_or(Manifest());
  for (const auto& result : manifest.files) harms |= is_out(run.results() / result.first);
  if (plan) {
    for (const auto& input : plan->inputs()) harms |= is_out(input_path(run, input.second));
    for (const auto& buffer : plan->buffers)
      harms |= buffer.save && is_out(run.results() / (buffer.name + ".npy"));
    harms |= std::ranges::any_of(original_files(run, *plan), is_out);
    if (const GivenJob given = last_given_job(run, *plan); given.amendment > 0)
      harms |= std::ranges::any_of(original_files(run, given.plan), is_out);
  }
  if (harms)
    refuse("{} is one of the run's own files, sources or inputs.\nExport to another name.", to_text(out));
  const Path folder = folder_above(out);
  if (!is_folder(folder)) refuse("Cannot write {}: there is no folder {}.", to_text(out), to_text(folder));
  if (is_folder(out)) refuse("{} is a folder.\nName a file in it.", to_text(out));
}

View checkpoint_view(const ExportRequest& request) {
  View view = open_view(to_path(request.source), request.buffer);
  if (!view.is_before_first_checkpoint()) return view;
  if (view.is_of_program)
    refuse(
        "{} has no checkpoint.\nA program has them only once it has used a device for a second, and until "
        "it releases its context.",
        request.source);
  refuse("{} has no checkpoint yet.\nTry again once it has run for a second.", request.source);
}

bool export_view(const View& view, const std::string& out, const ExportListener& listener, bool may_skip) {
  for (const auto& warning : view.warnings) listener.warn(warning);
  if (out == "-") {
    write_csv(view.buffers.front(), listener.csv);
    return true;
  }
  if (!write_file(view.buffers.front(), to_path(out), may_skip)) return false;
  listener.wrote_file(view);
  return true;
}

}  // namespace

void export_buffer(const ExportRequest& request, const ExportListener& listener) {
  const Path source = to_path(request.source);
  if (request.out != "-") require_harmless(source, to_path(request.out));
  std::optional<double> exported;  // This is the time of the checkpoint that was last exported.
  bool skipped = false;
  for (bool running = true; running;) {
    const auto status = request.follow ? std::optional(read_status({source})) : std::nullopt;
    running = status && status->has_supervisor();
    if (status && status->checkpoint_time == exported && (running || (exported && !skipped))) {
      if (running) nap(20ms);
      continue;
    }
    View view;
    try {
      view = checkpoint_view(request);
    } catch (const Error& error) {
      // A program's buffers go when it releases them, and then the last export stands.
      if (exported && status->is_of_program && error.code() == ExitCode::bad_input) return;
      throw;
    }
    const bool written = export_view(view, request.out, listener, running);
    if (!written && !skipped)
      listener.warn(
          fmt::format("Another program holds {}, so checkpoints are skipped until it lets go.", request.out));
    skipped = !written;
    if (view.checkpoint) exported = view.checkpoint->time;
    // The newest checkpoint of a program may be that of another context.
    if (status && status->is_of_program && status->checkpoint_time) exported = status->checkpoint_time;
  }
}

}  // namespace stint
