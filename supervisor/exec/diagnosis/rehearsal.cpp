#include "supervisor/exec/diagnosis/rehearsal.hpp"

#include <algorithm>
#include <functional>

#include "shared/platform/console.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/machine/disk.hpp"
#include "shared/platform/machine/kill_process.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/session/other_supervisor.hpp"

namespace stint {
namespace {

// By then there is work to lose, and most programs have not ended yet.
constexpr Seconds work_before_kill = 500ms;
constexpr Seconds work_after_resume = 1s;

void narrate(const std::string& line) {
  write_error(way_to_empty_line().value_or("") + "stint: " + line + '\n');
}

std::uint64_t bytes_of_histories(const RunLayout& run) {
  std::uint64_t bytes = 0;
  for (const auto& [number, folder] : context_folders(run)) {
    for (const auto& entry : folder_entries(folder))
      bytes += folder / entry.name == journal::history_file(folder) ? entry.bytes : 0;
  }
  return bytes;
}

// The folder lies where a real run's would, so it has the same disk.
class RehearsalFolder {
 public:
  RehearsalFolder() {
    for (auto number = own_process_id();
         !make_new_folder(run.root = fmt::format("stint-check-{}", number), Privacy::private_to_user);)
      ++number;
  }
  ~RehearsalFolder() {
    try {
      remove_tree(run.root);
    } catch (const Error& error) {
      narrate(fmt::format("{}\nYou may delete {}.", error.what(), to_text(run.root)));
    }
  }
  RehearsalFolder(const RehearsalFolder&) = delete;
  RehearsalFolder& operator=(const RehearsalFolder&) = delete;

  RunLayout run;
};

class Director {
 public:
  Director(const RehearsalRequest& request, const RunLayout& run) : request_(request), run_(run) {}

  void run_and_kill_worker(Rehearsal& seen) {
    std::vector<std::string> words{"exec", "--dir", to_text(run_.root), "--grace", "5s"};
    add_flags(words, request_.length);
    words.emplace_back("--");
    words.insert(words.end(), request_.command.begin(), request_.command.end());
    seen.history_room = request_.history_bytes.value_or(free_disk_bytes(run_.root) / 2);

    std::vector<std::pair<Clock::time_point, std::uint64_t>> sizes;
    seen.first = play(words, 0, [&](const Status& status, Seconds worked) {
      if (sizes.empty() || since(sizes.back().first) > 200ms)
        sizes.emplace_back(Clock::now(), bytes_of_histories(run_));
      if (seen.at_kill || worked < work_before_kill || status.worker_pids.empty()) return;
      narrate("Killing its worker, as a driver reset would.");
      // Each failure counts against the reset limit, so one must do.
      if (kill_process(status.worker_pids.back())) seen.at_kill = status;
    });
    seen.history_bytes = bytes_of_histories(run_);
    if (sizes.empty()) return;
    // What a program reads while it starts says little about the hours that follow.
    const auto& [time, bytes] = sizes[sizes.size() / 2];
    seen.history_bytes_per_s =
        static_cast<double>(seen.history_bytes - std::min(bytes, seen.history_bytes)) / since(time).count();
  }

  // The program's own computing takes about as long as before.
  Act resume(const Status& before) {
    narrate("Starting it again, as after a reboot.");
    std::vector<std::string> words{"resume", to_text(run_.root)};
    add_flags(words, 2 * request_.length + 10s);
    return play(words, before.counters.slices, [&](const Status&, Seconds worked) {
      if (worked >= work_after_resume) const File made(run_.stop_request(), File::Mode::update);
    });
  }

 private:
  void add_flags(std::vector<std::string>& words, Seconds length) const {
    words.insert(words.end(), request_.flags.begin(), request_.flags.end());
    words.insert(words.end(), {"--rehearsal", "--stop-after", fmt::format("{:f}s", length.count())});
  }

  [[nodiscard]] Status read_status() const {
    return try_read_sealed<Status>(run_.status()).value_or(Status());
  }

  // Once the device has run a kernel beyond `slices`, this calls `watch` many times a second, with the time
  // since.
  Act play(const std::vector<std::string>& words, std::uint64_t slices,
           const std::function<void(const Status&, Seconds)>& watch) {
    OtherSupervisor supervisor(words, request_.keeps_output);
    std::optional<Clock::time_point> began_work;
    std::optional<int> exit_code;
    bool is_cancelled = false;
    while (!(exit_code = supervisor.exit_code(20ms)) && !stop_signalled()) {
      if (const auto signal = take_signal()) {
        is_cancelled = true;
        supervisor.pass_on(*signal);
      }
      const Status status = read_status();
      if (!began_work && status.counters.slices > slices && !status.kernels.empty())
        began_work = Clock::now();
      if (began_work && !is_cancelled) watch(status, since(*began_work));
    }
    if (!exit_code || is_cancelled || take_signal())
      fail(ExitCode::stopped, "The check was stopped before its end.");
    // The supervisor has said why.
    if (!path_exists(run_.status())) refuse("The check could not start the program.");
    Act act{*exit_code, read_status()};
    for (auto& event : read_events(run_.events(), log_offset_)) act.events.push_back(std::move(event));
    return act;
  }

  const RehearsalRequest& request_;
  const RunLayout& run_;
  std::uint64_t log_offset_ = 0;
};

}  // namespace

Rehearsal rehearse(const RehearsalRequest& request) {
  Rehearsal seen{program_name({.command = request.command})};
  narrate(fmt::format(
      "This check runs {} twice, for up to {} and then as far again. It writes its files and its output "
      "both times, and is stopped as by `stint stop`.",
      seen.program, time_text(request.length)));
  catch_stop_signals();
  leave_signals_to_program();
  const RehearsalFolder folder;
  Director director(request, folder.run);
  director.run_and_kill_worker(seen);
  const RunState state = seen.first.status.state;
  if (holds_work(folder.run) && (state == RunState::stopped || state == RunState::done))
    seen.resumed = director.resume(seen.first.status);
  write_error(way_to_empty_line().value_or(""));
  return seen;
}

}  // namespace stint
