#pragma once

#include <deque>
#include <map>
#include <set>

#include "supervisor/exec/first_worker.hpp"
#include "supervisor/exec/folder/shown_drivers.hpp"

namespace stint {

// Gives each of a program's processes the drivers that its own loader would have loaded. Processes that
// search alike share a set. Only the thread that made it may use it.
class DriverSets {
 public:
  // Most programs search as the supervisor does, so a worker for that set starts at once.
  explicit DriverSets(const ContextSetting& setting);

  // Call this many times a second. It answers the processes that ask for their platforms.
  void attend();
  // Returns the first worker of the set that a request names, with its catalogue published.
  FirstWorker& of(const journal::ContextRequest& request);
  // Ends the workers that no context has taken.
  void end_unused_workers();
  // Kills the workers that contexts left at least this long ago, and does not wait for them.
  void kill_ready_workers(Seconds age);

 private:
  struct Set {
    Set(DriverSearch its_search, const ContextSetting& setting, std::uint32_t number)
        : search(std::move(its_search)), first_worker(setting, number) {}

    DriverSearch search;
    FirstWorker first_worker;
    std::uint32_t last_visitor = 0;
  };
  struct Visitor {
    journal::Visit visit;
    std::uint32_t set = 0;
  };

  std::uint32_t set_for(const journal::Visit& visit);
  void add_set(const DriverSearch& search, const StartWorker& start_worker);
  void tell_of_other_drivers(const journal::Visit& visit, const Set& set);
  // Returns Welcome::driver_marks.
  std::vector<std::string> note_shown(const Set& set);

  ContextSetting setting_;
  std::deque<Set> sets_;  // The first is the supervisor's own.
  std::map<std::uint32_t, Visitor> waiting_;
  std::set<std::string> told_;
  ShownDrivers shown_;
};

}  // namespace stint
