#pragma once

#include <set>

#include "worker/engine/rewritten_kernels.hpp"
#include "worker/engine/turn_runner.hpp"

namespace stint {

struct EngineContext;

// Decides which launches of an attempt stop inside their work-items, and tells the user. Those are the
// launches of kernels that the user has named, or that have proved long, in this run or an earlier one.
//
// An overrun may also be the driver's fault. So the work that overran is first put on trial: it runs with
// stops, and is timed. Unless its first launch proves long, nothing of a trial is kept.
class Suspender {
 public:
  // The arguments must outlive it.
  Suspender(Engine& engine, const EngineContext& context, const Tuning& tuning);

  // While this is false, wants() is too.
  [[nodiscard]] bool is_alert() const { return is_alert_; }
  [[nodiscard]] bool wants(const Module& module, const std::string& kernel, const Cursor& at) const;
  // Runs one turn of a launch that it wants. Returns the cursor after it, whose item is the end of the
  // order's part once that is done. Returns nothing if the kernel cannot be rewritten, and then wants it no
  // more.
  std::optional<Cursor> take_turn(const LongLaunchOrder& order);

  // While this is true, nobody may hear of the attempt's results.
  [[nodiscard]] bool is_on_trial() const { return tried_launches_ > 0; }
  // The attempt must be started again.
  [[noreturn]] static void end_trial();

  // The remaining methods are the engine's.
  void look_at_slices(const Cursor& now);
  [[nodiscard]] bool has_stopped_items() const { return turns_.has_stopped_items(); }
  // No further group begins until those that have begun are done.
  void drain() { is_draining_ = true; }
  [[nodiscard]] std::uint64_t saved_bytes() const { return turns_.saved_bytes(); }
  void add_to(SnapshotRequest& request);
  void restore(const SlotReader& slot, const SlotLayout& layout);

 private:
  [[nodiscard]] bool is_named(const std::string& kernel) const;
  [[nodiscard]] bool is_known(std::uint64_t key, const Cursor& at) const;
  [[nodiscard]] bool is_suspect(const Cursor& at) const;
  bool begin(const LongLaunchOrder& order);
  void judge_trial(const LongLaunchOrder& order, const Cursor& after);
  void note_long(std::uint64_t key, const Cursor& from);
  void announce(const LongLaunchOrder& order);
  void notice(const std::string& text);

  Engine& engine_;
  const EngineContext& context_;
  const Tuning& tuning_;
  RewrittenKernels kernels_;
  TurnRunner turns_;

  bool is_alert_;
  bool is_draining_ = false;
  std::map<std::uint64_t, Cursor> long_kernels_;
  std::set<std::uint64_t> refused_;
  std::set<std::string> notices_;
  int tried_launches_ = 0;
  std::optional<Cursor> tried_from_;  // The launch in progress is on trial, from here on.
};

}  // namespace stint
