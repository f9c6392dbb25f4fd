#include "tests/model/served_run.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "shared/journal/meeting_place.hpp"
#include "shared/journal/replies.hpp"
#include "supervisor/exec/context_pool.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/folder/slot_files.hpp"
#include "tests/model/kernels.hpp"
#include "tests/unit/temporary_folder.hpp"
#include "worker/exec/exec_attempt.hpp"

namespace stint::model_test {
namespace {

[[noreturn]] void end_process(const std::string& why) {
  ADD_FAILURE() << why;
  std::fflush(stdout);
  std::abort();
}

RunLayout prepare_process() {
  static const TemporaryFolder folder;
  RunLayout run{folder / "program.run"};
  setenv(meeting_place_variable, run.contexts().c_str(), 1);
  setenv("XDG_STATE_HOME", folder.path().c_str(), 1);
  setenv("STINT_CLANG", "none", 1);  // The fake GPU runs no OpenCL C.
  // A worker takes over the standard output for its kernels, so GoogleTest gets another way to it.
  std::fflush(stdout);
  stdout = fdopen(dup(STDOUT_FILENO), "w");
  return run;
}

const RunLayout& only_run_folder() {
  static const RunLayout run = prepare_process();
  return run;
}

// A real worker exits after a failure. This one is destroyed, so the device and the transfers must end first.
class TidyAttempt final : public Attempt {
 public:
  TidyAttempt(FakeGpu& gpu, const EngineContext& context, order::Start start)
      : gpu_(gpu), session_(context.session), attempt_(context, std::move(start)) {}
  ~TidyAttempt() override {
    for (const Transfer* transfer : {&session_.up, &session_.down}) {
      if (transfer->tasks.last().valid()) transfer->tasks.last().wait();
    }
    gpu_.finish();
  }

  void run() override { attempt_.run(); }

 private:
  FakeGpu& gpu_;
  DeviceSession& session_;
  exec::ExecAttempt attempt_;
};

}  // namespace

void wait_until(const char* what, const std::function<bool()>& condition) {
  for (const auto start = Clock::now(); !condition(); std::this_thread::sleep_for(1ms)) {
    if (since(start) > longest_wait) end_process(std::string("Waited in vain for ") + what);
  }
}

ServedRun::ServedRun(RunOptions options)
    : options_(std::move(options)),
      run_(only_run_folder()),
      request_{.program = {.command = {"program"}, .whole_kernels = options_.whole_kernels},
               .settings = options_.settings} {
  make_folder(run_.root);
  if (options_.resumes) {
    reopen_exec_folder(run_, request_.program, request_.settings);
  } else {
    reset_exec_folder(run_, request_.program, request_.settings);
  }
  monitor_.leave_terminal_to_program(Loudness::urgent);
  monitor_.attach(run_, "program");
  thread_ = std::thread([this] {
    journal::MeetingPlace place(run_.contexts(), options_.journal_capacity);
    Histories histories(run_, gib, request_.settings.sync_interval(), monitor_);
    std::optional<StoredRun> stored;
    if (options_.resumes) stored.emplace(run_, request_, histories, monitor_);
    supervise({run_, request_, place, monitor_, histories, stored ? &*stored : nullptr,
               [this] { return start_worker(); }, longest_wait},
              stored ? &*stored : nullptr);
  });
  wait_until("the pool of contexts", [this] { return is_ready_.load(); });
}

ServedRun::~ServedRun() {
  wish_ = Wish::end;
  if (thread_.joinable()) thread_.join();
}

void ServedRun::supervise(const ContextSetting& setting, StoredRun* stored) {
  ContextPool contexts(setting);
  is_ready_ = true;
  for (const auto start = Clock::now();;) {
    const auto rings = setting.place.bell().rings();
    const Wish wish = wish_;
    contexts.attend();
    if (stored != nullptr) stored->attend(false);
    if (wish == Wish::stop || (wish == Wish::end && !contexts.is_serving())) break;
    // The client waits to be killed in the first case, and may wait for anything in the second.
    if (const auto obstacle = stored != nullptr ? stored->obstacle() : std::nullopt)
      end_process("The program " + *obstacle);
    if (since(start) > longest_wait) end_process("The run does not end.");
    setting.place.bell().wait(rings, 10ms);
  }
  contexts.stop();
  contexts.retire_finished();
  if (stored != nullptr) stored->conclude();
  EXPECT_FALSE(contexts.has_failed());
}

void ServedRun::stop() {
  wish_ = Wish::stop;
  thread_.join();
  for (const auto& context : context_folders(run_)) {
    if (const Path file = journal::replies_file(context.second); is_file(file)) journal::fail_context(file);
  }
  // A context that is still replaying has no replies yet. If it goes live now, it must not wait for a worker.
  const SharedFile doorbell(run_.contexts() / "doorbell");
  reinterpret_cast<journal::Doorbell*>(doorbell.bytes().data())->supervisor = INT_MAX;
}

ExecCursor ServedRun::stored_cursor() const {
  std::vector<Fault> damage;
  const auto found = survey_slots(context_checkpoints(journal::context_folder(run_.contexts(), 0)),
                                  context_fingerprint(request_.program, 0), damage);
  return found.empty() ? ExecCursor{1} : exec_cursor(found.front().snapshot().cursor);
}

void ServedRun::kill_workers() {
  const Lock lock(mutex_);
  for (auto& worker : workers_) worker.crash();
}

std::unique_ptr<WorkerChannel> ServedRun::start_worker() {
  const Lock lock(mutex_);
  const WorkerThread* previous = workers_.empty() ? nullptr : &workers_.back();
  WorkerThread& worker = workers_.emplace_back();
  add_kernels(worker.gpu);
  worker.gpu.item_ns = options_.item_ns;
  options_.prepare_worker(worker, previous);
  const auto make_attempt = [&worker](const EngineContext& context, order::Start start) {
    return std::make_unique<TidyAttempt>(worker.gpu, context, std::move(start));
  };
  return worker.start(make_attempt, exec::write_catalogue);
}

}  // namespace stint::model_test
