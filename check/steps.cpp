#include "check/steps.hpp"

#include <algorithm>
#include <optional>

#include "check/command.hpp"
#include "check/probe.hpp"
#include "shared/format/status.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/store/run_layout.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint::check {
namespace {

// These are two copies of this program. Only the second has a copy of Stint's OpenCL.dll beside it.
constexpr const char* lone_probe = R"(lone\probe.exe --probe)";
constexpr const char* probe_with_copy = R"(paired\probe.exe --probe)";

void copy_probes() {
  const Path client = folder_above(host_program()) / "client" / "OpenCL.dll";
  if (!is_file(client)) fail(ExitCode::fault_found, "{} is missing. Unzip all of Stint.", to_text(client));
  for (const Path folder : {"lone", "paired"}) {
    make_folder(folder);
    replace_file(folder / "probe.exe", contents_of(host_program()), Durability::unflushed);
  }
  replace_file(Path("paired") / "OpenCL.dll", contents_of(client), Durability::unflushed);
}

// The probe's long launches under `stint exec`. They go on until finish() is called.
class ProtectedRun {
 public:
  ProtectedRun(Report& report, const std::string& folder, const std::string& task,
               const std::string& flags = "")
      : report_(report), run_{folder} {
    remove_file("enough");
    command_.emplace(report, fmt::format("stint exec --dir {} --checkpoint-every 500ms {} -- {} {}", folder,
                                         flags, probe_with_copy, task));
  }

  [[nodiscard]] Status status() const { return try_read_sealed<Status>(run_.status()).value_or(Status()); }

  void await_checkpoint() {
    command_->await("a checkpoint", [this] { return status().counters.checkpoints > 0; });
  }

  void await_work() {
    const auto before = status().counters.checkpoints;
    command_->await("a checkpoint", [&] {
      const Status now = status();
      return now.counters.checkpoints > before && !now.worker_pids.empty() && now.position.progress;
    });
  }

  void kill_worker() {
    for (const int worker : status().worker_pids)
      Command(report_, fmt::format("taskkill /f /pid {}", worker)).require_exit(0);
    command_->await("a restart", [this] { return status().counters.restarts > 0; });
  }

  // On Windows, this gives the program a Ctrl-C.
  void stop() {
    Command(report_, "stint stop " + to_text(run_.root)).require_exit(0);
    command_->require_exit(static_cast<int>(ExitCode::stopped));
  }

  void stop_and_resume() {
    stop();
    command_.emplace(report_, "stint resume " + to_text(run_.root));
  }

  // The probe exits 0 only if every item is right. Returns the count of restarts.
  std::uint64_t finish() {
    replace_file("enough", "", Durability::unflushed);
    command_->exit_code();
    report_.add(to_text(run_.events()), contents_of(run_.events()));
    command_->require_exit(0);
    if (command_->output().find("NOT PROTECTED") != std::string::npos)
      fail(ExitCode::fault_found, "The program got past Stint.");
    return status().counters.restarts;
  }

