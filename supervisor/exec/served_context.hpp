#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>

#include "shared/base/mutex.hpp"
#include "supervisor/device/workers/watched_worker.hpp"
#include "supervisor/exec/context_work.hpp"

namespace stint {

// A context's device is its GPU, if it has several.
struct ContextDevice {
  DeviceKey key;
  DeviceInfo info;
  bool has_others = false;
  std::uint64_t identity = 0;  // This is ContextRequest::identity.
};

// Serves one context of a program, with a DeviceSupervisor on a thread of its own. When the program releases
// the context, its worker is given back. When Stint fails, the program's next call on it fails.
class ServedContext {
 public:
  // These are called on the context's thread.
  struct Workers {
    std::function<std::unique_ptr<WatchedWorker>()> take;  // It returns one that is running already, or null.
    StartWorker start;
    std::function<void(std::unique_ptr<WatchedWorker>)> give_back;
  };

  ServedContext(const ContextSetting& setting, std::uint32_t number, ContextDevice device, Workers workers);
  ~ServedContext();  // This abandons the context, and waits for its thread.
  ServedContext(const ServedContext&) = delete;
  ServedContext& operator=(const ServedContext&) = delete;

  // A pause or a stop ends the worker after a checkpoint, and abandoning ends it without one.
  enum class Wish { work, pause, stop, abandon };
  // Returns at once. Only a pause can be taken back. One thread alone may call this.
  void ask(Wish wish) { wish_ = wish_ == Wish::pause ? wish : std::max(wish, wish_.load()); }
  void wait();
  // The program may be on its way out from now on.
  void note_interruption();
  // Recorder says what these two mean. They also hold for a context that has not had a command yet.
  void note_signal(bool has_come);
  void forget_signal();
  void note_end_of_process() { has_lost_process_ = true; }
  // The first returns at once, and the second says whether the worker has yet to answer it.
  void ask_for_checkpoint();
  [[nodiscard]] bool owes_checkpoint() const;

  // Call wait() before these four. The first flushes the newest checkpoint. The third is for a context that
  // the program has finished with, and deletes all that a resume does not need. The last is for one whose
  // process has failed, and keeps what a resume needs.
  void sync();
  void go_back_before_interruption(bool ended_abruptly);
  void retire();
  void set_aside(bool ended_abruptly);

  [[nodiscard]] bool has_ended() const { return stage_ >= Stage::halted; }
  [[nodiscard]] bool is_paused() const { return stage_ == Stage::paused; }
  [[nodiscard]] bool has_failed() const { return stage_ >= Stage::failed; }
  // Returns whether the context has failed and its program could not be told, as when its files are deleted.
  [[nodiscard]] bool is_cut_off() const { return stage_ == Stage::cut_off; }
  [[nodiscard]] bool is_released() const { return stage_ == Stage::released; }
  [[nodiscard]] bool has_work() const { return has_work_; }
  // Returns where the worker is now.
  [[nodiscard]] Position position() const;

 private:
  // The thread has ended from `halted` on, and has failed from `failed` on.
  enum class Stage { working, paused, halted, released, failed, cut_off };

  void serve();
  bool await_first_command();
  bool drive();
  void wait_while_paused();
  void note_position(const Cursor& cursor);
  [[nodiscard]] Request request() const;

  ContextSetting setting_;
  std::uint32_t number_;
  Path folder_;
  ContextDevice device_;
  Workers workers_;
  std::optional<ContextWork> work_;

  std::atomic<bool> has_work_ = false;
  std::atomic<bool> has_lost_process_ = false;
  Mutex signal_mutex_;
  bool has_signal_ STINT_GUARDED_BY(signal_mutex_) = false;
  std::atomic<Wish> wish_;
  std::atomic<Stage> stage_ = Stage::working;
  mutable Mutex position_mutex_;
  Position position_ STINT_GUARDED_BY(position_mutex_);
  std::thread thread_;
};

}  // namespace stint
