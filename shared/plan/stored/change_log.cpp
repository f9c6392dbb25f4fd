#include "shared/plan/stored/change_log.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

std::set<std::uint64_t> change_numbers(const RunLayout& run, std::string_view extension) {
  std::set<std::uint64_t> numbers;
  for (const auto& file : files_in(run.changes(), extension)) {
    const auto stem = to_text(file.stem());
    std::uint64_t number = 0;
    std::from_chars(stem.data(), stem.data() + stem.size(), number);
    if (number > 0 && std::to_string(number) == stem) numbers.insert(number);
  }
  return numbers;
}

}  // namespace

std::uint64_t count_changes(const RunLayout& run) {
  const auto numbers = change_numbers(run, ".stint");
  return numbers.empty() ? 0 : *numbers.rbegin();
}

Change read_change(const RunLayout& run, const Plan& first, std::uint64_t number) {
  const Path file = run.change(number);
  if (!path_exists(file)) {
    fail(ExitCode::storage,
         "{} is missing. It records a change to the run.\n"
         "Restore it from a copy, or start over with: stint run JOB --fresh",
         to_text(file));
  }
  auto change = read_sealed<Change>(file);
  if (change.number != number || change.fingerprint != first.fingerprint())
    fail(ExitCode::storage, "{} belongs to another run, or has another number.", to_text(file));
  return change;
}

std::vector<Change> read_changes(const RunLayout& run, const Plan& first, std::uint64_t at_least) {
  std::vector<Change> changes;
  for (const auto count = std::max(at_least, count_changes(run)); changes.size() < count;)
    changes.push_back(read_change(run, first, changes.size() + 1));
  return changes;
}

Plan plan_after(const RunLayout& run, const Plan& first, std::uint64_t changes) {
  if (changes == 0) return first;
  Change change = read_change(run, first, changes);
  Plan plan = std::move(change.plan);
  plan.identity = first.identity;
  if (change.amendment != changes)
    plan.program =
        change.amendment == 0 ? first.program : read_change(run, first, change.amendment).plan.program;
  // Only the first plan is kept up to date when the count is raised, or a large input moves.
  plan.steps.count = first.steps.count;
  plan.steps.raised = first.steps.raised;
  plan.steps.count_in_job = first.steps.count_in_job;
  for (const auto& [name, input] : plan.inputs()) {
    if (input->outside) *input = first.inputs().at(name);
  }
  return plan;
}

GivenJob last_given_job(const RunLayout& run, const Plan& first) {
  const auto count = count_changes(run);
  const auto amendment = count == 0 ? 0 : read_change(run, first, count).amendment;
  if (amendment == 0) return {run, first};
  return {{run.change_files(amendment)}, read_change(run, first, amendment).plan, amendment};
}

void remove_changes(const RunLayout& run) {
  for (const auto number : change_numbers(run, ".stint")) remove_file(run.change(number));
  for (const auto number : change_numbers(run, "")) remove_tree(run.change_files(number));
  for (const auto& draft : files_in(run.changes(), ".new")) remove_file(draft);
  remove_folder_if_empty(run.changes());
}

}  // namespace stint
