#include "supervisor/job/folder/input_guard.hpp"

#include <atomic>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/base/pipeline.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/platform/files.hpp"

namespace stint {
namespace {

bool holds_input(const Path& path, const Input& input) {
  if (!path_exists(path)) return false;
  const File file(path, File::Mode::read);
  std::atomic<bool> is_whole = true;
  Checksum sum;
  run_pipeline(
      divide_up(input.bytes, mib),
      [&](std::uint64_t piece, std::vector<std::byte>& copy) {
        copy.resize(std::min(mib, input.bytes - piece * mib));
        if (!file.read(input.offset + piece * mib, copy)) is_whole = false;
      },
      [&](std::uint64_t /*piece*/, const std::vector<std::byte>& copy) { sum.add(copy); });
  return is_whole && sum.value() == input.checksum;
}

}  // namespace

void check_input_contents(const RunLayout& run, const std::string& name, const Input& input) {
  const Path path = input_path(run, input);
  if (holds_input(path, input)) return;
  const auto remedy = fmt::format("Say where the same data is now: stint resume DIR --input {}=FILE", name);
  if (!input.outside)
    fail(ExitCode::storage, "{} is {}.\n{}", to_text(normal_path(path)),
         path_exists(path) ? "damaged: it fails its checksum" : "missing", remedy);
  refuse("{} has {} since the run began; the last checkpoint is from before that.\n{}", to_text(path),
         path_exists(path) ? "changed" : "gone", remedy);
}

InputGuard::InputGuard(RunLayout run, const Plan& plan) : run_(std::move(run)) { follow(plan); }

void InputGuard::follow(const Plan& plan) {
  const auto known = std::exchange(inputs_, plan.inputs());
  for (auto& [name, input] : inputs_) {
    if (const auto old = known.find(name); old != known.end() && old->second.path == input.path) {
      input = old->second;
      continue;
    }
    if (input.outside && is_file(input_path(run_, input))) {
      held_.emplace_back(input_path(run_, input), File::Mode::hold);
      // Nothing held the file until now, so its contents must be read again.
      if (!stamps_show_mapped_writes()) input.stamp.clear();
    }
    check(name, input);
  }
}

bool InputGuard::check() {
  bool touched = false;
  for (auto& [name, input] : inputs_) touched |= check(name, input);
  return touched;
}

// The run's own copies have no stamp in the plan, so the first check reads them.
bool InputGuard::check(const std::string& name, Input& input) const {
  const Path path = input_path(run_, input);
  const auto stamp = path_exists(path) ? file_stamp(path) : "missing";
  if (stamp == input.stamp) return false;
  check_input_contents(run_, name, input);
  input.stamp = stamp;
  return true;
}

}  // namespace stint
