#include "supervisor/exec/context_pool.hpp"

#include <algorithm>

#include "shared/platform/host_process.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/signal_times.hpp"

namespace stint {

void ContextPool::attend() {
  if (const auto failure = setting_.place.failure())
    fail(ExitCode::storage, "Stint cannot do one of the program's calls, so the program was ended.\n{}",
         *failure);
  drivers_.attend();
  accept_requests();
  for (auto& [number, entry] : entries_) {
    // Ctrl-C kills the program too, and its contexts must still reach a checkpoint.
    if (entry.process_ended || process_exists(entry.process) || setting_.monitor.requests.is_stop_asked())
      continue;
    entry.process_ended = Clock::now();
    entry.context->ask(ServedContext::Wish::abandon);
  }
  if (!setting_.monitor.requests.is_stop_asked()) drop_ended(kept_after_end);
  setting_.histories.flush_if_due();
  report_position();
}

void ContextPool::accept_requests() {
  const auto rings = setting_.place.bell().rings();
  if (std::exchange(rings_seen_, rings) == rings) return;
  for (const auto& folder : context_folders(setting_.run)) {
    const auto number = folder.first;
    const bool is_known = entries_.contains(number) || commands_of_dropped_.contains(number);
    const auto request = is_known ? std::nullopt : setting_.place.request(number);
    if (!request) continue;
    FirstWorker& first_worker = drivers_.of(*request);
    const ContextDevice device = first_worker.device_for(*request);
    if (device_names_.insert(device.info.name).second)
      setting_.monitor.status.set(&Status::device, fmt::format("{}", fmt::join(device_names_, ", ")));
    auto context = std::make_unique<ServedContext>(first_worker.setting(), number, device,
                                                   [&first_worker] { return first_worker.take(); });
    entries_[number] = {request->process, std::move(context)};
  }
}

void ContextPool::drop_ended(Seconds age) {
  for (auto each = entries_.begin(); each != entries_.end();) {
    auto& [process, context, process_ended, released] = each->second;
    if (context->is_cut_off() && !process_ended)
      fail(ExitCode::storage, "The files in {} have gone, so the program was ended.",
           to_text(setting_.run.contexts()));
    if (!released && context->is_released()) released = Clock::now();
    const auto& ended = released ? released : process_ended;
    if (!context->has_ended() || context->has_failed() || !ended ||
        (context->has_work() && since(*ended) < age)) {
      ++each;
      continue;
    }
    if (context->has_work()) commands_of_dropped_[each->first] = context->position().steps_done;
    context->wait();
    context->retire();
    each = entries_.erase(each);
  }
}

void ContextPool::report_position() {
  Position sum;
  for (const auto& dropped : commands_of_dropped_) sum.steps_done += dropped.second;
  for (const auto& [number, entry] : entries_) {
    const Position position = entry.context->position();
    sum.steps_done += position.steps_done;
    if (!sum.progress && !entry.context->has_ended()) sum.progress = position.progress;
  }
  if (setting_.stored != nullptr) {
    for (const auto& [number, stored] : setting_.stored->contexts()) {
      const bool has_gone_on = entries_.contains(number) ? entries_.at(number).context->has_work()
                                                         : commands_of_dropped_.contains(number);
      if (!has_gone_on) sum.steps_done += stored.listed.next - 1;
    }
  }
  // A program's progress is that of one launch, so its rate begins anew with the next.
  setting_.monitor.moved(sum, std::exchange(commands_reported_, sum.steps_done) != sum.steps_done);
}

bool ContextPool::set_paused(bool paused) {
  for (const auto& each : entries_)
    each.second.context->ask(paused ? ServedContext::Wish::pause : ServedContext::Wish::work);
  if (!paused) return false;
  drivers_.end_unused_workers();
  return std::ranges::all_of(entries_, [](const auto& each) {
    return each.second.context->is_paused() || each.second.context->has_ended();
  });
}

bool ContextPool::is_serving() const {
  return std::ranges::any_of(entries_, [](const auto& each) {
    const Entry& entry = each.second;
    return !entry.process_ended && process_exists(entry.process) && !entry.context->has_ended();
  });
}

bool ContextPool::has_failed() const {
  return std::ranges::any_of(entries_, [](const auto& each) { return each.second.context->has_failed(); });
}

void ContextPool::end_workers(ServedContext::Wish wish) {
  for (const auto& each : entries_) each.second.context->ask(wish);
  for (const auto& each : entries_) each.second.context->wait();
  report_position();
}

void ContextPool::note_interruption() {
  for (const auto& each : entries_) each.second.context->note_interruption();
}

void ContextPool::go_back_before_interruption(bool ended_abruptly) {
  for (const auto& each : entries_) each.second.context->go_back_before_interruption(ended_abruptly);
  report_position();
}

void ContextPool::sync() {
  for (const auto& each : entries_) each.second.context->sync();
  setting_.histories.flush();
}

}  // namespace stint
