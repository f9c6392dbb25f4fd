#include "worker/exec/delivery/delivery.hpp"

namespace stint::exec {

Delivery::Delivery(Engine& engine, CommandRunner& runner, RaceResults& races, const LaunchFeed& feed,
                   bool is_cpu, std::function<void(const Difference&)> on_difference)
    : engine_(engine),
      runner_(runner),
      races_(races),
      feed_(feed),
      spin_(is_cpu ? 0s : longest_spin),
      on_difference_(std::move(on_difference)),
      covered_(runner.performed()),
      proven_(covered_) {}

void Delivery::cover_performed(IntegrityCheck::Proof proof) {
  covered_ = runner_.performed();
  looked_ = Clock::now();
  unproven_.push_back({engine_.queue().closed(), covered_, std::move(proof)});
}

void Delivery::tell() {
  const auto before = proven_;
  for (; !unproven_.empty() && unproven_.front().slices <= engine_.queue().ended(); unproven_.pop_front()) {
    IntegrityCheck::verify(unproven_.front().proof);
    proven_ = unproven_.front().last;
  }
  engine_.queue().queues.note_ended(proven_);
  if (engine_.suspender().is_on_trial()) return;
  races_.commit(proven_);
  if (proven_ > before) tell_of_proven();
}

void Delivery::tell_of_proven() {
  if (engine_.suspender().is_on_trial()) return;
  // Each call gets past one more difference.
  while (const auto difference = runner_.deliver(proven_)) on_difference_(*difference);
}

void Delivery::look_and_tell() {
  constexpr Seconds between_looks = 50us;
  if (!feed_.is_idle() && since(looked_) < between_looks) return;
  engine_.queue().retire_ended();
  tell();
  looked_ = Clock::now();
}

void Delivery::await_oldest(Seconds spin) {
  engine_.queue().wait_for_oldest(spin);
  tell();
}

// The queue's own wait would nap, since it takes a further slice to mean that nobody is in a hurry.
bool Delivery::try_soon(CommandNumber command) {
  for (const auto began = Clock::now();;) {
    look_and_tell();
    if (proven_ >= command || since(began) >= spin_) return runner_.delivered() >= command;
  }
}

void Delivery::await(CommandNumber command) {
  if (try_soon(command)) return;
  while (proven_ < command) await_oldest();
}

void Delivery::await_all() {
  while (engine_.queue().in_flight() > 0) await_oldest(longest_spin);
  tell();
  tell_of_proven();
}

}  // namespace stint::exec
