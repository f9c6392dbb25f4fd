#include "supervisor/job/run/checker.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "shared/base/vocabulary.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/platform/console.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/job/binding/footprint.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/job/run/run_folder.hpp"

namespace stint {
namespace {

// OpenCL C has no atomic sum of floats, so kernels make one from an exchange, an extension or assembly.
bool may_use_float_atomics(const ProgramSource& program) {
  const Vocabulary words(program);
  constexpr std::array prefixes{
      "atomic_cmpxchg",  "atom_cmpxchg", "atomic_xchg",   "atom_xchg",  "atomic_compare_exchange",
      "atomic_exchange", "atomic_float", "atomic_double", "atomic_half"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return words.may_form_word_starting(prefix); }) ||
         (words.has("atom") && (words.has("f32") || words.has("f64")));
}

// A difference of at most this share of a buffer's largest value may come from rounding alone.
constexpr double rounding_share = 1e-2;

// Runs a job's first second with the smallest slices, batches and tiles, as a reference. Each trial then
// repeats that work with one thing changed, and compares the results.
class Checker {
 public:
  Checker(DeviceSupervisor& supervisor, OpenRun& run, const Footprint& footprint, double tolerance)
      : supervisor_(supervisor),
        run_(run),
        tolerance_(tolerance),
        real_{supervisor.next_attempt(run).tuning, {footprint}},
        usual_(real_) {
    usual_.engine.slice = 10ms;
    small_ = usual_;
    small_.engine.slice = 2ms;
    small_.engine.least_cuts = 7;
    small_.job.most_batch = 1;
    const auto& tiles = run.plan().tiles;
    if (tiles && !tiles->size)
      small_.job.most_tile_rows =
          std::bit_floor(std::clamp<std::uint64_t>(tiles->rows.value_or(512) / 2, 1, 256));
  }

  std::vector<Trial> trials;

  // This lets WorkerFailure and Interrupted through.
  void run_trials() {
    run_reference();
    const Stored& start = run_.newest();
    if (middle_) {
      supervisor_.dismiss();
      trial(
          *middle_, small_,
          {"restart", "going on from a checkpoint in a new worker",
           "The kernels keep state outside their buffers, or read local or private memory that they did not "
           "write."});
    }
    // If two identical runs differ, that explains every other difference.
    const bool repeats = trial(
        start, small_,
        {"repeat", "the same run again",
         "Work-items race: several write one place without atomics, or read what another writes, or add "
         "floats in no fixed order. The job would also vary without Stint."});
    std::ranges::reverse(trials);
    if (!repeats) return trials.resize(1);

    Way backwards = small_;
    backwards.job.backwards = true;
    trial(
        start, backwards,
        {"order", "work-groups in another order",
         "There is a race between work-groups: one reads what another writes in the same launch. Write to a "
         "second buffer and swap, or split the stage."});
    Way uncut = usual_;
    uncut.job.most_batch = small_.job.most_batch;
    uncut.job.most_tile_rows = small_.job.most_tile_rows;
    trial(start, uncut,
          {"slicing", "larger slices",
           "Work-groups race, or the kernel depends on a work-group size that the stage does not give in "
           "`local`."});
    if (run_.plan().steps.batched) {
      Way batched = uncut;
      batched.job.most_batch.reset();
      trial(start, batched,
            {"batching", "other values of step.batch",
             "The kernel depends on its batch size. Keep all of its state in buffers, and count steps from "
             "step.index."});
    }
    if (small_.job.most_tile_rows) {
      Way tiled = small_;
      tiled.job.most_tile_rows.reset();
      trial(
          start, tiled,
          {"tiling", "larger tiles",
           "The rows are not independent, or the kernel uses a row's number within its tile. Add tile.first "
           "to it, or set `size` in [tiles]."});
    }
  }

  // Says how much of the job was tried, such as "the first 12 steps".
  [[nodiscard]] std::string coverage() const {
    if (finished_) return "the whole job";
    const Position at = position_of(run_.plan(), run_.schedule(), end_.snapshot().cursor);
    if (at.rows_done.value_or(at.steps_done) == 0) return "the start of the first step";
    return "the first " +
           (at.rows_done ? count_text(*at.rows_done, "row") : count_text(at.steps_done, "step"));
  }

