#include "shared/platform/child_process.hpp"

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/piped_process.hpp"
#include "shared/platform/power.hpp"

namespace stint {

// Transfers end only within exchange(), on the caller's thread.
struct ChildProcess::State {
  State(const Path& program, const Path& folder, const std::vector<std::string>& variables)
      : process(program, folder, variables, input, output) {}

  void start_writing() {
    if (!sending.empty() || unsent.empty()) return;
    sending = std::exchange(unsent, {});
    boost::asio::async_write(input, boost::asio::buffer(sending), [this](auto /*error*/, auto /*bytes*/) {
      sending.clear();
      start_writing();
    });
  }

  // Waits at most `timeout` for a transfer. It reads only once, so a child that never pauses cannot hold it.
  void exchange(Seconds timeout) {
    if (!closed && !std::exchange(is_reading, true)) {
      output.async_read_some(boost::asio::buffer(piece), [this](auto error, std::size_t bytes) {
        received.append(piece.data(), bytes);
        is_reading = false;
        // Windows may cancel a read when the thread that started it ends, and another thread may then go on.
        closed = error && error != boost::asio::error::operation_aborted;
      });
    }
    transfers.restart();
    transfers.run_one_for(std::chrono::ceil<Clock::duration>(timeout));
    transfers.poll();
  }

  std::string unsent;
  std::string received;
  bool is_reading = false;
  bool closed = false;
  std::optional<std::string> ending;  // once this is set, the id may be another process's
  // The system may use these two buffers for as long as `transfers` lives.
  std::string sending;
  std::array<char, 16 * kib> piece{};
  boost::asio::io_context transfers;
  boost::asio::writable_pipe input{transfers};
  boost::asio::readable_pipe output{transfers};
  PipedProcess process;
};

ChildProcess::ChildProcess(const Path& program, const Path& folder,
                           const std::vector<std::string>& variables) try
    : state_(std::make_unique<State>(program, folder, variables)) {
} catch (const std::runtime_error& cause) {
  if (!folder.empty() && is_file(program))
    fail(ExitCode::no_device, "Cannot start {} in {}: {}.", to_text(program), to_text(folder), cause.what());
  fail(ExitCode::no_device, "Cannot start {}: {}.\nKeep Stint's two programs together in one folder.",
       to_text(program), cause.what());
}

ChildProcess::~ChildProcess() {
  kill();
  if (state_->ending) return;
  try {
    std::thread([process = state_->process] {
      for (Seconds pause = 1ms; !process.ending(); pause = std::min<Seconds>(2 * pause, 1s)) nap(pause);
    }).detach();
  } catch (const std::system_error&) {
    // With no thread to be had, the system reaps the child when this process ends.
  }
}

int ChildProcess::id() const { return state_->process.id(); }

void ChildProcess::send(std::string_view line) {
  state_->unsent.append(line).push_back('\n');
  state_->start_writing();
  state_->exchange(0s);
}

std::optional<std::string> ChildProcess::receive(Seconds timeout) {
  auto& state = *state_;
  const auto start = Clock::now();
  bool timed_out = false;
  for (std::size_t searched = 0;;) {
    if (const auto end = state.received.find('\n', searched); end != std::string::npos) {
      auto line = state.received.substr(0, end);
      state.received.erase(0, end + 1);
      return line;
    }
    if (state.closed || timed_out) return std::nullopt;
    searched = state.received.size();
    const auto left = std::clamp<Seconds>(timeout - since(start), 0s, 1h);
    state.exchange(left);
    timed_out = left == 0s && state.received.size() == searched;
  }
}

bool ChildProcess::hung_up() const {
  return state_->closed && state_->received.find('\n') == std::string::npos;
}

void ChildProcess::kill() {
  if (!state_->ending) state_->process.kill();
}

std::optional<std::string> ChildProcess::ending(Seconds timeout) {
  for (const auto start = Clock::now(); !state_->ending; nap(1ms)) {
    state_->ending = state_->process.ending();
    if (state_->ending || since(start) >= timeout) break;
  }
  return state_->ending;
}

}  // namespace stint
