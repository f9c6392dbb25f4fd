#include "supervisor/arrays/verify.hpp"

#include <algorithm>
#include <set>

#include "shared/format/settings.hpp"
#include "shared/format/status.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/job/input/dataset.hpp"
#include "supervisor/job/input/stream_store.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

class Verifier {
 public:
  std::vector<Fault> faults;

  void slot(const Path& file) {
    attempt(file, [&] {
      if (const auto checkpoint = read_slot_header(file)) check_payloads({file, *checkpoint});
    });
  }

  void folder(const RunLayout& run) {
    lock_ = run.lock();
    const bool merged = run.is_merged();
    if (run.is_done() || merged) attempt(run.manifest(), [&] { results(run); });
    if (merged) return;
    if (path_exists(run.settings())) attempt(run.settings(), [&] { read_sealed<Settings>(run.settings()); });
    if (path_exists(run.status())) attempt(run.status(), [&] { read_sealed<Status>(run.status()); });
    if (run.is_program()) return program(run);
    std::optional<Plan> plan;
    attempt(run.plan(), [&] { plan = read_plan(run); });
    if (!plan) return;

    copies(run, run, *plan);
    for (std::uint64_t number = changes_made(run, *plan); number > 0; --number) {
      std::optional<Plan> changed;
      attempt(run.change(number), [&] { changed = read_change(run, *plan, number).plan; });
      if (changed) copies(run, {run.change_files(number)}, *changed);
    }
    std::vector<Part> parts;
    attempt(run.ledger(), [&] { parts = parts_of(run, *plan); });
    for (const auto& one : parts) part(one);
  }

 private:
  // A running supervisor may be rewriting the file, so a failed check is tried again. Real damage fails every
  // time.
  void attempt(const Path& file, const std::function<void()>& check, bool is_input = false) {
    for (int tries = 0;; ++tries) {
      const bool running =
          is_locked(lock_.empty() ? RunLayout{file.parent_path().parent_path()}.lock() : lock_);
      try {
        return check();
      } catch (const Error& error) {
        if (error.code() != ExitCode::storage && !is_input) throw;
        const std::string_view text = error.what();
        if (!running || tries == 20)
          return faults.push_back({file, std::string(text.substr(0, text.find('\n')))});
        nap(5ms);
      }
    }
  }

  // A checkpoint that goes with its context while it is being read is no fault.
  void program(const RunLayout& run) {
    attempt(run.program(), [&] { read_sealed<ProgramRun>(run.program()); });
    for (const auto& context : context_folders(run)) {
      for (const auto& file : slot_files(context_checkpoints(context.second))) slot(file);
    }
    std::erase_if(faults, [](const Fault& fault) { return !path_exists(fault.file); });
    for (const auto& context : context_folders(run))
      attempt(journal::history_file(context.second), [&] { history(run, context.first, context.second); });
  }

  // A kill may tear what lies past the newest checkpoint, and no resume reads that.
  static void history(const RunLayout& run, std::uint32_t context, const Path& folder) {
    if (path_exists(no_history_mark(run)) || !has_had_commands(folder)) return;
    const auto program = try_read_sealed<ProgramRun>(run.program());
    if (!program) return;
    std::vector<Fault> known;
    const auto slots =
        survey_slots(context_checkpoints(folder), context_fingerprint(*program, context), known);
    const Path file = journal::history_file(folder);
    const auto extent = journal::measure_history(file, context);
    if (!slots.empty()) return require_history_for(slots.front(), file, extent);
    if (extent.has_end || is_folder(context_checkpoints(folder))) return;
    if (!extent.problem.empty()) throw Error(ExitCode::storage, extent.problem);
    if (extent.done > 0) fail(ExitCode::storage, "{} is damaged: it is cut short.", to_text(file));
  }

  // Checks a plan's inputs, and its copies of the job in `files`. Plans share inputs, and each is read once.
  void copies(const RunLayout& run, const RunLayout& files, const Plan& plan) {
    for (const auto& copy : plan.copies) job_copy(files.job() / to_path(copy.first), copy.second);
    for (const auto& input : plan.inputs()) {
      const bool may_have_moved = input.second.outside && files.root != run.root;
      if (may_have_moved || !inputs_.insert(input.second.path).second) continue;
      attempt(
          input_path(run, input.second), [&] { check_input_contents(run, input.first, input.second); }, true);
    }
  }

  void job_copy(const Path& file, std::uint64_t sum) {
    attempt(file, [&] {
      const auto size = File(file, File::Mode::read).size();
      check_file(file, {size, size, sum});
    });
  }

  void results(const RunLayout& run) {
    for (const auto& entry : read_sealed<Manifest>(run.manifest()).files) {
      const Path file = run.results() / entry.first;
      attempt(file, [&] { check_file(file, entry.second); });
    }
  }

  void part(const Part& one) {
    for (const auto& file : slot_files(one.layout.checkpoints())) slot(file);
    const auto newest = [&] { return newest_header(one.layout, one.plan).checkpoint; };
    const auto known = faults.size();
    attempt(one.layout.checkpoints(), newest);
    if (faults.size() > known) return;
    for (const auto& buffer : one.plan.buffers) {
      const auto file = [&] { return row_file_of(one.layout, one.plan, buffer); };
      if (buffer.has_row_file())
        attempt(file().data, [&] { file().read({}, newest().snapshot.row_count(buffer.name), [](auto) {}); });
      if (!buffer.streamed()) continue;
      if (const Path header = one.layout.stream_header(); path_exists(header))
        attempt(header, [&] { read_sealed<TableLayout>(header); });
      for (const auto& segment : stream_segments(one.layout, buffer, 0))
        attempt(segment.data, [&] { whole_segment(segment); });
      attempt(one.layout.stream(), [&] { scan_stream(one.layout, buffer, newest()); });
    }
  }

  static void whole_segment(const RowFile& segment) {
    // A segment with a missing file is being made or deleted.
    if (!path_exists(segment.data) || !path_exists(segment.checksums)) return;
    const auto pieces = File(segment.checksums, File::Mode::read).size() / sizeof(Piece);
    if (segment.salvage([](auto) {}).pieces < pieces) {
      fail(ExitCode::storage, "{} or {} is damaged: they disagree.", to_text(segment.data),
           to_text(segment.checksums));
    }
  }

  Path lock_;
  std::set<std::string> inputs_;
};

}  // namespace

std::vector<Fault> verify_checksums(const std::string& target) {
  const Path path = to_path(target);
  if (!path_exists(path)) refuse("{} is not there.", target);
  if (is_npy(path)) refuse("{} has no checksum of its own.\nName its run's folder.", target);
  Verifier verifier;
  is_folder(path) ? verifier.folder({path}) : verifier.slot(path);
  return verifier.faults;
}

}  // namespace stint
