#include "shared/platform/watchdog.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/watched_worker.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode devices_command(const Options& options) {
  WatchedWorker worker(start_worker_process());
  const auto devices = list_devices_with(worker);
  worker.end();
  const auto best = find_device(devices, choose_devices(devices, {}).front());

  Json listed = Json::array();
  std::string text;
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
  }
  print_answer(options.json ? json_text(listed) + '\n' : text);
  return ExitCode::done;
}

}  // namespace stint
