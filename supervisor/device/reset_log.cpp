#include "supervisor/device/reset_log.hpp"

#include <algorithm>
#include <set>

#include "shared/base/mutex.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

struct OwnResets {
  Mutex mutex;  // A file lock does not keep this process's threads apart.
  std::set<double> times STINT_GUARDED_BY(mutex);
};

OwnResets& own_resets() {
  static OwnResets resets;
  return resets;
}

Path reset_log_path() { return user_state_folder() / "resets.stint"; }

// Returns the times with the oldest first.
std::vector<double> known_resets() STINT_REQUIRES(own_resets().mutex) {
  auto all = own_resets().times;
  if (path_exists(reset_log_path())) {
    for (const double time :
         try_read_sealed<std::vector<double>>(reset_log_path()).value_or(std::vector<double>()))
      all.insert(time);
  }
  return {all.begin(), all.end()};
}

}  // namespace

bool log_reset(double time) {
  constexpr std::size_t most_kept = 1000;
  const Lock guard(own_resets().mutex);
  own_resets().times.insert(time);
  try {
    make_folder(user_state_folder());
    const FileLock lock = lock_file(user_state_folder() / "resets.lock", 2s);
    auto times = known_resets();
    if (times.size() > most_kept) times.erase(times.begin(), times.end() - most_kept);
    write_sealed(reset_log_path(), times, Durability::unflushed);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

Seconds wait_for_reset_limit(const ResetLimit& limit, double now) {
  if (limit.count == 0) return {};
  const Lock guard(own_resets().mutex);
  auto times = known_resets();
  // Times in the future are from before the clock was set back.
  std::erase_if(times, [&](double time) { return time > now + 1; });
  if (times.size() < limit.count) return {};
  return std::max<Seconds>(0s, Seconds(times[times.size() - limit.count] - now) + limit.window);
}

}  // namespace stint
