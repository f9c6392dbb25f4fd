#include "supervisor/exec/context_pool.hpp"

#include <algorithm>

#include "shared/platform/power.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/watch/program_state.hpp"
#include "supervisor/exec/watch/signal_times.hpp"

namespace stint {

void ContextPool::attend() {
  if (const auto failure = setting_.place.failure())
    fail(ExitCode::storage, "Stint cannot do one of the program's calls, so the program was ended.\n{}",
         *failure);
  drivers_.attend();
  note_ended_processes();
  accept_requests();
  for (const auto& [number, entry] : entries_) {
    if (entry.context->is_cut_off() && !entry.process->ended)
      fail(ExitCode::storage, "The files in {} have gone, so the program was ended.",
           to_text(setting_.run.contexts()));
  }
  if (!has_signal_) drop_ended(kept_after_end);
  setting_.histories.flush_if_due();
  report_position();
}

void ContextPool::note_ended_processes() {
  for (const auto& each : entries_) each.second.process->has_worked |= each.second.context->has_work();
  std::erase_if(living_, [&](const auto& each) {
    Process& process = *each.second;
    if (!process.watch->has_ended()) return false;
    process.ended = Clock::now();
    process.ending = process.watch->ending(setting_.place.take_exit_status(process.id));
    process.watch.reset();
    if (process.has_worked && !process.is_worker && process.ending.exit_code != 0)
      unfinished_.push_back({process.id, process.ending});
    for (const auto& [number, entry] : entries_) {
      if (entry.process != each.second) continue;
      entry.context->note_end_of_process();
      // A resume goes on from there, so a process that a signal has ended still gets a last checkpoint.
      entry.context->ask(has_signal_ ? ServedContext::Wish::stop : ServedContext::Wish::abandon);
    }
    return true;
  });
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
    // A process keeps its id when it becomes another program.
    if (living_.contains(request->process)) note_ended_processes();
    auto& process = living_[request->process];
    if (!process) {
      process = std::make_shared<Process>();
      process->id = request->process;
      process->is_worker = request->is_of_worker;
      process->watch.emplace(request->process);
    }
    auto context = std::make_unique<ServedContext>(first_worker.setting(), number, device,
                                                   first_worker.workers_for(*request));
    if (has_signal_) context->note_signal(true);
    entries_[number] = {process, std::move(context)};
  }
}

void ContextPool::drop_ended(Seconds age) {
  for (auto each = entries_.begin(); each != entries_.end();) {
    auto& [process, context, released] = each->second;
    if (!released && context->is_released()) released = Clock::now();
    const auto& ended = released ? released : process->ended;
    if (!context->has_ended() || context->has_failed() || !ended ||
        (context->has_work() && since(*ended) < age)) {
      ++each;
      continue;
    }
    if (context->has_work()) commands_of_dropped_[each->first] = context->position().steps_done;
    context->wait();
    if (context->has_work() && process->ending.exit_code != 0) {
      context->set_aside(!may_have_tidied_up(process->ending));
    } else {
      context->retire();
    }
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
      if (!has_gone_on && !setting_.stored->is_of_earlier_run(number))
        sum.steps_done += stored.listed.next - 1;
    }
  }
  is_within_launch_ = sum.progress.has_value();
  // A program's progress is that of one launch, so its rate begins anew with the next.
  setting_.monitor.moved(sum, std::exchange(commands_reported_, sum.steps_done) != sum.steps_done);
}

bool ContextPool::set_paused(bool paused) {
  for (const auto& each : entries_)
    each.second.context->ask(paused ? ServedContext::Wish::pause : ServedContext::Wish::work);
  if (!paused) return false;
  const bool is_complete = std::ranges::all_of(entries_, [](const auto& each) {
    return each.second.context->is_paused() || each.second.context->has_ended();
  });
  // This comes last, since a context leaves its worker just before it ends.
  drivers_.end_unused_workers();
  return is_complete;
}

bool ContextPool::is_serving() const {
  return std::ranges::any_of(entries_, [](const auto& each) {
    return !each.second.process->ended && !each.second.context->has_ended();
  });
}

bool ContextPool::has_failed() const {
  return std::ranges::any_of(entries_, [](const auto& each) { return each.second.context->has_failed(); });
}

std::optional<ContextPool::UnfinishedProcess> ContextPool::unfinished_process(std::uint32_t first) const {
  const auto found = std::ranges::find_if(unfinished_, [&](const auto& each) { return each.id != first; });
  return found == unfinished_.end() ? std::nullopt : std::optional(*found);
}

void ContextPool::take_checkpoints(Seconds timeout) {
  for (const auto& each : entries_) each.second.context->ask_for_checkpoint();
  const auto owes_one = [](const auto& each) { return each.second.context->owes_checkpoint(); };
  for (const auto began = Clock::now(); since(began) < timeout && std::ranges::any_of(entries_, owes_one);)
    nap(2ms);
}

void ContextPool::note_signal(bool has_come) {
  has_signal_ = true;
  for (const auto& each : entries_) {
    each.second.context->note_signal(has_come);
    // The program may not ask for anything for a while, or may be waiting for a long launch.
    if (has_come) each.second.context->ask_for_checkpoint();
  }
}

void ContextPool::forget_signal() {
  has_signal_ = false;
  for (const auto& each : entries_) each.second.context->forget_signal();
}

void ContextPool::stop() {
  note_ended_processes();
  end_workers(ServedContext::Wish::stop);
}

void ContextPool::end_workers(ServedContext::Wish wish) {
  for (const auto& each : entries_) each.second.context->ask(wish);
  for (const auto& each : entries_) each.second.context->wait();
  drivers_.kill_ready_workers(0s);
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
