#include "supervisor/job/steering/change_follower.hpp"

#include <algorithm>
#include <iterator>

#include "shared/plan/schedule.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"

namespace stint {

std::vector<Change> ChangeFollower::start_from(const Checkpoint& checkpoint, bool is_over) {
  const Cursor& here = checkpoint.snapshot.cursor;
  applied_ = checkpoint.changes;
  next_place_.reset();
  is_over_ = is_over;

  // A change that came after the results must not alter the work that led to them, if that is done again.
  const auto lost = lost_checkpoint(run_, checkpoint);
  const Cursor& furthest = lost ? lost->snapshot.cursor : here;
  const auto count = is_over ? 0 : std::max(count_changes(run_), lost ? lost->changes : 0);
  std::vector<Change> begun;
  for (; applied_ < count; ++applied_) {
    Change change = read_change(run_, first_, applied_ + 1);
    const Cursor place = change.place.value_or(next_place_for_change(first_, job_cursor(furthest)));
    if (place.before(here)) {
      fail(ExitCode::storage,
           "{} went past the place of change {} without it, as an older Stint would.\n"
           "Restore the folder from a copy, or start over with: stint run JOB --fresh",
           to_text(run_.root), change.number);
    }
    if (here.before(place)) {
      next_place_ = place;
      break;
    }
    if (change.number <= returned_) continue;
    // A supervisor that was killed may have written the place without flushing it.
    if (std::exchange(change.place, place)) {
      flush_folder(run_.changes());
    } else {
      write_sealed(run_.change(change.number), change);
    }
    returned_ = change.number;
    begun.push_back(std::move(change));
  }
  // The lost checkpoint is taken again at once, since a request to finish waits for it.
  if (here.before(furthest) && !is_over && !next_place_) next_place_ = furthest;
  return begun;
}

std::vector<std::string> ChangeFollower::replaced_since(const Checkpoint& checkpoint) const {
  std::vector<std::string> names;
  for (auto number = checkpoint.changes + 1; number <= applied_; ++number)
    std::ranges::copy(read_change(run_, first_, number).replaced, std::back_inserter(names));
  return names;
}

bool ChangeFollower::has_new_change() const {
  return !is_over_ && !next_place_ && path_exists(run_.change(applied_ + 1));
}

}  // namespace stint
