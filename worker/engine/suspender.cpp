#include "worker/engine/suspender.hpp"

#include "worker/engine/engine.hpp"
#include "worker/kernel/syntax/source_text.hpp"

namespace stint {
namespace {

// The user hears once that a kernel may be endless, when a work-group has run for the less of these.
constexpr Seconds endless_time = 20s;
constexpr double endless_limits = 10;

}  // namespace

Suspender::Suspender(Engine& engine, const EngineContext& context, const Tuning& tuning)
    : engine_(engine),
      context_(context),
      tuning_(tuning),
      turns_(engine, context.session.device),
      is_alert_(!tuning.suspended.empty() || !tuning.long_kernels.empty() ||
                (tuning.failure_window && tuning.failure_window->is_on_trial)) {
  for (const auto& [key, from] : tuning.long_kernels) long_kernels_.emplace(key, from);
  context_.phases.long_launch.reset();
}

bool Suspender::is_named(const std::string& kernel) const {
  return std::ranges::any_of(tuning_.suspended,
                             [&](const std::string& name) { return name == kernel || name == "all"; });
}

bool Suspender::is_known(std::uint64_t key, const Cursor& at) const {
  const auto found = long_kernels_.find(key);
  return found != long_kernels_.end() && !at.before(found->second);
}

bool Suspender::is_suspect(const Cursor& at) const {
  return engine_.pacer().is_careful(at) && tuning_.failure_window->is_on_trial && !engine_.start().until;
}

bool Suspender::wants(const Module& module, const std::string& kernel, const Cursor& at) const {
  if (!is_alert_) return false;
  const auto key = module.key_of(kernel);
  return at.fuel > 0 || tried_from_ ||
         (!refused_.contains(key) && (is_named(kernel) || is_known(key, at) || is_suspect(at)));
}

bool Suspender::begin(const LongLaunchOrder& order) {
  const Cursor& at = order.request.part.at;
  const auto key = turns_.restored_kernel().value_or(order.module.key_of(order.name));
  const bool is_trial = at.fuel == 0 && !is_named(order.name) && !is_known(key, at);
  engine_.queue().wait_until_at_most(0);
  try {
    // One crash may have had another cause.
    if (at.fuel == 0 && std::ranges::count(tuning_.crashed_builds, key) > 1)
      throw suspend::Refusal("the driver's compiler crashes on Stint's version of it");
    const RewrittenKernel* rewritten = kernels_.find(key);
    if (rewritten == nullptr) {
      engine_.queue().allow_for_build();
      rewritten = kernels_.rewrite(order.module, order.name);
    }
    if (rewritten == nullptr) {
      refused_.insert(key);
      if (is_trial || std::ranges::count(tuning_.suspended, "all") > 0) return false;
      throw suspend::Refusal("it has no loop that could be long");
    }
    turns_.begin(order, *rewritten, is_trial);
  } catch (const suspend::Refusal& refusal) {
    if (at.fuel > 0)
      refuse("The checkpoint has stopped work-items of kernel '{}', which cannot go on here: {}.", order.name,
             refusal.what());
    refused_.insert(key);
    kernels_.forget(key);
    notice(fmt::format("Kernel '{}' cannot stop inside its work-items: {}.", order.name, refusal.what()));
    return false;
  }
  if (is_trial) {
    ++tried_launches_;
    tried_from_ = at;
  } else {
    announce(order);
  }
  return true;
}

void Suspender::announce(const LongLaunchOrder& order) {
  engine_.kernels().treat(
      engine_.kernels().id_of(order.name), Treatment::suspended,
      is_named(order.name) ? "--suspend names it" : "its work-items are too long for one launch");
  std::string doubt;
  if (order.module.traits().relaxes_math) {
    doubt = " It is built with relaxed math, so its last bits may differ from those without Stint.";
  } else if (const auto& place = kernels_.find(turns_.kernel())->doubtful_product; !place.empty()) {
    doubt = fmt::format(
        " The driver may fuse the product at {} into a later sum, so its last bits may differ from those "
        "without Stint.",
        place);
  }
  notice(fmt::format("Kernel '{}' now stops inside its work-items{}.{}", order.name,
                     is_named(order.name) ? "" : ", since they are too long for one launch", doubt));
}

std::optional<Cursor> Suspender::take_turn(const LongLaunchOrder& order) {
  if (!turns_.has_begun() && !begin(order)) return std::nullopt;
  const Cursor after = turns_.take_turn(order, !is_draining_);
  const StoppedGroups& groups = turns_.groups();
  context_.phases.cursor = after;
  context_.phases.long_launch = {order.name, groups.time().count()};
  if (tried_from_) judge_trial(order, after);
  if (after.fuel > 0 &&
      groups.longest() > std::min(endless_time, endless_limits * tuning_.watchdog.value_or(endless_time))) {
    notice(fmt::format(
        "Kernel '{}' has long work-items that have not ended yet. If you did not expect that, it may be "
        "endless. `stint status` shows how long it has run, and `stint stop` keeps its work.",
        order.name));
  }
  if (after.fuel > 0) return after;
  is_draining_ = false;
  if (after.item < order.request.part.end) return after;
  turns_.end();
  tried_from_.reset();
  context_.phases.long_launch.reset();
  return after;
}

void Suspender::judge_trial(const LongLaunchOrder& order, const Cursor& after) {
  const StoppedGroups& groups = turns_.groups();
  if (groups.longest() > engine_.pacer().ceiling()) {
    note_long(order.module.key_of(order.name), *std::exchange(tried_from_, {}));
    if (std::exchange(tried_launches_, 0) > 1) end_trial();
    turns_.widen(order);
    return announce(order);
  }
  if (!after.before(tuning_.failure_window->to)) end_trial();
}

void Suspender::end_trial() {
  throw DeviceFailure("Stint has timed the work-items that were running then",
                      report::Failed::Kind::trial_over);
}

void Suspender::note_long(std::uint64_t key, const Cursor& from) {
  if (!long_kernels_.emplace(key, from).second) return;
  is_alert_ = true;
  context_.channel.send(report::FoundLong{{key, from}});
}

void Suspender::look_at_slices(const Cursor& now) {
  // A slice that came near the limit is run again, and that is safer with stops.
  for (const InFlight& slice : engine_.queue().take_long_slices())
    note_long(slice.kernel_key, engine_.queue().doubtful() ? slice.from : now);
  if (is_on_trial() && !tried_from_ && !is_suspect(now)) end_trial();
}

void Suspender::add_to(SnapshotRequest& request) {
  if (kernels_.stored().empty()) return;
  add_own_payload(request, kernels_payload, kernels_.stored());
  turns_.add_to(request);
}

void Suspender::restore(const SlotReader& slot, const SlotLayout& layout) {
  auto stored = read_own_payload(slot, layout, kernels_payload);
  if (stored.empty()) return;
  kernels_.restore(std::move(stored));
  for (const auto& kernel : kernels_.all()) long_kernels_.emplace(kernel.key, Cursor());
  is_alert_ = true;
  turns_.restore(slot, layout, context_.session.up);
}

void Suspender::notice(const std::string& text) {
  if (notices_.insert(text).second) context_.channel.send(report::Notice{text});
}

}  // namespace stint
