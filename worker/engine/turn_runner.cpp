#include "worker/engine/turn_runner.hpp"

#include <cstring>

#include "worker/engine/engine.hpp"
#include "worker/kernel/syntax/source_text.hpp"
#include "worker/memory/device_copy.hpp"

namespace stint {
namespace {

// These describe the table of kernels/suspension.cl, in words of 64 bits.
constexpr std::size_t table_head_words = 3;
constexpr std::size_t entry_words = 6;
constexpr double shares_of_fuel = 256;

// A turn with several waves of groups loses less to its last wave. Checkpoints hold them all, so that is
// worth only so much memory.
constexpr std::uint64_t most_waves = 4;
constexpr std::uint64_t cheap_state_bytes = 64 * mib;

// Returns the work-group for a launch that may have any.
Extents own_group(std::uint64_t items, const DeviceInfo& device) {
  const std::uint64_t size = device.is_cpu() ? (items >= 64 * device.compute_units ? 16 : 1)
                                             : (items >= device.filling_items() ? 256 : 64);
  return {std::min(size, device.most_group_items), 1, 1};
}

// Returns `first` of the entry whose first item has this place in the order of the launch's items.
Extents first_of_entry(const Launcher::Request& request, std::uint64_t item) {
  const Range& range = request.part.range;
  const Extents size = request.uneven_global.value_or(range.global);
  const Extents step = range.has_local ? range.local : Extents{1, 1, 1};
  const auto place = item / volume(step);
  const auto across = divide_up(size[0], step[0]);
  const auto down = divide_up(size[1], step[1]);
  return {place % across, place / across % down, place / across / down};
}

std::uint64_t slots_for(std::uint64_t groups, std::uint64_t group_items, std::uint64_t slot_bytes,
                        bool is_timed, const DeviceInfo& device) {
  const auto filling = std::max(device.compute_units, device.filling_items() / group_items);
  auto slots = device.is_cpu() ? device.compute_units : filling;
  if (!is_timed) {
    slots = std::clamp(cheap_state_bytes / slot_bytes, filling, most_waves * filling);
    // A last few groups would have the device to themselves, for as long as all others had it.
    if (groups <= 2 * slots) slots = groups;
  }
  const auto most_bytes = std::min({device.memory_bytes / 8, device.most_buffer_bytes, 2 * gib});
  return std::max<std::uint64_t>(1, std::min({slots, groups, most_bytes / slot_bytes}));
}

}  // namespace

void add_own_payload(SnapshotRequest& request, std::string_view name, std::string bytes) {
  request.own_payloads.push_back({std::string(name), ElementType::u8, {bytes.size()}});
  request.memory.push_back({.contents = std::move(bytes)});
}

std::string read_own_payload(const SlotReader& slot, const SlotLayout& layout, std::string_view name) {
  const auto payload = std::ranges::find(layout.own_payloads, name, &Payload::name);
  if (payload == layout.own_payloads.end()) return {};
  std::string bytes(payload->bytes(), '\0');
  slot.read(*payload, 0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void TurnRunner::reserve_state(std::uint64_t bytes, std::uint64_t kept_bytes) {
  if (bytes <= state_bytes_) return;
  if (kept_bytes == 0) state_ = {};
  const cl::Buffer larger = device_.new_buffer(bytes);
  // Checkpoints would otherwise hold whatever another program has left on the device.
  fill_on_device(engine_.queue(), larger, bytes, std::array<std::byte, 4>{});
  if (kept_bytes > 0) copy_on_device(engine_.queue(), state_, larger, kept_bytes);
  state_ = larger;
  copy_ = {};
  state_bytes_ = bytes;
}

std::span<std::uint64_t> TurnRunner::table_for(const LongLaunchOrder& order, std::uint64_t entries) {
  const auto words = table_head_words + order.argument_bytes.size() + entry_words * entries;
  if (!host_table_ || host_table_->bytes().size() < 8 * words) {
    host_table_.reset();
    host_table_.emplace(device_.context, engine_.queue().queues.ordered(), 16 * words);
    table_ = device_.new_buffer(16 * words);
  }
  const std::span table(reinterpret_cast<std::uint64_t*>(host_table_->bytes().data()), words);
  std::ranges::fill(table, 0);
  std::ranges::copy(order.argument_bytes, table.begin() + table_head_words);
  return table;
}

Seconds TurnRunner::run(const LongLaunchOrder& order, Kernel& kernel, std::span<std::uint64_t> table,
                        std::uint64_t fuel, const SliceOutline& outline,
                        const std::function<void()>& enqueue) {
  const auto& request = order.request;
  const Range& range = request.part.range;
  const Extents size = request.uneven_global.value_or(range.global);
  const Extents group = range.has_local ? range.local : request.shown_group.value_or(Extents{1, 1, 1});
  const auto& offset = request.offset;
  const std::array<cl_ulong, 16> numbers{size[0],
                                         size[1],
                                         size[2],
                                         offset[0],
                                         offset[1],
                                         offset[2],
                                         group[0],
                                         group[1],
                                         group[2],
                                         range.dimensions,
                                         table_head_words + order.argument_bytes.size(),
                                         parts_.halvings,
                                         parts_.step[0],
                                         parts_.step[1],
                                         parts_.step[2]};
  auto index = static_cast<cl_uint>(order.argument_bytes.size());
  kernel.handle.setArg(index++, state_);
  kernel.handle.setArg(index++, table_);
  kernel.handle.setArg(index++, sizeof numbers, numbers.data());
  kernel.handle.setArg(index, static_cast<cl_int>(fuel));

  SliceQueue& queue = engine_.queue();
  queue.wait_until_at_most(0);
  const double before = engine_.counters().kernel_s;
  while (!engine_.begin_slice(outline)) continue;
  const auto& ordered = queue.queues.ordered();
  ordered.enqueueWriteBuffer(table_, CL_FALSE, 0, table.size_bytes(), table.data());
  enqueue();
  ordered.enqueueReadBuffer(table_, CL_FALSE, 0, table.size_bytes(), table.data());
  const auto proof = engine_.integrity().ask_for_proof();
  engine_.end_slice(outline.extent.to, order.progress, &proof);
  queue.wait_until_at_most(0);
  IntegrityCheck::verify(proof);
  return Seconds(engine_.counters().kernel_s - before);
}

// A group with no items only tells the sizes that the driver's compiler has chosen.
std::uint64_t TurnRunner::ask_for_slot_bytes(const LongLaunchOrder& order, Built& built,
                                             const Extents& group) {
  const auto local_bytes =
      built.kernel->handle.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(order.module.main().device);
  if (local_bytes > device_.info.local_memory_bytes)
    throw suspend::Refusal("it leaves none of the local memory to Stint, which needs 32 bytes");
  reserve_state(page_bytes, 0);
  const auto table = table_for(order, 1);
  SliceOutline outline;
  outline.extent.to = order.request.part.at;
  cl_int status = CL_SUCCESS;
  run(order, *built.kernel, table, 1, outline, [&] {
    try {
      engine_.queue().enqueue(*built.kernel, 3, parts_.box(1), parts_.size);
    } catch (const cl::Error& error) {
      status = error.err();
    }
  });
  if (status != CL_SUCCESS)
    throw suspend::Refusal(fmt::format("the driver does not launch Stint's version of it: {}",
                                       failure_of("clEnqueueNDRangeKernel", status).what()));
  // Intel's CPU runtime gives sub-groups of one item to code that it cannot vectorize, whatever it has
  // promised.
  const auto promised = table[2] == 0 ? 0 : sub_group_size(*built.kernel, order.module.main().device, group);
  if (promised != 0 && promised != table[2])
    throw suspend::Refusal("the driver gives Stint's version of it sub-groups of another size");
  return table[1] + round_up(table[0] * volume(group), 128);
}

void TurnRunner::begin(const LongLaunchOrder& order, const RewrittenKernel& rewritten, bool is_timed) {
  const Launch& part = order.request.part;
  const Extents group = part.range.has_local ? part.range.local
                        : restored_          ? Extents{restored_->groups.group_items(), 1, 1}
                                             : own_group(part.range.items(), device_.info);
  parts_ = part.range.has_local && rewritten.has_loose_groups ? parts_of_groups(part.range, device_.info)
                                                              : GroupParts{group};
  Built& built = builds_.build(order, rewritten, parts_.size);
  order.set_arguments(built.kernel);
  const auto slot_bytes = ask_for_slot_bytes(order, built, group);
  if (restored_ && restored_->slot_bytes != slot_bytes) {
    refuse(
        "The checkpoint has stopped work-items of kernel '{}', which {} lays out in another way.\n"
        "Resume the run on the device that it was stopped on.",
        order.name, device_.info.name);
  }
  if (slot_bytes > device_.info.most_buffer_bytes)
    throw suspend::Refusal(fmt::format("one work-group's variables take {}", size_text(slot_bytes)));
  StoppedGroups groups =
      restored_ ? std::move(restored_->groups) : StoppedGroups(part.at.item, volume(group));
  restored_.reset();
  running_ = Running{rewritten.key, &built, group, slot_bytes, 0, std::move(groups)};
  choose_slots(order, is_timed);
}

void TurnRunner::choose_slots(const LongLaunchOrder& order, bool is_timed) {
  auto& [key, built, group, slot_bytes, slots, groups] = *running_;
  const auto end = std::max(order.request.part.end, groups.begun());
  const auto left = groups.groups().size() + divide_up(end - groups.begun(), volume(group));
  slots = std::max(groups.used_slots(), slots_for(left, volume(group), slot_bytes, is_timed, device_.info));
  reserve_state(slots * slot_bytes, groups.used_slots() * slot_bytes);
}

Cursor TurnRunner::take_turn(const LongLaunchOrder& order, bool admits_groups) {
  auto& [key, built, group, slot_bytes, slots, groups] = *running_;
  const Launch& part = order.request.part;
  if (admits_groups || groups.groups().empty()) groups.admit(slots, part.end);
  const auto table = table_for(order, groups.groups().size());
  const auto entries = table.last(entry_words * groups.groups().size());
  for (std::size_t at = 0; const auto& one : groups.groups()) {
    std::ranges::copy(first_of_entry(order.request, one.first), &entries[at]);
    entries[at + 3] = one.slot * slot_bytes;
    entries[at + 4] = one.items | (one.running == 0 ? std::uint64_t{1} << 32 : 0);
    at += entry_words;
  }

  const auto items = groups.running_items();
  auto fuel = built->pacer.fuel(items);
  // A failure among plain slices says nothing about turns.
  if (const auto& window = engine_.pacer().failure_window();
      engine_.pacer().is_careful(part.at) && window->to.fuel > 0)
    fuel = std::clamp<std::uint64_t>(window->most_work / items, 1, fuel);
  Cursor after = part.at;
  after.begun = groups.begun();
  after.fuel += fuel;
  SliceOutline outline;
  outline.extent = {.from = part.at,
                    .to = after,
                    .launches = 1,
                    .most_work = items * fuel,
                    .first = part.at,
                    .first_end = groups.begun(),
                    .kernel = order.name,
                    .kernel_key = key};
  outline.forecast.likely = built->pacer.target();
  const LaunchPiece piece{built->kernel, 3, parts_.box(groups.groups().size()), parts_.size};
  TurnPacer::Turn turn{fuel};
  turn.time = run(order, *piece.kernel, table, fuel, outline, [&] { order.enqueue(piece); });
  const auto kernel = engine_.kernels().id_of(order.name);
  engine_.kernels().count_part(kernel, part.at, false);
  engine_.kernels().add_time(kernel, part.at, turn.time, turn.time);
  if (table[2] != 0) {
    fail(ExitCode::gave_up,
         "Kernel '{}' was stopped with a pointer that was both the end of one buffer and the start of "
         "another.\n"
         "Those lie apart now, so Stint cannot tell which is meant. Have the kernel keep an index in its "
         "place.",
         order.name);
  }

  std::vector<std::uint64_t> running;
  for (std::size_t at = entry_words - 1; at < entries.size(); at += entry_words) {
    running.push_back(entries[at] & 0xFFFF'FFFF);
    turn.has_stopped |= running.back() > 0;
    turn.burnt += static_cast<double>(entries[at] >> 32) / shares_of_fuel * static_cast<double>(fuel);
  }
  // The time of a turn in which the driver may have compiled is not known.
  if (turn.time > 0s) built->pacer.record(turn);
  groups.end_turn(running, turn.time);
  after.item = turn.has_stopped ? groups.groups().front().first : groups.begun();
  if (!turn.has_stopped) after.fuel = after.begun = 0;
  return after;
}

std::optional<std::uint64_t> TurnRunner::restored_kernel() const {
  return restored_ ? std::optional(restored_->key) : std::nullopt;
}

std::uint64_t TurnRunner::saved_bytes() const {
  const auto& launch = restored_ ? restored_ : running_;
  return launch ? launch->groups.used_slots() * launch->slot_bytes : 0;
}

void TurnRunner::add_to(SnapshotRequest& request) {
  if (!has_stopped_items()) return;
  const Running& launch = restored_ ? *restored_ : *running_;
  auto numbers = launch.groups.to_numbers();
  numbers.insert(numbers.begin(), {launch.key, launch.slot_bytes});
  add_own_payload(request, groups_payload,
                  {reinterpret_cast<const char*>(numbers.data()), 8 * numbers.size()});
  request.own_payloads.push_back({std::string(frames_payload), ElementType::u8, {saved_bytes()}});
  // A source that makes room for its copies does so for this one too.
  request.from_copies &= state_bytes_ <= 4 * cheap_state_bytes;
  if (request.from_copies && !request.make_room && copy_() == nullptr)
    copy_ = device_.new_buffer(state_bytes_);
  request.memory.push_back({state_, copy_});
}

void TurnRunner::restore(const SlotReader& slot, const SlotLayout& layout, Transfer& up) {
  const auto bytes = read_own_payload(slot, layout, groups_payload);
  const auto frames = std::ranges::find(layout.own_payloads, frames_payload, &Payload::name);
  if (bytes.size() < 16 || frames == layout.own_payloads.end()) return;
  std::vector<std::uint64_t> numbers(bytes.size() / 8);
  std::memcpy(numbers.data(), bytes.data(), 8 * numbers.size());
  restored_ = Running{
      .key = numbers[0], .slot_bytes = numbers[1], .groups = StoppedGroups(std::span(numbers).subspan(2))};
  reserve_state(std::max(frames->bytes(), page_bytes), 0);
  const auto task = up.tasks.add([&, made = engine_.queue().queues.mark()] {
    sleep_until_complete(made);
    up.move(state_, frames->bytes(),
            [&](std::uint64_t offset, std::span<std::byte> piece) { slot.read(*frames, offset, piece); });
  });
  engine_.queue().wait_for(task, "restoring the stopped work-items");
}

}  // namespace stint
