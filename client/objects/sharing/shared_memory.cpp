#include "client/objects/sharing/shared_memory.hpp"

#include <algorithm>
#include <functional>
#include <iterator>

#include "client/objects/sharing/joined_arrays.hpp"
#include "shared/base/error.hpp"
#include "shared/journal/stored/array_mark.hpp"
#include "shared/platform/files.hpp"

namespace stint::client {
namespace {

// The program may poll a kept map up to the first size, and an array with no map up to the second.
constexpr std::uint64_t largest_polled_map = mib;
constexpr std::uint64_t largest_polled_array = 256;
// An array of more than this size, which the program has not touched before this many uses, is compared only
// at its first use after each wait. The next wait checks that this has missed nothing.
constexpr std::uint64_t largest_cheap_comparison = 256 * kib;
constexpr std::uint64_t uses_before_trust = 8;
// This counts the waits in all contexts, since several may have been lent one array.
std::atomic<std::uint64_t> program_waits = 1;

std::uint64_t offset_in_root(const Memory& memory) {
  return memory.parent ? memory.offset + offset_in_root(*memory.parent) : 0;
}

SharedMemory::Use use_of_whole(Memory& memory, bool writes) {
  const auto begin = offset_in_root(memory);
  return {memory.root().id, {begin, begin + memory.bytes}, writes};
}

bool may_write(const journal::Launch& launch, const KernelDescription& kernel, const Memory& memory) {
  if (memory.kernel_access() == CL_MEM_READ_ONLY) return false;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const auto& argument = launch.arguments[i];
    if (argument.kind != journal::Argument::Kind::memory || argument.number != memory.id) continue;
    const Parameter& parameter = kernel.parameters.at(i);
    const bool is_const = parameter.kind == Parameter::Kind::image
                              ? parameter.access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY
                              : parameter.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                    (parameter.type_qualifier & CL_KERNEL_ARG_TYPE_CONST) != 0;
    if (!is_const || parameter.may_lose_const) return true;
  }
  return false;
}

Part without_ownership(Part part) {
  part.memory = {std::shared_ptr<void>(), part.memory.get()};
  return part;
}

}  // namespace

SharedMemory::SharedMemory(Context& context)
    : context_(context), may_trust_(!path_exists(journal::changing_arrays_mark(meeting_folder()))) {}

SharedMemory::Use SharedMemory::use_of(const Part& part, bool writes) {
  Use use = use_of_whole(*part.memory, writes);
  if (part.memory->image) return use;
  const auto& [id, origin, row_pitch, slice_pitch] = part.place;
  use.range.begin += origin[2] * slice_pitch + origin[1] * row_pitch + origin[0];
  use.range.end = use.range.begin + HostRegion{nullptr, part.size, row_pitch, slice_pitch}.extent();
  return use;
}

// An image goes back and forth whole.
ByteRange SharedMemory::View::in_mirror(const ByteRange& in_root) const {
  if (part.memory->image) return {0, host.extent()};
  const ByteRange inside = in_root.within(range);
  return {inside.begin - range.begin, inside.end - range.begin};
}

std::pair<Part, HostRegion> SharedMemory::View::piece(const ByteRange& bytes, const std::byte* start) const {
  if (part.memory->image)
    return {part, {host_bytes(start, 0).start, host.size, host.row_pitch, host.slice_pitch}};
  return {run_of(part.memory, part.place.origin[0] + bytes.begin, bytes.bytes()),
          host_bytes(start + bytes.begin, bytes.bytes())};
}

Sender SharedMemory::untimed() const { return {context_.connection}; }

// The worker tries the driver out, so it is asked only once the answer matters.
const journal::Sharing& SharedMemory::sharing() {
  if (sharing_) return *sharing_;
  const auto answer = std::make_shared<std::string>();
  untimed().send(journal::AskSharing{}, {.answer = answer});
  context_.connection.wait_for(context_.connection.transport().last_sent());
  return sharing_.emplace(
      journal::decode<journal::Sharing>(journal::decode<journal::DriverAnswer>(*answer).bytes));
}

