#include "shared/platform/posix/signal_witness.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <utility>

#include "shared/platform/power.hpp"

namespace stint {
namespace {

// One sender's signals reach the witness at most this long before, and this long after, they reach Stint.
constexpr Seconds witness_lead = 1s;
constexpr Seconds witness_lag = 100ms;

// Neither name may say "stint", which is what a user looks for to signal Stint alone.
void name_witness(const std::vector<std::string>& command) {
  ::prctl(PR_SET_NAME, "signal-witness");
  std::ifstream own("/proc/self/cmdline");
  const auto room = std::string(std::istreambuf_iterator<char>(own), {}).size();
  if (room == 0) return;
  std::string line = "(witness)";
  for (const auto& word : command) line.append(" ").append(word);
  line.resize(room - 1);
  std::ranges::copy(line, program_invocation_name);
}

void witness_signals(int socket) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const sigset_t signals = passed_on_signals();
  std::array<pollfd, 2> news{{{socket, POLLIN, 0}, {::signalfd(-1, &signals, SFD_NONBLOCK), POLLIN, 0}}};
  for (std::map<int, Clock::time_point> had;;) {
    ::poll(news.data(), news.size(), -1);
    for (signalfd_siginfo taken{}; ::read(news[1].fd, &taken, sizeof taken) > 0;)
      had[static_cast<int>(taken.ssi_signo)] = Clock::now();
    if (news[0].revents == 0) continue;
    const auto asked = receive_value<StopSignal>(socket);
    if (!asked) return;
    send_value(socket, asked->time - std::exchange(had[asked->number], {}) < witness_lead);
  }
}

}  // namespace

SignalWitness::SignalWitness(const std::vector<std::string>& command)
    : process_(fork_with_socket([&](int socket) {
        name_witness(command);
        witness_signals(socket);
      })) {}

SignalWitness::~SignalWitness() {
  ::kill(process_.id, SIGKILL);
  ::waitpid(process_.id, nullptr, 0);
  ::close(process_.socket);
}

bool SignalWitness::has_had(const StopSignal& signal) const {
  for (;; nap(5ms)) {
    const bool is_last_try = since(signal.time) > witness_lag;
    send_value(process_.socket, signal);
    if (receive_value<bool>(process_.socket).value_or(false)) return true;
    if (is_last_try) return false;
  }
}

}  // namespace stint
