#include "shared/format/encoding.hpp"
#include "shared/platform/child_process.hpp"
#include "shared/platform/cpu_time.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/process.hpp"
#include "shared/store/scratch.hpp"
#include "supervisor/device/workers/worker_channel.hpp"

namespace stint {
namespace {

// Talks to a stint-worker process, with one line of JSON for each message.
class WorkerProcess final : public WorkerChannel {
 public:
  explicit WorkerProcess(const DriverSearch& search)
      : child_(program_beside_this_one("stint-worker"), folder_.path(),
               entries_of(environment_to_search(search, folder_.path()))) {}

  void send(Order order) override {
    // The worker has another current folder, so it needs absolute paths.
    const auto make_absolute = [](std::string& path) {
      if (!path.empty()) path = to_text(absolute_path(to_path(path)));
    };
    if (auto* lend = std::get_if<order::Lend>(&order)) make_absolute(lend->slot);
    if (auto* start = std::get_if<order::Start>(&order)) make_absolute(start->slot);
    child_.send(encode(order));
  }

  std::optional<Report> receive(Seconds timeout) override {
    const auto line = child_.receive(timeout);
    return line ? std::optional(decode<Report>(*line, "the worker's message")) : std::nullopt;
  }

  [[nodiscard]] bool hung_up() const override { return child_.hung_up(); }
  void kill() override { child_.kill(); }
  std::optional<std::string> ending(Seconds timeout) override { return child_.ending(timeout); }
  [[nodiscard]] int id() const override { return child_.id(); }
  [[nodiscard]] Seconds cpu_time() const override { return cpu_time_of(id()); }

 private:
  ScratchFolder folder_;  // This is the worker's current folder, where it puts the sources for the compiler.
  ChildProcess child_;
};

}  // namespace

std::unique_ptr<WorkerChannel> start_worker_process() {
  return start_worker_searching({.environment = driver_environment()});
}

std::unique_ptr<WorkerChannel> start_worker_searching(const DriverSearch& search) {
  return std::make_unique<WorkerProcess>(search);
}

}  // namespace stint
