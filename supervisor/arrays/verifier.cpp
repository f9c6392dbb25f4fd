#include "supervisor/arrays/verifier.hpp"

#include "shared/base/error.hpp"
#include "shared/format/settings.hpp"
#include "shared/format/status.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/slot.hpp"

namespace stint {

// A running supervisor may be rewriting the file, so a failed check is tried again. Real damage fails every
// time.
void Verifier::attempt(const Path& file, const std::function<void()>& check, bool is_input) {
  for (int tries = 0;; ++tries) {
    const bool running = is_locked(lock);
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

void Verifier::slot(const Path& file) {
  attempt(file, [&] {
    if (const auto checkpoint = read_slot_header(file)) check_payloads({file, *checkpoint});
  });
}

void Verifier::settings_and_status(const RunLayout& run) {
  if (path_exists(run.settings())) sealed<Settings>(run.settings());
  if (path_exists(run.status())) sealed<Status>(run.status());
}

}  // namespace stint
