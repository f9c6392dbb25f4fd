#include "shared/platform/console.hpp"
#include "shared/platform/watchdog.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/device_supervisor.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

// A check of a driver has no run, so what happens during it goes to standard error.
class PrintedEvents final : public RunEvents {
 public:
  [[nodiscard]] Request request() const override { return Request::none; }
  void notice(const std::string& message) override { write_error(message + '\n'); }
  void failure(const std::string& message) override { notice(message); }
  void count(const Counters& /*more*/) override {}
  void set_worker(const void* /*owner*/, std::optional<int> /*id*/) override {}
  void set_interval(Seconds /*interval*/) override {}
};

// Returns what went wrong, if anything.
std::optional<std::string> fault_of_driver(const std::vector<DeviceInfo>& devices, std::size_t number) {
  PrintedEvents events;
  try {
    DeviceSupervisor(key_of(devices, number), devices[number], {}, events, start_worker_process)
        .check_driver();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

ExitCode devices_command(const Options& options) {
  WatchedWorker worker(start_worker_process());
  const auto devices = list_devices_with(worker);
  worker.end();
  const auto best = find_device(devices, choose_devices(devices, {}).front());

  Json listed = Json::array();
  std::string text;
  ExitCode code = ExitCode::done;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const DeviceInfo& info = devices[i];
    const Watchdog watchdog = watchdog_of(info);
    listed.push_back({{"number", i},
                      {"name", info.name},
                      {"type", info.type},
                      {"platform", info.platform},
                      {"driver", info.driver},
                      {"memory_bytes", info.memory_bytes},
                      {"watchdog_s", to_json_value(watchdog.limit)},
                      {"watchdog_assumed", watchdog.assumed},
                      {"watchdog_source", watchdog.source}});
    text += fmt::format("{}  {}{}\n   {}, {}, {} {}\n   watchdog: {}\n", i, info.name,
                        i == best ? "  (the default)" : "", info.type, size_text(info.memory_bytes),
                        info.platform, info.driver, to_text(watchdog));
    if (!options.check) continue;
    const auto fault = fault_of_driver(devices, i);
    if (fault) code = ExitCode::fault_found;
    listed.back()["check_ok"] = !fault;
    listed.back()["check_message"] = fault;
    text += fault ? fmt::format("   check: failed\n{}\n", *fault) : "   check: passed\n";
  }
  print_answer(options.json ? json_text(listed) + '\n' : text);
  return code;
}

}  // namespace stint