  // Runs the job as `stint run` would, for up to a second, and returns how long all of it would take.
  std::optional<Seconds> estimate() {
    const auto progress_at = [&](const report::Saved& saved) {
      return *run_.schedule().progress(job_cursor(saved.snapshot.cursor));
    };
    if (!run_.schedule().progress(start_cursor(run_.plan()))) return std::nullopt;
    const auto began = Clock::now();
    start_attempt(run_.newest(), real_);
    // Until the first checkpoint, the buffers are uploaded and the slices are still small.
    auto first = supervisor_.next_checkpoint(run_, {to_text(slot(2)), 300ms});
    // A first step with a set-up stage says nothing about the others.
    constexpr Seconds longest_set_up = 10s;
    const Plan& plan = run_.plan();
    const bool steps_differ = !plan.tiles && plan.steps.count.value_or(0) > 1 &&
                              std::ranges::any_of(plan.stages, [](const Stage& stage) {
                                return stage.when.uses(Expression::Op::step_index);
                              });
    while (steps_differ && !first.last && job_cursor(first.snapshot.cursor).step == start_cursor(plan).step) {
      if (since(began) > longest_set_up) return std::nullopt;
      first = supervisor_.next_checkpoint(run_, {to_text(slot(2)), 300ms});
    }
    const Seconds start_up = since(began);
    if (first.last) return start_up;
    const auto second = supervisor_.next_checkpoint(run_, {to_text(slot(2)), 700ms, true});
    const Seconds took = since(began) - start_up;
    if (second.finished) return start_up + took;
    const double done = progress_at(second) - progress_at(first);
    if (done <= 0) return std::nullopt;
    // A real run spaces its checkpoints so that they cost next to nothing.
    return start_up + std::max(took - second.cost, took / 10) * (1 - progress_at(first)) / done;
  }

 private:
  // This is one way to run the job.
  struct Way {
    Tuning engine;
    JobTuning job;
  };

  void start_attempt(const Stored& from, const Way& way, std::optional<Cursor> until = {}) {
    supervisor_.start_attempt(
        run_, {run_.job_order(way.job), way.engine, from.checkpoint.sequence == 0 ? "" : to_text(from.slot),
               from.snapshot(), until});
  }

  [[nodiscard]] Path slot(int number) const {
    return run_.layout().root / fmt::format("trial-{}.ckpt", number);
  }

  void run_reference() {
    start_attempt(run_.newest(), small_);
    Seconds due = 250us;
    for (int number = 0;; number = 1 - number, due *= 2) {
      const auto saved = supervisor_.next_checkpoint(run_, {to_text(slot(number)), due, due > 500ms});
      end_ = {slot(number), {.sequence = 1, .snapshot = saved.snapshot}};
      finished_ = saved.finished;
      if (saved.last) break;
      middle_ = end_;
    }
    if (end_.snapshot().cursor == run_.newest().snapshot().cursor)
      refuse("There was nothing to check: the job ended before any work.");
    reference_ = state_of(end_);
  }

  // The contents are copied, because the next trial overwrites the row files.
  [[nodiscard]] std::vector<Contents> state_of(const Stored& stored) const {
    std::vector<Contents> state;
    for (const auto& payload : stored.snapshot().layout.payloads)
      state.push_back(payload_contents(stored, payload));
    for (const auto& count : job_state(stored.snapshot()).row_files) {
      const RowFile file = row_file_of(run_.layout(), run_.plan(), *run_.plan().find_buffer(count.name));
      Contents rows{count.name, file.type, with_rows(count.rows, file.row),
                    [&](const ByteSink& sink) { file.read({}, count, sink); }};
      rows.read = [copy = rows.copy()](const ByteSink& sink) { sink(copy->bytes()); };
      state.insert(state.begin(), rows);
    }
    return state;
  }

