#include "tests/driver/faults.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "shared/base/mutex.hpp"
#include "tests/driver/devices.hpp"
#include "tests/driver/journal.hpp"

namespace stint::driver {
namespace {

// A bit flipped in a shorter read would be in a flag or a liveness value, not in a job's data.
constexpr std::size_t least_flipped_bytes = 256;

// The next seeded fault of this process.
struct Ambush {
  std::uint64_t draw = 0;
  Place place = Place::launch;
  std::uint64_t patience = 0;  // in user launches or milliseconds
  std::uint64_t launches = 0;
  std::optional<std::chrono::steady_clock::time_point> first_launch;

  bool due() const {
    if (!settings().after_ms) return launches >= patience;
    return first_launch &&
           std::chrono::steady_clock::now() - *first_launch >= std::chrono::milliseconds(patience);
  }
};

struct Fate {
  Mutex mutex;
  std::optional<Ambush> ambush STINT_GUARDED_BY(mutex);
  Kind next_kind STINT_GUARDED_BY(mutex) = Kind::error;
  bool budget_spent STINT_GUARDED_BY(mutex) = false;
  std::atomic<bool> dead = false;
  std::atomic<Kind> death = Kind::error;
  std::atomic<cl_int> error = CL_OUT_OF_RESOURCES;
};

[[noreturn]] void hang() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

// Kinds come in turn, so that a test with as many faults as kinds meets them all.
Kind kind_after(std::uint64_t faults) {
  return settings().kinds[(settings().seed + faults) % settings().kinds.size()];
}

void lay_ambush(Fate& fate) STINT_REQUIRES(fate.mutex) {
  Journal journal;
  const auto faults = journal.count("fault");
  fate.budget_spent = faults >= settings().faults;
  if (fate.budget_spent) return;

  std::seed_seq seeds{settings().seed, journal.count("draw")};
  std::mt19937_64 random(seeds);
  const Interval wait = settings().after_ms.value_or(settings().after_launches);
  Ambush ambush{.draw = random(),
                .place = settings().places[random() % settings().places.size()],
                .patience = wait.least + random() % (wait.most - wait.least + 1)};
  fate.next_kind = kind_after(faults);
  if (fate.next_kind == Kind::drop) ambush.place = Place::launch;
  if (fate.next_kind == Kind::flip) ambush.place = Place::download;
  journal.add("draw", fmt::format(R"("patience": {})", ambush.patience));
  fate.ambush = ambush;
}

std::string fault_fields(Kind kind, Place place) {
  return fmt::format(R"("kind": "{}", "place": "{}")", name_of(kind), name_of(place));
}

}  // namespace

std::optional<Fault> strike(Place place, cl_command_queue queue, std::size_t bytes) {
  if (death() || !is_faulty(queue)) return std::nullopt;
  if (is_unplugged()) {
    Journal().add("unplugged", fault_fields(Kind::error, place));
    return Fault{Kind::error, 0};
  }

  auto& fate = the<Fate>();
  const Lock lock(fate.mutex);
  if (!fate.ambush && !fate.budget_spent) lay_ambush(fate);
  if (!fate.ambush) return std::nullopt;

  Ambush& ambush = *fate.ambush;
  const Fault fault{fate.next_kind, ambush.draw};
  if (place != ambush.place || !ambush.due() || (fault.kind == Kind::flip && bytes < least_flipped_bytes)) {
    if (place == Place::launch && ambush.launches++ == 0)
      ambush.first_launch = std::chrono::steady_clock::now();
    return std::nullopt;
  }

  fate.ambush.reset();
  Journal journal;
  // A process beside this one may have taken the last fault since the draw.
  const bool allowed = journal.count("fault") < settings().faults;
  fate.budget_spent = !allowed || fault.is_reset();
  if (!allowed) return std::nullopt;
  journal.add("fault", fault_fields(fault.kind, place));
  return fault;
}

void reset(Fault fault) {
  constexpr std::array codes{CL_OUT_OF_RESOURCES, CL_INVALID_COMMAND_QUEUE, -9999};
  auto& fate = the<Fate>();
  if (fate.dead) return;
  Journal().add("reset", fmt::format(R"("kind": "{}")", name_of(fault.kind)));
  if (fault.kind == Kind::abort) {
    // Neither a core file nor Wine's debugger.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(SIGABRT, SIG_DFL);
    std::abort();
  }
  fate.error = codes.at(fault.draw % codes.size());
  fate.death = fault.kind;
  fate.dead = true;
}

void reset_for_overrun(Milliseconds running) {
  if (the<Fate>().dead) return;
  Fault fault{};
  {
    Journal journal;
    fault.draw = journal.count("overrun");
    fault.kind = kind_after(fault.draw);
    if (!fault.is_reset()) fault.kind = Kind::error;
    journal.add("overrun", fmt::format(R"("running_ms": {:.1f})", running.count()));
  }
  reset(fault);
}

std::optional<Kind> death() {
  if (!the<Fate>().dead) return std::nullopt;
  const Kind kind = the<Fate>().death;
  if (kind == Kind::hang) hang();
  return kind;
}

cl_int verdict_on_call() { return death() == Kind::error ? the<Fate>().error.load() : CL_SUCCESS; }

cl_int verdict_on_wait() {
  const auto kind = death();
  if (kind == Kind::stall) hang();
  return kind == Kind::status ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : verdict_on_call();
}

void hang_if_asked(Phase phase) {
  if (std::ranges::count(settings().hang_in, phase) == 0) return;
  {
    Journal journal;
    if (journal.count("hang") >= settings().hangs) return;
    journal.add("hang", fmt::format(R"("phase": "{}")", name_of(phase)));
  }
  hang();
}

}  // namespace stint::driver
