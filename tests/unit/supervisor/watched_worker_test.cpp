#include "supervisor/device/workers/watched_worker.hpp"

#include <deque>

#include "tests/unit/error_of.hpp"

namespace stint {
namespace {

// A worker that has sent these reports, and then died.
class DeadWorker final : public WorkerChannel {
 public:
  explicit DeadWorker(std::deque<Report> reports) : reports_(std::move(reports)) {}

  void send(Order /*order*/) override {}
  std::optional<Report> receive(Seconds /*timeout*/) override {
    if (reports_.empty()) return std::nullopt;
    Report first = std::move(reports_.front());
    reports_.pop_front();
    return first;
  }
  [[nodiscard]] bool hung_up() const override { return reports_.empty(); }
  void kill() override {}
  std::optional<std::string> ending(Seconds /*timeout*/) override { return "crashed"; }
  [[nodiscard]] int id() const override { return 1; }
  [[nodiscard]] Seconds cpu_time() const override { return {}; }

 private:
  std::deque<Report> reports_;
};

TEST(WatchedWorker, IsHeardBeforeItFailsDuringAnotherWait) {
  WatchedWorker worker(std::make_unique<DeadWorker>(
      std::deque<Report>{report::Notice{"Its last bits may differ."}, report::FoundLong{{.key = 7}}}));
  std::vector<std::string> heard;
  std::promise<void> endless;
  worker.watch_during(endless.get_future(), [&] {
    for (const auto& text : worker.take_notices()) heard.push_back(text);
    for (const auto& kernel : worker.take_long_kernels()) heard.push_back(std::to_string(kernel.key));
  });
  EXPECT_THAT(heard, testing::ElementsAre("Its last bits may differ.", "7"));
  EXPECT_THAT([&] { worker.await_checkpoint([] {}); },
              testing::ThrowsMessage<WorkerFailure>(HasSubstr("the worker crashed")));
}

}  // namespace
}  // namespace stint