bool SharedMemory::is_shared_map(const Memory& memory) {
  const auto& found = sharing();
  if (memory.host_pointer != nullptr || (memory.image && !found.images)) return false;
  return (memory.flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? found.allocated_maps : found.other_maps;
}

void SharedMemory::add_view(ObjectId root, View view) {
  for (auto& [other_root, other] : views_) {
    if (other_root == root || !other.host.may_overlap(view.host)) continue;
    check_trust(other);
    view.is_aliased = other.is_aliased = true;
  }
  views_.emplace(root, std::move(view));
}

// Afterwards the view's bytes in the program's memory hold all that commands have written by other ways.
void SharedMemory::await_other_writers(const View& view) {
  context_.connection.wait_for_reads_into(view.host);
  if (!view.is_aliased) return;
  const ObjectId own_root = view.part.memory->root().id;
  for (auto& [root, other] : views_) {
    if (root == own_root || !other.mirror || !other.host.may_overlap(view.host)) continue;
    read_changes(untimed(), other);
    context_.connection.wait_for(other.last_read);
  }
}

bool SharedMemory::add_array(const Part& whole, const HostRegion& host) {
  const auto& found = sharing();
  const Memory& memory = *whole.memory;
  const bool is_shared = found.array_alignment != 0 &&
                         reinterpret_cast<std::uintptr_t>(host.start) % found.array_alignment == 0 &&
                         memory.bytes % std::max(found.array_size_multiple, 1U) == 0;
  if (memory.image ? !is_shared || !found.images : !is_shared && !found.copies_arrays_at_first_use)
    return false;
  add_view(memory.id, View{.kind = is_shared ? View::Kind::array : View::Kind::array_until_first_use,
                           .part = without_ownership(whole),
                           .host = host,
                           .range = {0, memory.bytes}});
  return true;
}

void SharedMemory::remove(const Memory& memory) noexcept {
  CommandNumber last_read = 0;
  status_of([&] {
    const Lock turn(context_.connection.turn);
    const Memory* root = &memory;
    while (root->parent) root = root->parent.get();
    for (auto [next, end] = views_.equal_range(root->id); next != end;) {
      const auto place = next++;
      if (place->second.part.memory.get() != &memory) continue;
      auto node = views_.extract(place);
      View& view = node.mapped();
      if (view.kind != View::Kind::array) continue;
      check_trust(view);
      // A program may release a buffer before it waits for the kernel that fills its array.
      read_changes(untimed(), view);
      last_read = view.last_read;
    }
  });
  status_of([&] { context_.connection.wait_for(last_read); });
}

SharedMemory::View* SharedMemory::array_of(const Part& part) {
  const auto found = views_.find(part.memory->root().id);
  return found != views_.end() && found->second.kind != View::Kind::map ? &found->second : nullptr;
}

bool SharedMemory::map(const Sender& sender, const Part& part, const HostRegion& host, bool is_written) {
  if (View* array = array_of(part)) {
    ++array->maps;
    read_changes(sender, *array);
    return true;
  }
  if (part.memory->host_pointer != nullptr) return false;
  // The caller's read must not overwrite what the program has written through another map of these bytes.
  const Use use = use_of(part, false);
  for (auto [next, end] = views_.equal_range(use.root); next != end; ++next) {
    if (next->second.mirror) upload_changes(untimed(), next->second, use.range);
  }
  add_view(use.root, View{.part = without_ownership(part),
                          .host = host,
                          .host_owner = part.memory->host_copy(),
                          .range = use.range,
                          .is_written = is_written,
                          .maps = 1});
  return false;
}

bool SharedMemory::unmap(const Sender& sender, const Part& part, const HostRegion& host, bool is_written) {
  const Use use = use_of(part, true);
  if (View* array = array_of(part)) {
    --array->maps;
    // A garbage collector may free the array before it ends a map that was for reading.
    if (array->mirror && is_written) upload_changes(sender, *array, use.range);
    return true;
  }
  // The newest of several maps at one address is the one that ends, as in Memory::take_map.
  const auto [first, end] = views_.equal_range(use.root);
  const auto found = std::find_if(
      std::make_reverse_iterator(end), std::make_reverse_iterator(first), [&](const auto& entry) {
        return entry.second.part.memory == part.memory && entry.second.host.start == host.start;
      });
  if (found.base() == first) return false;
  auto node = views_.extract(std::prev(found.base()));
  if (!node.mapped().mirror) return false;
  if (upload_changes(sender, node.mapped(), use.range)) after({&use, 1});
  return true;
}

bool SharedMemory::transfer(const Sender& sender, const Part& part, const HostRegion& host, bool is_upload) {
  // A transfer between an array and its own buffer is OpenCL's other way to make the two agree.
  const Use use = use_of(part, is_upload);
  if (View* array = array_of(part); array != nullptr && array->kind == View::Kind::array &&
                                    !part.memory->image && part.place.row_pitch == 0 &&
                                    host.start == array->host.start + use.range.begin) {
    if (!is_upload) read_changes(sender, *array);
    if (is_upload && array->mirror) upload_changes(sender, *array, use.range);
    return true;
  }
  if (!is_in_use_) return false;
  for (auto& [root, view] : views_) {
    if (!view.mirror || !view.host.may_overlap(host)) continue;
    if (!is_upload) check_trust(view);
    read_changes(untimed(), view);
    context_.connection.wait_for(view.last_read);
    view.has_had_changes = view.has_had_changes || !is_upload;
  }
  return false;
}

void SharedMemory::launch(const Sender& sender, const journal::Launch& launch, bool judged,
                          const KernelDescription& kernel, std::span<const std::shared_ptr<Object>> objects) {
  if (views_.empty()) return sender.send(launch, {}, judged);
  std::vector<Use> uses;
  std::vector<ArrayArgument> aliased;
  for (const auto& object : objects) {
    auto* memory = dynamic_cast<Memory*>(object.get());
    const auto found = memory != nullptr ? views_.find(memory->root().id) : views_.end();
    if (found == views_.end()) continue;
    uses.push_back(use_of_whole(*memory, may_write(launch, kernel, *memory)));
    // No driver promises that a kernel sees its own writes in an image.
    const View& view = found->second;
    if (!view.is_aliased || memory->image || view.kind == View::Kind::array_until_first_use) continue;
    if (view.kind == View::Kind::array || is_shared_map(*memory))
      aliased.push_back({memory, memory->host_copy().get(), uses.back().writes});
  }
  before(uses);
  if (aliased.size() < 2) {
    sender.send(launch, {}, judged);
    return after(uses);
  }
  JoinedArrays arrays(context_.connection, launch, std::move(aliased));
  if (arrays.has_any_apart()) bring_up_to_date(uses);
  const auto sum = arrays.sum_of_overlaps_apart();
  arrays.send(sender, judged);
  after(uses);
  if (arrays.has_any_apart()) bring_up_to_date(uses);
  if (arrays.sum_of_overlaps_apart() == sum) return;
  refuse(
      "Kernel '{}' gets CL_MEM_USE_HOST_PTR buffers that overlap, and writes where they do. Stint must give "
      "it "
      "parts of one buffer for that, which the driver refuses.\nPass one buffer and an offset, or let the "
      "arrays start a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN bits apart.",
      kernel.name);
}

void SharedMemory::bring_up_to_date(std::span<const Use> uses) {
  for (const Use& use : uses) {
    for (auto [next, end] = views_.equal_range(use.root); next != end; ++next) {
      read_changes(untimed(), next->second);
      context_.connection.wait_for(next->second.last_read);
    }
  }
}

void SharedMemory::start_mirror(View& view) {
  await_other_writers(view);
  view.mirror = std::make_shared<Mirror>(view.host.start, view.host.extent());
  view.compared_after = program_waits;
  is_in_use_ = true;
  if (!view.is_written) return;
  const auto [part, agreed] = view.piece({0, view.host.extent()}, view.mirror->agreed());
  send_write(untimed(), part, agreed);
}

bool SharedMemory::must_compare(const View& view) const {
  return !may_trust_ || view.compared_after != program_waits || view.maps > 0 || view.has_had_changes ||
         view.is_aliased || view.uses < uses_before_trust || view.range.bytes() <= largest_cheap_comparison;
}

// Nothing tells whether a change came before the commands that were sent on trust, or after them.
void SharedMemory::check_trust(View& view) {
  const ByteRange trusted = std::exchange(view.trusted, {});
  if (trusted.is_empty() || !view.mirror->has_host_changes(view.in_mirror(trusted))) return;
  const File made(journal::changing_arrays_mark(meeting_folder()), File::Mode::update);
  refuse(
      "It has changed a large CL_MEM_USE_HOST_PTR array without waiting for the commands that use it, and "
      "they may have missed the change.\nResume the run. Stint then compares such arrays before each "
      "command, "
      "which is slower.");
}

void SharedMemory::before(std::span<const Use> uses) {
  for (const Use& use : uses) {
    for (auto [next, end] = views_.equal_range(use.root); next != end;) {
      const auto place = next++;
      View& view = place->second;
      const ByteRange used = use.range.within(view.range);
      if (used.is_empty()) continue;
      if (view.kind == View::Kind::array_until_first_use) {
        await_other_writers(view);
        send_write(untimed(), view.part, view.host);
        views_.erase(place);
      } else if (!view.mirror) {
        // OpenCL lets commands read what is mapped for reading.
        if (!view.is_written && !use.writes) continue;
        if (view.kind == View::Kind::array || is_shared_map(*view.part.memory)) start_mirror(view);
      } else if (must_compare(view)) {
        const bool has_changes = upload_changes(untimed(), view, used);
        view.has_had_changes = view.has_had_changes || has_changes;
        ++view.uses;
        if (used.bytes() == view.range.bytes()) view.compared_after = program_waits;
      } else {
        view.trusted = view.trusted.joined(used);
      }
    }
  }
}

void SharedMemory::after(std::span<const Use> uses) {
  bool may_be_polled = false;
  for (const Use& use : uses) {
    for (auto [next, end] = views_.equal_range(use.root); use.writes && next != end; ++next) {
      View& view = next->second;
      const ByteRange written = use.range.within(view.range);
      if (!view.mirror || written.is_empty()) continue;
      if (view.stale.is_empty()) view.stale_since = context_.connection.transport().last_sent();
      view.stale = view.stale.joined(written);
      may_be_polled =
          may_be_polled || view.range.bytes() <= (view.maps > 0 ? largest_polled_map : largest_polled_array);
    }
  }
  if (!may_be_polled) return;
  const auto command = context_.connection.transport().last_sent();
  read_for_polling();
  // These reads are a part of the command's own call, so no wait for it can end before them.
  while (!pending_.empty() && pending_.back().covers_from == command) pending_.pop_back();
}

// Returns whether there were any.
bool SharedMemory::upload_changes(const Sender& sender, View& view, const ByteRange& range) {
  if (range.within(view.range).is_empty()) return false;
  check_trust(view);
  const ByteRange compared = view.in_mirror(range);
  await_other_writers(view);
  if (!view.mirror->has_host_changes(compared)) return false;
  // Whole pages are sent, so they must first hold all that the device has written.
  read_changes(untimed(), view);
  context_.connection.wait_for(view.last_read);
  auto runs = view.mirror->take_host_changes(compared);
  if (view.part.memory->image && runs.size() > 1) runs.resize(1);
  for (const ByteRange& run : runs) {
    const auto [part, agreed] = view.piece(run, view.mirror->agreed());
    send_write(sender, part, agreed);
  }
  return !runs.empty();
}

void SharedMemory::read_changes(const Sender& sender, View& view, bool wants_previews) {
  if (view.stale.is_empty()) return;
  auto [part, host] = view.piece(view.in_mirror(view.stale), view.host.start);
  host.writer = view.mirror.get();
  host.is_polled = wants_previews;
  const auto owners = std::make_shared<std::pair<std::shared_ptr<Mirror>, std::shared_ptr<std::byte>>>(
      view.mirror, view.host_owner);
  const auto finished = context_.connection.transport().finished();
  while (!pending_.empty() && pending_.front().command <= finished) pending_.pop_front();
  send_read(sender, part, {.data = host, .data_owner = owners});
  view.stale = {};
  view.last_read = context_.connection.transport().last_sent();
  pending_.push_back({view.stale_since, view.last_read});
}

// What the program polls may be a flag that says that other memory is ready. So all is read, the smallest
// last.
void SharedMemory::read_for_polling() {
  std::vector<View*> stale;
  for (auto& [root, view] : views_) {
    if (!view.stale.is_empty()) stale.push_back(&view);
  }
  std::ranges::stable_sort(stale, std::greater(), [](const View* view) { return view->range.bytes(); });
  for (View* view : stale) read_changes(untimed(), *view, true);
  context_.serve_until(context_.connection.transport().last_sent());
}

CommandNumber SharedMemory::before_waiting_for(CommandNumber last) {
  if (!is_in_use_) return last;
  const Lock turn(context_.connection.turn);
  ++program_waits;
  for (auto& [root, view] : views_) {
    check_trust(view);
    if (view.stale_since <= last) read_changes(untimed(), view);
  }
  CommandNumber awaited = last;
  for (const PendingRead& read : pending_) {
    if (read.covers_from <= last) awaited = std::max(awaited, read.command);
  }
  return awaited;
}

void SharedMemory::flush() {
  if (!is_in_use_) return;
  const Lock turn(context_.connection.turn);
  const auto is_stale_map = [](const auto& entry) {
    return entry.second.maps > 0 && !entry.second.stale.is_empty();
  };
  if (std::ranges::any_of(views_, is_stale_map)) read_for_polling();
}

}  // namespace stint::client
