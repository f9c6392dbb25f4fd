#include "supervisor/exec/diagnosis/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "supervisor/report/kernel_table.hpp"

namespace stint {
namespace {

using enum Finding::Verdict;
using Answer = std::pair<Finding::Verdict, std::string>;

// This is Windows' default, for a device that has no limit of its own.
constexpr double usual_watchdog_s = 2;
// A history should last a night.
constexpr Seconds least_history_time = 12h;

// Returns the message of the act's first event that has these words, or nothing.
std::string message_with(const Act& act, std::string_view words) {
  const auto found = std::ranges::find_if(
      act.events, [&](const Event& event) { return event.message.find(words) != std::string::npos; });
  return found == act.events.end() ? "" : found->message;
}

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

// The program's own errors end a run as failed too.
bool has_stint_failed(const Act& act) { return !message_with(act, "Do not trust its output").empty(); }

bool has_launched(const Rehearsal& seen) { return !seen.first.status.kernels.empty(); }

// Each check kills a worker, so a few in a row use up the reset limit, and the next one only waits.
std::string more_time_advice(const Act& act) {
  return message_with(act, "to stay within the reset limit").empty()
             ? "Give it more time with --stop-after."
             : "Stint was waiting to stay within the reset limit, as after several checks in a row. Try "
               "again in a minute.";
}

Answer entrance_answer(const Rehearsal& seen) {
  const Act& act = seen.first;
  if (const auto warning = message_with(act, "NOT PROTECTED"); !warning.empty() && act.status.device.empty())
    return {bad, "No. " + warning};
  if (const auto hidden = message_with(act, "which Stint does not offer"); !hidden.empty())
    return {bad, "Yes, but " + hidden};
  if (act.status.state != RunState::stopped && act.exit_code != 0 && !has_stint_failed(act)) {
    return {
        bad,
        fmt::format("Yes, but the program ended with exit code {}. See whether it does so without Stint too.",
                    act.exit_code)};
  }
  if (has_launched(seen)) return {good, fmt::format("Yes, on {}.", act.status.device)};
  if (has_stint_failed(act)) return {bad, "Yes, but " + act.status.last_failure.value_or("it failed.")};
  return {bad, fmt::format("Yes, but {} launched no kernel, so the rest could not be tried.{}", seen.program,
                           act.status.state == RunState::stopped ? "\n" + more_time_advice(act) : "")};
}

Answer kernel_answer(const KernelRecord& kernel, double limit_s) {
  const auto time = [](double seconds) { return time_text(Seconds(seconds)); };
  const auto launch =
      fmt::format("'{}' has a launch of {} or more", kernel.name, time(kernel.longest_launch_s));
  if (kernel.treatment == Treatment::unprotected && came_near_limit(kernel, limit_s)) {
    const bool is_from_binary = kernel.reason.find("from a binary") != std::string::npos;
    return {bad, fmt::format("{}, and Stint cannot cut it, because {}.{}", launch, kernel.reason,
                             is_from_binary
                                 ? "\nEmpty the program's cache of binaries, so that it builds from source."
                                 : "")};
  }
  if (kernel.treatment == Treatment::suspended) {
    return {good, fmt::format("{}. Stint stops inside its work-items, so you need do nothing.{}", launch,
                              came_near_limit(kernel, limit_s)
                                  ? "\nFinding that out took one long slice. Stint remembers it."
                                  : "")};
  }
  if (came_near_limit(kernel, limit_s)) {
    return {bad, fmt::format("{}, and a slice of it took {}. Give each work-group less to do.", launch,
                             time(kernel.longest_slice_s))};
  }
  if (kernel.longest_launch_s < limit_s) return {good, ""};
  return {good, fmt::format("{}. Stint runs it in slices of at most {}, so you need do nothing.", launch,
                            time(kernel.longest_slice_s))};
}

Answer watchdog_answer(const Rehearsal& seen) {
  if (!has_launched(seen)) return {not_shown, "No kernel ran."};
  const Status& status = seen.resumed ? seen.resumed->status : seen.first.status;
  const double limit_s = status.watchdog_s.value_or(usual_watchdog_s);
  const auto kernels = kernels_to_show(status);
  std::vector<std::string> lines{
      status.watchdog_s ? fmt::format("The limit is {}.", time_text(Seconds(limit_s)))
                        : "This device has no watchdog, so this answer is for Windows' usual limit of 2 s.\n"
                          "To rehearse under that limit, add --watchdog 2s."};
  Finding::Verdict verdict = good;
  for (const auto& kernel : kernels) {
    const auto [its_verdict, line] = kernel_answer(kernel, limit_s);
    if (its_verdict == bad && status.watchdog_s) verdict = bad;
    if (line.empty()) continue;
    // Stint makes a slice shorter only where a watchdog calls for that.
    const bool is_moot =
        its_verdict == bad && !status.watchdog_s && kernel.treatment != Treatment::unprotected;
    lines.push_back(
        is_moot
            ? fmt::format(
                  "'{0}' has a launch of {1} or more, and a slice of it took {2}.\nStint takes no checkpoint "
                  "within a slice. To have it stop inside the work-items here too, add --suspend {0}.",
                  kernel.name, time_text(Seconds(kernel.longest_launch_s)),
                  time_text(Seconds(kernel.longest_slice_s)))
            : line);
  }
  if (const auto refusal = message_with(seen.first, "cannot stop inside"); verdict == bad && !refusal.empty())
    lines.push_back(refusal);
  if (lines.size() == 1) {
    lines.push_back(fmt::format("No kernel has met it so far. The longest launch took {}, of '{}'.",
                                time_text(Seconds(kernels.front().longest_launch_s)), kernels.front().name));
  }
  return {verdict, fmt::format("{}", fmt::join(lines, "\n"))};
}

Answer reset_answer(const Rehearsal& seen) {
  const Status& end = seen.first.status;
  if (!has_launched(seen)) return {not_shown, "No kernel ran."};
  if (has_stint_failed(seen.first)) return {bad, "No. " + end.last_failure.value_or("Stint failed.")};
  if (!seen.at_kill || end.counters.restarts <= seen.at_kill->counters.restarts)
    return {not_shown, "The program had finished with the device before a worker could be killed."};
  if (end.state != RunState::done && end.state != RunState::stopped)
    return {not_shown, "The program failed after its worker was killed."};
  const auto reach = [](const Position& at) { return std::pair(at.steps_done, at.progress.value_or(0)); };
  // A long work-item gets further without moving the position.
  const bool has_redone_all = end.counters.kernel_s > 2 * seen.at_kill->counters.kernel_s + 1;
  if (end.state == RunState::stopped && reach(end.position) <= reach(seen.at_kill->position) &&
      !has_redone_all)
    return {not_shown, "It had got no further by its stop. " + more_time_advice(seen.first)};
  return {good, "Yes. It went on after its worker was killed."};
}

Answer resume_answer(const Rehearsal& seen) {
  if (seen.first.status.history_is_short) return {bad, "Only a part of it, since its history was full."};
  if (!seen.resumed || !has_launched(seen)) return {not_shown, "There was no work to resume."};
  const Act& act = *seen.resumed;
  if (const auto difference = message_with(act, "differs from its history"); !difference.empty()) {
    return {
        bad,
        fmt::format(
            "No. {}\nAfter a reboot its result is right, but the device starts over. The usual cause is a "
            "random seed, so give it a fixed one.\nIf it went on from a restart file of its own, it "
            "loses only the work since it wrote that.",
            first_line_of(difference))};
  }
  if (const auto refusal = message_with(act, "The run is kept. Put"); !refusal.empty())
    return {bad, "No. " + refusal.substr(0, refusal.rfind('\n'))};
  if (has_stint_failed(act)) return {bad, "No. " + act.status.last_failure.value_or("Stint failed.")};
  if (act.status.state != RunState::done && act.status.state != RunState::stopped)
    return {bad, fmt::format("No. The second time, it ended with exit code {}.", act.exit_code)};
  if (seen.first.status.resumable.value_or(Position()).steps_done == 0)
    return {not_shown, "It had no checkpoint yet. " + more_time_advice(seen.first)};
  if (act.status.state == RunState::stopped &&
      act.status.counters.slices <= seen.first.status.counters.slices)
    return {not_shown, "It had not caught up with its history when the time was over."};
  return {good, "Yes. It asked for the same work again, and Stint answered from its history."};
}

Answer history_answer(const Rehearsal& seen) {
  constexpr std::string_view advice =
      "After that it survives resets, but a resume goes back to that time.\n"
      "Have it read less from the device, or give it more room with --dir and --history.";
  const auto room = size_text(seen.history_room);
  if (seen.first.status.history_is_short)
    return {bad, fmt::format("It filled its {} during the check. {}", room, advice)};
  if (!has_launched(seen)) return {not_shown, "No kernel ran."};
  if (seen.first.status.state != RunState::stopped && seen.first.status.state != RunState::done)
    return {not_shown, "The run failed first."};
  if (seen.first.status.state == RunState::done)
    return {good, fmt::format("Never. The whole run took {} of {}.", size_text(seen.history_bytes), room)};
  const auto left = static_cast<double>(seen.history_room - std::min(seen.history_room, seen.history_bytes));
  if (left >= seen.history_bytes_per_s * Seconds(24h * 365).count())
    return {good, fmt::format("Not within a year, at this pace. It has room for {}.", room)};
  const Seconds time(left / seen.history_bytes_per_s);
  const auto pace = fmt::format("In about {}. It grows by {} a second, and has room for {}.", time_text(time),
                                size_text(static_cast<std::uint64_t>(seen.history_bytes_per_s)), room);
  return time < least_history_time ? Answer{bad, fmt::format("{}\n{}", pace, advice)} : Answer{good, pace};
}

}  // namespace

std::vector<Finding> findings_of(const Rehearsal& seen) {
  const auto finding = [](const char* name, const char* question, const Answer& answer) {
    return Finding{name, question, answer.first, answer.second};
  };
  return {finding("entrance", "Did Stint get in?", entrance_answer(seen)),
          finding("watchdog", "Which kernels would meet the watchdog?", watchdog_answer(seen)),
          finding("reset", "Does it survive a reset?", reset_answer(seen)),
          finding("resume", "Does a resume save its work?", resume_answer(seen)),
          finding("history", "When is its history full?", history_answer(seen))};
}

}  // namespace stint
