#include "supervisor/job/results/merge_shards.hpp"

#include <map>

#include "shared/store/sealed_file.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/job_file/identity.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

Plan whole_of(Plan shard) {
  shard.identity.erase("shard");
  shard.shard.reset();
  return shard;
}

// Returns the shards by their numbers. It refuses unless they are all of one job, all finished, and each
// given once. `whole` starts as the first shard's job, and gains the merge rules of the others.
std::map<std::uint64_t, Part> gather_shards(const std::vector<std::string>& folders, Plan& whole) {
  std::map<std::uint64_t, Part> shards;
  for (const auto& folder : folders) {
    const Part shard{{to_path(folder)}, read_plan({to_path(folder)})};
    if (!shard.plan.shard) refuse("{} is a whole run, and not a shard of one.", folder);
    if (!shards.empty()) {
      const Part& first = shards.begin()->second;
      Plan job = whole_of(shard.plan);
      adopt_merge_rules(job, whole);
      auto changes = differences(whole, job);
      if (first.plan.shard->count != shard.plan.shard->count) {
        changes.push_back(fmt::format("one is of {} shards and the other of {}", first.plan.shard->count,
                                      shard.plan.shard->count));
      }
      if (!changes.empty())
        refuse("{} and {} are not of the same job:\n  {}", to_text(first.layout.root), folder,
               fmt::join(changes, "\n  "));
      adopt_merge_rules(whole, shard.plan);
    }
    const auto [place, is_new] = shards.emplace(shard.plan.shard->index, shard);
    if (!is_new)
      refuse("Shard {} is given twice: {} and {}.", place->first, to_text(place->second.layout.root), folder);
    if (!shard.layout.is_done())
      refuse("Shard {} is not finished.\nFinish it first: stint resume {}", place->first,
             command_word(shard.layout.root));
  }
  const auto count = shards.begin()->second.plan.shard->count;
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 0; index < count && missing.size() < 20; ++index) {
    if (!shards.contains(index)) missing.push_back(index);
  }
  if (!missing.empty()) {
    refuse("{} of {} missing: {}.\nGive every shard's folder.", count_text(count - shards.size(), "shard"),
           fmt::format("{} {}", count, count - shards.size() == 1 ? "is" : "are"), fmt::join(missing, ", "));
  }
  return shards;
}

// Returns whether the folder has this job's results already. It refuses a folder that has other files of
// Stint's.
bool has_results(const RunLayout& out, const Plan& whole) {
  const auto manifest = try_read_sealed<Manifest>(out.manifest());
  if (out.is_done() && manifest && manifest->fingerprint == results_fingerprint(whole)) {
    try {
      for (const auto& [name, covered] : manifest->files) check_file(out.results() / name, covered);
    } catch (const Error& error) {
      refuse("{} was merged before. {}\nName a new folder to merge into.", to_text(out.root), error.what());
    }
    return true;
  }
  if (path_exists(out.plan()) || path_exists(out.results()) ||
      (path_exists(out.pending()) && !path_exists(out.lock()))) {
    refuse("{} holds another run or other results.\nName a new folder to merge into.", to_text(out.root));
  }
  return false;
}

void merge_into(const RunLayout& out, const Plan& whole, std::span<const Part> parts) {
  const auto discard = [&] {
    for (const auto& file : files_in(out.pending(), ".npy")) remove_file(file);
  };
  discard();  // An interrupted merge may have left files.
  try {
    reserve_results(out, whole, true);
    publish_results(out, whole, parts);
  } catch (const Error&) {
    discard();
    throw;
  }
}

}  // namespace

void merge_shards(const std::vector<std::string>& folders, const RunLayout& out) {
  Plan whole = whole_of(read_plan({to_path(folders.front())}));
  const auto shards = gather_shards(folders, whole);
  std::vector<Part> parts;
  for (const auto& [index, shard] : shards) {
    const InputGuard inputs(shard.layout, shard.plan);
    for (Part& part : parts_of(shard.layout, shard.plan)) {
      part.stored = newest_header(part.layout, part.plan);
      if (!is_at_end(part, part.stored.snapshot().cursor)) {
        fail(ExitCode::storage,
             "The last checkpoint of shard {} is damaged.\n`stint verify {}` names the file.", index,
             command_word(shard.layout.root));
      }
      parts.push_back(std::move(part));
    }
  }

  if (has_results(out, whole)) return;
  const FileLock lock = lock_run(out);
  // Another merge may have finished before this one got the lock.
  if (!has_results(out, whole)) merge_into(out, whole, parts);
}

}  // namespace stint