 private:
  Report& report_;
  RunLayout run_;
  std::optional<Command> command_;
};

std::string last_word(const std::string& text) {
  const auto end = text.find_last_not_of(" \r\n") + 1;
  const auto begin = text.find_last_of(" \r\n", end - 1) + 1;
  return text.substr(begin, end - begin);
}

// Returns whether the entrance that the later steps use works.
bool check_entrances(Report& report) {
  const auto meet = [&](const char* title, const char* probe, const char* way) {
    return report.step(title, [&] {
      Command(report, fmt::format("stint exec --fresh --dir meet.run -- {} meet {}", probe, way))
          .require_exit(0);
    });
  };
  meet("A program that looks for OpenCL.dll as usual finds Stint", lone_probe, "standard");
  meet("A program that looks for it as Python does finds Stint", lone_probe, "restricted");
  meet("A program that takes the system's loader gets Stint as a layer", lone_probe, "system");
  return meet("A program with a copy of Stint's OpenCL.dll finds Stint", probe_with_copy, "standard");
}

void check_printf(Report& report) {
  Command command(report, fmt::format("stint exec --dir greet.run -- {} greet", probe_with_copy));
  command.require_exit(0);
  const std::string output = command.output();
  if (output.find(greeting) == std::string::npos || output.find(greeting) != output.rfind(greeting))
    fail(ExitCode::fault_found, "The line did not come exactly once.");
}

std::string rounds_that_take(Report& report, Seconds time, const char* items) {
  Command command(report, fmt::format("{} measure {} {}", probe_with_copy, time.count(), items));
  command.require_exit(0);
  return last_word(command.output());
}

void check_saving(Report& report, Seconds launch_time) {
  // A program hears of Ctrl-C only between its calls, so its launches must be short.
  const auto rounds = rounds_that_take(report, std::min<Seconds>(launch_time, 200ms), "many");
  ProtectedRun run(report, "saving.run", "save " + rounds);
  run.await_checkpoint();
  run.stop();
  if (!path_exists(saved_file))
    fail(ExitCode::fault_found, "The program ended without saving a right result.");
}

// Stint is told of the kernel in advance, since finding out may cost a reset.
void check_long_item(Report& report, Seconds launch_time) {
  const auto rounds = rounds_that_take(report, launch_time, "few");
  Command(report,
          fmt::format("stint exec --dir trial.run --suspend stir -- {} once 1000 few", probe_with_copy))
      .require_exit(0);
  const auto kernels = try_read_sealed<Status>(RunLayout{"trial.run"}.status()).value_or(Status()).kernels;
  if (kernels.empty() || kernels.front().treatment != Treatment::suspended)
    throw NotShown{"Stint did not rewrite the kernel. That needs Clang: winget install LLVM.LLVM"};
  if (ProtectedRun(report, "item.run", fmt::format("once {} few", rounds), "--suspend stir").finish() > 0)
    fail(ExitCode::fault_found, "The result is right, but the worker was restarted.");
}

void check_reset(Report& report, const std::string& rounds) {
  ProtectedRun run(report, "reset.run", "work " + rounds);
  run.await_work();
  const int unprotected = Command(report, fmt::format("{} once {}", lone_probe, rounds)).exit_code();
  if (run.finish() > 0) return;
  throw NotShown{unprotected == 0 ? "Windows let the unprotected launch finish, so there was no reset."
                                  : "The unprotected launch failed, but no reset reached the protected one."};
}

}  // namespace

void run_steps(Report& report, const Wishes& wishes) {
  const bool has_device = report.step("Stint finds a device", [&] {
    for (const char* line : {"ver", "stint --version", "stint devices"})
      Command(report, line).require_exit(0);
    copy_probes();
  });
  std::string rounds;
  const auto measure = [&] { rounds = rounds_that_take(report, wishes.launch_time, "many"); };
  if (!has_device ||
      !report.step("A program with a copy of Stint's OpenCL.dll runs without Stint", measure) ||
      !check_entrances(report))
    return;

  report.step("A kernel's printf comes once", [&] { check_printf(report); });
  report.step("A long launch is exact, with no reset", [&] {
    if (ProtectedRun(report, "calm.run", "work " + rounds).finish() > 0)
      fail(ExitCode::fault_found, "The result is right, but the worker was restarted.");
  });
  report.step("It is exact when the worker is killed", [&] {
    ProtectedRun run(report, "killed.run", "work " + rounds);
    run.await_work();
    run.kill_worker();
    run.finish();
  });
  report.step("It is exact after a stop and a resume", [&] {
    ProtectedRun run(report, "stopped.run", "work " + rounds);
    run.await_work();
    run.stop_and_resume();
    run.await_work();
    run.finish();
  });
  report.step("A long work-item is exact, with no reset",
              [&] { check_long_item(report, wishes.launch_time); });
  report.step("A program saves its result on Ctrl-C", [&] { check_saving(report, wishes.launch_time); });
  report.step("It is exact after a real reset", [&] {
    if (!wishes.resets_gpu) throw NotShown{"You gave --no-reset."};
    check_reset(report, rounds);
  });
}

}  // namespace stint::check
