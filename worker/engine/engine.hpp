#pragma once

#include <string>
#include <vector>

#include "worker/engine/device_session.hpp"
#include "worker/engine/suspender.hpp"
#include "worker/engine/work_source.hpp"

namespace stint {

// Every attempt of one worker uses these three objects. They outlive the attempt.
struct EngineContext {
  Channel& channel;
  PhaseReporter& phases;
  DeviceSession& session;
};

// Runs one attempt, which goes from a checkpoint until the work ends or the supervisor halts it. A first
// start, a resume and a recovery are all attempts. The engine paces slices, checks that the device did its
// work, and writes checkpoints. It knows launches, memory and a cursor, and leaves all else to a WorkSource.
// Only the worker's main thread may call it.
class Engine {
 public:
  // `read_only_faults` is as for IntegrityCheck.
  Engine(const EngineContext& context, order::Start start, std::vector<std::string> read_only_faults = {});

  // If this throws, destroy nothing that is on the device: the driver may hang while it releases things.
  void run(WorkSource& source);

  // The remaining methods are for the source to call.
  [[nodiscard]] const order::Start& start() const { return start_; }
  [[nodiscard]] const Pacer& pacer() const { return pacer_; }
  [[nodiscard]] SliceQueue& queue() { return queue_; }
  [[nodiscard]] IntegrityCheck& integrity() { return integrity_; }
  [[nodiscard]] Suspender& suspender() { return suspender_; }
  [[nodiscard]] PhaseReporter& phases() const { return context_.phases; }
  [[nodiscard]] KernelLedger& kernels() const { return context_.phases.kernels; }
  [[nodiscard]] const Counters& counters() const { return context_.phases.counters; }

  // Returns false if it had to wait for room. The slice was then sized from old times, and must be planned
  // again.
  [[nodiscard]] bool begin_slice(const SliceOutline& outline);
  // Call this when the slice's commands have been enqueued. `next` is the cursor after the slice.
  // A source that hands results on before the next checkpoint gives the proof that it has just asked for.
  // Once the slice has ended, the proof shows whether the device lived through it and all before it.
  void end_slice(const Cursor& next, std::optional<double> progress,
                 const IntegrityCheck::Proof* proof = nullptr);
  // The next checkpoint at a preferred boundary should not wait until it is due.
  void hurry_checkpoint() { timer_->hurry(); }
  // A source calls this when it has no work until news comes. It lets the slices in flight end, and waits for
  // an order.
  void wait_for_news(const std::string& doing, Seconds timeout);

 private:
  void take_orders(Seconds timeout);
  bool is_checkpoint_due();
  void checkpoint(bool last, bool finished);
  void report_checkpoint(bool last = false, bool finished = false);
  void end_attempt(bool finished);

  EngineContext context_;
  const order::Start start_;
  WorkSource* source_ = nullptr;

  Pacer pacer_;
  SliceQueue queue_;
  IntegrityCheck integrity_;
  Snapshotter snapshotter_;
  Suspender suspender_;
  std::optional<CheckpointTimer> timer_;

  std::optional<order::Lend> lent_;
  std::optional<order::Halt> halt_;
  bool slice_is_careful_ = false;
  // After a failure the slices wait for the first checkpoint, so that some progress is certain.
  bool must_secure_progress_;
};

}  // namespace stint