  bool trial(const Stored& from, const Way& way, Trial result) {
    start_attempt(from, way, end_.snapshot().cursor);
    const auto saved = supervisor_.next_checkpoint(run_, {to_text(slot(2))});
    const auto state = state_of({slot(2), {.sequence = 1, .snapshot = saved.snapshot}});
    auto needed = end_.snapshot().layout.payload_files();
    if (middle_) std::ranges::copy(middle_->snapshot().layout.payload_files(), std::back_inserter(needed));
    remove_payload_files_but(run_.layout().root, needed);
    for (std::size_t i = 0; i < std::min(state.size(), reference_.size()) && result.ok; ++i) {
      // A buffer that is not saved is compared only while it may still affect a result.
      if ((finished_ || result.name == "tiling") && !run_.plan().find_buffer(state[i].name)->save) continue;
      const bool of_floats = traits(state[i].type).kind == 'f';
      const Difference difference = difference_between(
          state[i], reference_[i], of_floats && tolerance_ > 0 ? std::optional(tolerance_) : std::nullopt);
      result.ok = !difference.any();
      if (result.ok) continue;
      result.difference = difference;
      if (!of_floats || difference.mismatch || !may_use_float_atomics(run_.plan().program)) continue;
      const Statistics values = statistics_of(reference_[i]);
      if (difference.largest > rounding_share * std::max(-values.low, values.high)) continue;
      result.cause = fmt::format(
          "Float atomics add in no fixed order, which moves the last bits. The job would also vary without "
          "Stint. "
          "To accept that, check again with --tolerance {:g}.",
          std::pow(10.0, std::ceil(std::log10(10 * difference.largest))));
    }
    trials.push_back(result);
    return result.ok;
  }

  DeviceSupervisor& supervisor_;
  OpenRun& run_;
  double tolerance_;
  Way real_;
  Way usual_;
  Way small_;
  std::optional<Stored> middle_;
  Stored end_;
  bool finished_ = false;
  std::vector<Contents> reference_;
};

bool is_too_slow(const WorkerFailure& failure) {
  return failure.kind == WorkerFailure::Kind::overrun ||
         (failure.kind == WorkerFailure::Kind::hang && failure.phase.under_watchdog);
}

std::string likely_cause(const WorkerFailure& failure, const Plan& plan, const Watchdog& watchdog) {
  const auto& place = failure.phase.in_flight;
  if (!place) return "The device or its driver has failed.";
  const auto& kernel = plan.stages.at(job_cursor(place->first).stage - 1).kernel;
  if (!is_too_slow(failure))
    return fmt::format("Kernel '{}' crashes or does not end, or the device has failed.", kernel);
  return fmt::format(
      "A work-item of kernel '{}' ({}) takes too long for the watchdog's limit of {}. Look for an endless "
      "loop, or "
      "have the kernel do its work in steps, with step.batch.",
      kernel,
      place->minimal ? place->where
                     : fmt::format("in items {} to {}", place->first.item, place->first_end - 1),
      to_text(watchdog));
}

}  // namespace

CheckReport check_job(const JobRequest& request, double tolerance) {
  const ScratchFolder folder;
  RunSession session(request.settings, {});
  Draft draft(request.load());
  Plan plan = session.bind(draft);
  if (plan.stream() != nullptr && standard_input_kind() == InputKind::terminal) {
    refuse("{} takes a stream, so checking it needs some rows.\nTry: PRODUCER | stint check JOB", plan.name);
  }
  catch_stop_signals();
  const RunLayout layout{folder.path()};
  create_run(layout, draft, plan, false);
  OpenRun run({layout, plan}, request.settings, session.monitor);
  run.open_stream(false);

  Checker checker(
      session.lead(), run,
      fit_to_device(plan, run.schedule(), session.lead().device(), request.settings.device_memory),
      tolerance);
  bool failed = false;
  std::optional<Seconds> estimate;
  try {
    checker.run_trials();
    estimate = checker.estimate();
  } catch (const WorkerFailure& failure) {
    failed = true;
    checker.trials.push_back({"run", fmt::format("{} while {}", failure.what(), failure.phase.doing),
                              likely_cause(failure, plan, session.lead().watchdog()), std::nullopt, false});
  } catch (const Interrupted&) {
    session.lead().dismiss();
    throw run.stream() && run.stream()->fault() ? *run.stream()->fault()
                                                : Error(ExitCode::stopped, "The check was interrupted.");
  }
  session.lead().dismiss();

  return {plan.name, checker.trials, failed ? "" : checker.coverage(),
          failed,    estimate,       plan.steps.flag.has_value()};
}

}  // namespace stint
