#include "worker/queue/pipe_channel.hpp"

#include <thread>

#include "shared/format/encoding.hpp"

namespace stint {

PipeChannel::PipeChannel(int supervisor_id) : pipes_(supervisor_id) {
  std::thread([this] { listen(); }).detach();
}

void PipeChannel::listen() {
  std::string pending;
  while (true) {
    const auto bytes = pipes_.read();
    if (bytes.empty()) exit_at_once(0);
    const auto searched = pending.size();
    pending += bytes;
    for (auto end = pending.find('\n', searched); end != std::string::npos; end = pending.find('\n')) {
      auto order = decode<Order>(std::string_view(pending).substr(0, end), "The supervisor's message");
      pending.erase(0, end + 1);
      const Lock lock(mutex_);
      orders_.push_back(std::move(order));
      arrived_.notify_one();
    }
  }
}

void PipeChannel::send(const Report& report) { pipes_.write(encode(report) + '\n'); }

std::optional<Order> PipeChannel::receive(Seconds timeout) {
  Lock lock(mutex_);
  if (timeout > 0s) {
    const auto end = Clock::now() + timeout;
    while (orders_.empty() && Clock::now() < end) arrived_.wait_until(lock.held(), end);
  }
  if (orders_.empty()) return std::nullopt;
  auto order = std::move(orders_.front());
  orders_.pop_front();
  return order;
}

}  // namespace stint
