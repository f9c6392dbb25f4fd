#include "supervisor/exec/served_context.hpp"

#include "shared/journal/journal.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/device/device_supervisor.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/session/session.hpp"

namespace stint {
namespace {

// This ends any wait of a DeviceSupervisor, which does not catch it.
struct ContextAbandoned : std::exception {};

}  // namespace

ServedContext::ServedContext(const ContextSetting& setting, std::uint32_t number, ContextDevice device,
                             Workers workers)
    : setting_(setting),
      number_(number),
      folder_(setting.place.context_folder(number)),
      device_(std::move(device)),
      workers_(std::move(workers)),
      wish_(setting.monitor.requests.is_pause_asked() ? Wish::pause : Wish::work),
      thread_([this] { serve(); }) {}

ServedContext::~ServedContext() {
  ask(Wish::abandon);
  wait();
}

void ServedContext::wait() {
  if (thread_.joinable()) thread_.join();
}

void ServedContext::sync() {
  if (work_) work_->sync();
}

void ServedContext::note_interruption() {
  if (has_work_) work_->recorder().note_interruption();
}

void ServedContext::note_signal(bool has_come) {
  const Lock lock(signal_mutex_);
  has_signal_ = true;
  if (has_work_) work_->recorder().note_signal(has_come);
}

void ServedContext::forget_signal() {
  const Lock lock(signal_mutex_);
  has_signal_ = false;
  if (has_work_) work_->recorder().forget_signal();
}

void ServedContext::ask_for_checkpoint() {
  if (has_work_) work_->ask_for_checkpoint();
}

bool ServedContext::owes_checkpoint() const {
  return stage_ == Stage::working && has_work_ && work_->owes_checkpoint();
}

void ServedContext::set_aside(bool ended_abruptly) {
  go_back_before_interruption(ended_abruptly);
  sync();
  has_work_ = false;
  work_.reset();
  try {
    for (const auto& file : {journal::journal_file(folder_), journal::replies_file(folder_)})
      remove_file(file);
  } catch (const Error&) {
    // As below, a killed worker may still hold them.
  }
}

void ServedContext::go_back_before_interruption(bool ended_abruptly) {
  if (!work_) return;
  work_->go_back_before_interruption(ended_abruptly);
  note_position(work_->slots().newest().snapshot().cursor);
}

void ServedContext::retire() {
  // A stored context that got no further here is still as it was.
  if (!work_ && setting_.stored_context(number_) != nullptr) return;
  const bool has_flushed = work_ && work_->has_flushed();
  const Keep keep = work_ ? work_->end_history() : Keep::nothing;
  has_work_ = false;
  work_.reset();
  try {
    remove_context(folder_, keep);
  } catch (const Error&) {
    // On Windows, a killed worker holds its files until its driver lets it go. They go at the end of the run.
  }
  // After a power cut, a checkpoint that came back would be preferred to the whole history.
  if (has_flushed && is_folder(folder_)) flush_folder(folder_);
}

void ServedContext::note_position(const Cursor& cursor) {
  const Lock lock(position_mutex_);
  position_ = context_position(cursor);
}

Position ServedContext::position() const {
  const Lock lock(position_mutex_);
  return position_;
}

Request ServedContext::request() const {
  const Wish wish = wish_;
  if (wish == Wish::abandon) throw ContextAbandoned();
  // The last checkpoint waits until there is room for every reply.
  if (wish == Wish::stop && has_lost_process_) journal::discard_replies(journal::replies_file(folder_));
  return wish == Wish::stop ? Request::stop : Request::none;
}

void ServedContext::serve() {
  Stage last = Stage::halted;
  try {
    // A stored context's first command is in its journal by now.
    const bool has_commands = setting_.stored_context(number_) != nullptr || await_first_command();
    if (has_commands ? drive() : wish_ != Wish::stop) last = Stage::released;
  } catch (const ContextAbandoned&) {
    // Nobody is left to tell.
  } catch (const std::exception& error) {
    last = Stage::failed;
    setting_.monitor.failure(error.what());
    try {
      journal::fail_context(journal::replies_file(folder_));
    } catch (const Error&) {
      last = Stage::cut_off;
    }
  }
  if (work_) work_->recorder().stop();
  stage_ = last;
}

// Libraries make contexts only to ask about devices. Such a context gets no worker, and this returns false.
bool ServedContext::await_first_command() {
  journal::JournalReader reader(journal::journal_file(folder_), 1);
  while (true) {
    wait_while_paused();
    const auto rings = reader.bell().rings();
    if (reader.is_closed() || request() == Request::stop) return false;
    if (reader.peek() != nullptr) return true;
    reader.bell().wait(rings, 20ms);
  }
}

// Returns whether the program has released the context.
bool ServedContext::drive() {
  work_.emplace(setting_, number_, device_.info, device_.has_others, device_.identity);
  {
    const Lock lock(signal_mutex_);
    if (has_signal_) work_->recorder().note_signal(true);
    has_work_ = true;
  }
  note_position(work_->slots().newest().snapshot().cursor);
  wait_while_paused();
  DeviceSupervisor supervisor(device_.key, device_.info, setting_.request.settings, setting_.monitor,
                              workers_.start, workers_.take());
  // The worker is killed with its supervisor. A driver may be slow to let it go, and nothing waits for that.
  const std::shared_ptr<void> forget_worker(
      &supervisor, [this](void* owner) { setting_.monitor.set_worker(owner, std::nullopt); });
  const auto moved = [this](const Cursor& cursor) { note_position(cursor); };
  const auto work = [&](const AskRequest& request_or_pause) {
    const auto outcome = supervisor.drive(*work_, {request_or_pause, moved, setting_.spare_after});
    moved(work_->slots().newest().snapshot().cursor);
    return outcome == DeviceSupervisor::Outcome::finished;
  };
  const auto rest = [&] {
    supervisor.dismiss();
    work_->sync();
    wait_while_paused();
  };
  const bool is_released =
      work_between_pauses([this] { return request(); }, [this] { return wish_ == Wish::pause; }, work, rest);
  if (is_released) workers_.give_back(supervisor.release_worker());
  return is_released;
}

void ServedContext::wait_while_paused() {
  if (wish_ != Wish::pause) return;
  for (stage_ = Stage::paused; wish_ == Wish::pause;) nap(10ms);
  stage_ = Stage::working;
  if (wish_ == Wish::abandon) throw ContextAbandoned();
}

}  // namespace stint
