#include "tests/engine/mixing_work.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "worker/memory/device_copy.hpp"

namespace stint::engine_test {
namespace {

constexpr std::uint64_t mixed_bytes = 4 * mixed_items;
constexpr const char* mixing_fingerprint = "mixing";

// Both buffers start as 0, 1, 2 and so on.
std::vector<cl_uint> indices() {
  std::vector<cl_uint> values(mixed_items);
  std::iota(values.begin(), values.end(), 0U);
  return values;
}

std::vector<cl_uint> values_by_plain_loop(const Cursor& cursor) {
  auto values = indices();
  for (cl_uint item = 0; item < mixed_items; ++item) {
    const auto steps = step_of(cursor) + (item < cursor.item ? 1 : 0);
    for (cl_uint step = 0; step < steps; ++step) values[item] = values[item] * 69069 + item + step + 1;
  }
  return values;
}

std::vector<cl_uint> values_in(const SlotReader& slot, const Snapshot& snapshot) {
  std::vector<cl_uint> values(mixed_items);
  slot.read(snapshot.layout.payloads.at(0), 0, std::as_writable_bytes(std::span(values)));
  return values;
}

class MixingAttempt final : public Attempt, private WorkSource {
 public:
  MixingAttempt(const EngineContext& context, order::Start start, MixingOptions options)
      : session_(context.session),
        options_(options),
        engine_(context, std::move(start), {"the addends changed"}),
        steps_(std::stoull(engine_.start().work)),
        allowed_steps_(options.waits_for_news ? 0 : steps_),
        cursor_(engine_.start().from.cursor) {}

  // A real worker exits after a failure. This one is destroyed, so its transfers must end first.
  ~MixingAttempt() override {
    for (const Transfer* transfer : {&session_.up, &session_.down}) {
      if (transfer->tasks.last().valid()) transfer->tasks.last().wait();
    }
  }

  void run() override { engine_.run(*this); }

 private:
  void restore(const SlotReader* slot) override {
    upload(values_, slot == nullptr ? indices() : values_in(*slot, engine_.start().from));
    upload(addends_, indices());
    engine_.integrity().watch(0, addends_, mixed_bytes);
  }

  void upload(const cl::Buffer& buffer, std::vector<cl_uint> contents) {
    const auto task = session_.up.tasks.add([this, &buffer, contents = std::move(contents)] {
      session_.up.move(buffer, mixed_bytes, [&](std::uint64_t offset, std::span<std::byte> piece) {
        std::memcpy(piece.data(), &contents.at(offset / 4), piece.size());
      });
    });
    engine_.queue().wait_for(task, "uploading");
  }

  bool advance(bool /*finishing*/) override {
    const auto& until = engine_.start().until;
    if (step_of(cursor_) == steps_ || (until && !cursor_.before(*until))) return false;
    if (step_of(cursor_) >= allowed_steps_) {
      engine_.wait_for_news("waiting for steps", 50ms);
      return true;
    }
    const Launch launch = next_launch();
    const Cursor next =
        launch.end < mixed_items ? Cursor{cursor_.launch, launch.end} : Cursor{{step_of(cursor_) + 1}};
    SliceOutline outline;
    outline.add(launch, engine_.pacer());
    outline.extent.from = cursor_;
    outline.extent.to = next;
    if (!engine_.begin_slice(outline)) return true;

    kernel_.handle.setArg(0, values_);
    kernel_.handle.setArg(1, addends_);
    kernel_.handle.setArg(2, static_cast<cl_uint>(step_of(cursor_)));
    engine_.queue().begin_launch(launch, "mix", true);
    engine_.queue().enqueue(kernel_, 1, box_at(launch.range, launch.at.item, launch.end), launch.range.local);
    engine_.queue().end_launch();
    cursor_ = next;
    engine_.end_slice(cursor_, std::nullopt);
    return true;
  }

  [[nodiscard]] Launch next_launch() const {
    constexpr std::uint64_t group = 8;
    const auto& until = engine_.start().until;
    const auto end = until && until->launch == cursor_.launch ? until->item : mixed_items;
    const Launch rest{
        cursor_, {.global = {mixed_items, 1, 1}, .local = {group, 1, 1}, .has_local = true}, end};
    const auto paced = std::max(group, engine_.pacer().items(rest) / group * group);
    return rest.with_items(std::min({paced, most_slice_items, rest.items()}));
  }

  [[nodiscard]] bool ends_early(bool finishing) const override { return finishing && cursor_.item == 0; }
  [[nodiscard]] Boundary boundary() const override { return {cursor_, cursor_.item == 0}; }
  void hear(const std::string& news) override { allowed_steps_ = std::stoull(news); }

  SnapshotRequest snapshot() override {
    const Payload payload{"values", ElementType::u32, {mixed_items}};
    return {.snapshot = {.cursor = cursor_,
                         .layout = lay_out_slot({payload}, header_bytes_for(payload.name, payload.shape))},
            .memory = {{values_, copy_}},
            .from_copies = options_.from_copies};
  }

  DeviceSession& session_;
  MixingOptions options_;
  Engine engine_;
  std::uint64_t steps_;
  std::uint64_t allowed_steps_;
  Cursor cursor_;
  Kernel kernel_ = session_.module.kernel("mix");
  cl::Buffer values_ = session_.device.new_buffer(mixed_bytes);
  cl::Buffer copy_ = session_.device.new_buffer(mixed_bytes);
  cl::Buffer addends_ = session_.device.new_buffer(mixed_bytes);
};

Slots opened_slots(const Path& path) {
  const SlotFolder folder{path, mixing_fingerprint};
  if (!path_exists(path)) Slots::create(folder, false);
  std::vector<Fault> faults;
  return {folder, survey_slots(path, mixing_fingerprint, faults).at(0)};
}

}  // namespace

void mix_kernel(const KernelCall& call) {
  const auto values = call.buffer(0);
  for (std::size_t item = call.offset[0]; item < call.offset[0] + call.items(); ++item)
    values[item] = values[item] * 69069 + call.buffer(1)[item] + call.value<cl_uint>(2) + 1;
}

Worker::MakeAttempt mixing_attempts(MixingOptions options) {
  return [options](const EngineContext& context, order::Start start) {
    return std::make_unique<MixingAttempt>(context, std::move(start), options);
  };
}

MixingWork::MixingWork(const Path& folder, std::uint64_t steps)
    : steps_(steps), slots_(opened_slots(folder)) {}

void MixingWork::expect_right_values() const {
  const Stored& newest = slots_.newest();
  EXPECT_EQ(values_in(SlotReader(newest.slot, newest.snapshot()), newest.snapshot()),
            values_by_plain_loop(cursor()))
      << "at step " << step_of(cursor()) << ", item " << cursor().item;
}

void MixingWork::commit(Snapshot snapshot, const std::string& device) {
  commits.push_back(snapshot.cursor);
  slots_.commit({.fingerprint = mixing_fingerprint,
                 .sequence = slots_.newest().checkpoint.sequence + 1,
                 .device = device,
                 .snapshot = std::move(snapshot)});
  expect_right_values();
  start_sync();
}

void MixingWork::start_sync() {
  slots_.finish_flush(false);
  if (!slots_.is_flushing()) slots_.start_flush([] {});
}

}  // namespace stint::engine_test
