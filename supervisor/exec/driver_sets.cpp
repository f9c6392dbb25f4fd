#include "supervisor/exec/driver_sets.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/journal/driver_variables.hpp"
#include "shared/platform/host_process.hpp"
#include "supervisor/exec/client_entrance.hpp"
#include "supervisor/exec/folder/program_folder.hpp"

namespace stint {
namespace {

// A worker that a context has left holds some of the device's memory, so it waits only this long for another.
constexpr Seconds longest_ready = 1s;

std::string value_in(const Environment& environment, const char* name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

// A driver may read any variable, so only those are left out that shells, Python and PyOpenCL set unasked.
// The last of them matters only to a wheel's own loader. The library folders stand for LD_LIBRARY_PATH.
Environment variables_that_matter(Environment environment) {
  for (const char* name :
       {"LD_LIBRARY_PATH", "_", "SHLVL", "PWD", "OLDPWD", "PROMPT", "LC_CTYPE", "PYOPENCL_HOME"})
    environment.erase(name);
  std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with('='); });
  return environment;
}

bool search_alike(const DriverSearch& a, const DriverSearch& b) {
  return a.loader == b.loader && a.library_folders == b.library_folders &&
         variables_that_matter(a.environment) == variables_that_matter(b.environment);
}

// This stays the same when a driver or the loader is updated in its place.
std::uint64_t sum_of_places(const DriverSearch& search) {
  auto places = search.library_folders;
  places.push_back(to_text(to_path(search.loader).parent_path()));
  for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"})
    places.push_back(value_in(search.environment, name));
  return checksum(bytes_of(fmt::format("{}", fmt::join(places, "\n"))));
}

// A resume checks the user's own values before it starts the program.
std::string changed_build_variables(const Environment& program, const Environment& user) {
  std::string changed;
  for (const char* name : journal::build_variables) {
    if (const auto value = value_in(program, name); value != value_in(user, name))
      changed += fmt::format("{}={}\n", name, value);
  }
  return changed;
}

void end_unused(FirstWorker& first_worker) {
  if (const auto unused = first_worker.take()) unused->end();
  for (const auto& killed : first_worker.ready_workers().kill_kept(0s)) killed->end();
}

}  // namespace

DriverSets::DriverSets(const ContextSetting& setting) : setting_(setting), shown_(setting.run) {
  add_set(driver_search(), setting_.start_worker);
  // Without a loader the worker cannot start, and the program may bring its own.
  if (!sets_.front().search.loader.empty()) sets_.front().first_worker.start_early();
}

void DriverSets::add_set(const DriverSearch& search, const StartWorker& start_worker) {
  ContextSetting setting = setting_;
  setting.start_worker = start_worker;
  sets_.emplace_back(search, setting, static_cast<std::uint32_t>(sets_.size()));
}

std::uint32_t DriverSets::set_for(const journal::Visit& visit) {
  const DriverSearch search{
      visit.loader, visit.library_folders,
      without_client(environment_from(visit.variables), sets_.front().search.environment,
                     absolute_path(setting_.run.contexts()))};
  const auto found =
      std::ranges::find_if(sets_, [&](const Set& set) { return search_alike(set.search, search); });
  const auto number = static_cast<std::uint32_t>(found - sets_.begin());
  if (number == sets_.size()) {
    add_set(search, [search] { return start_worker_searching(search); });
    sets_.back().first_worker.start_early();
  }
  sets_[number].last_visitor = visit.process;
  for (Set& set : sets_) {
    if (!process_exists(set.last_visitor)) end_unused(set.first_worker);
  }
  return number;
}

void DriverSets::kill_ready_workers(Seconds age) {
  for (Set& set : sets_) set.first_worker.ready_workers().kill_kept(age);
}

void DriverSets::attend() {
  kill_ready_workers(longest_ready);
  for (auto& [number, visit] : setting_.place.take_visits()) {
    const auto set = set_for(visit);
    waiting_[number] = {std::move(visit), set};
  }
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto& [visit, number] = next->second;
    Set& set = sets_[number];
    if (process_exists(visit.process)) {
      // The others wait behind this one, so that no call takes long. Their workers are starting meanwhile.
      if (!set.first_worker.publish_catalogue()) return;
      tell_of_other_drivers(visit, set);
      setting_.place.welcome(
          next->first,
          {number, changed_build_variables(set.search.environment, sets_.front().search.environment),
           note_shown(set)});
    }
    next = waiting_.erase(next);
  }
}

void DriverSets::tell_of_other_drivers(const journal::Visit& visit, const Set& set) {
  const auto name = program_name(setting_.request.program);
  for (const auto& platform : visit.platforms) {
    if (set.first_worker.has_platform(platform) || !told_.insert(platform).second) continue;
    setting_.monitor.warning(fmt::format(
        "WARNING: The loader of {} finds the driver \"{}\", but Stint's worker does not. The program will "
        "not see "
        "its devices.\nRegister that driver with the system, or name its library in OCL_ICD_FILENAMES.",
        name, platform));
  }
  if (visit.has_loader_built_in && told_.insert(visit.loader).second) {
    setting_.monitor.notice(fmt::format(
        "{} has an OpenCL loader built in, which no worker can use. It gets the drivers that {} finds.", name,
        visit.loader.empty() ? "the system's loader" : visit.loader));
  }
}

// A checkpoint names its driver, but a context that has ended has left only its history.
std::vector<std::string> DriverSets::note_shown(const Set& set) {
  const bool has_ended_context =
      setting_.stored != nullptr && std::ranges::any_of(setting_.stored->contexts(), [](const auto& each) {
        return each.second.listed.state == journal::StoredContext::State::ended;
      });
  std::vector<std::string> marks;
  for (const DeviceInfo& device : set.first_worker.devices()) {
    const auto driver = fmt::format("{} {}", device.platform, device.driver);
    const auto verdict = shown_.show({device.name, driver, checksum_text(sum_of_places(set.search))});
    if (!verdict.mark.empty()) marks.push_back(device.name + '\t' + verdict.mark);
    if (!verdict.replaced || (verdict.is_update && !has_ended_context)) continue;
    setting_.monitor.warning(fmt::format(
        "{} had the driver \"{}\", and now has \"{}\". {}", device.name, *verdict.replaced, driver,
        verdict.is_update ? "The results in the run's history are the earlier driver's.\nTo compute them "
                            "again, start over with: stint exec --fresh"
                          : "The program looks for its drivers in other places than before, so any work on "
                            "that device begins anew.\nTo go back to the earlier work, stop the run, and "
                            "resume it from the environment that it began in."));
  }
  return marks;
}

FirstWorker& DriverSets::of(const journal::ContextRequest& request) {
  if (request.drivers >= sets_.size()) journal::reject("its request names no driver");
  FirstWorker& first_worker = sets_[request.drivers].first_worker;
  while (!first_worker.publish_catalogue()) continue;
  return first_worker;
}

void DriverSets::end_unused_workers() {
  for (std::uint32_t number = 0; number < sets_.size(); ++number) {
    const auto is_awaited = [&](const auto& each) { return each.second.set == number; };
    if (std::ranges::none_of(waiting_, is_awaited)) end_unused(sets_[number].first_worker);
  }
}

}  // namespace stint
