#include "client/objects/sharing/joined_arrays.hpp"

#include <algorithm>
#include <functional>

#include "shared/base/checksum.hpp"

namespace stint::client {
namespace {

const std::byte* end_of_array(const ArrayArgument& array) { return array.start + array.buffer->bytes; }

ObjectId root_of_array(const ArrayArgument& array) {
  return array.buffer->parent ? array.buffer->parent->id : array.buffer->id;
}

}  // namespace

JoinedArrays::Temporaries::~Temporaries() {
  for (; !made.empty(); made.pop_back()) status_of([&] { sender.send(journal::Release{made.back()}); });
}

template <typename Command>
ObjectId JoinedArrays::Temporaries::try_make(Command command) {
  sender.connection.turn.assume_held();
  command.memory = sender.connection.new_object();
  const cl_int status = status_of([&] { sender.send(command, {}, true); });
  require(!sender.connection.has_failed(), CL_OUT_OF_RESOURCES);
  return status == CL_SUCCESS ? made.emplace_back(command.memory) : 0;
}

JoinedArrays::JoinedArrays(Connection& connection, journal::Launch launch, std::vector<ArrayArgument> arrays)
    : temporaries_(connection), launch_(std::move(launch)) {
  // Ids decide between equal starts, so that a resume sends the same commands.
  std::ranges::sort(arrays, {}, [](const auto& each) { return std::pair(each.start, each.buffer->id); });
  arrays.erase(std::ranges::unique(arrays, {}, &ArrayArgument::buffer).begin(), arrays.end());
  for (auto next = arrays.begin(); next != arrays.end();) {
    const auto first = next++;
    const std::byte* end = end_of_array(*first);
    for (; next != arrays.end() && std::less()(next->start, end); ++next)
      end = std::max(end, end_of_array(*next));
    const std::span group(first, next);
    const auto is_of_other_root = [&](const auto& each) {
      return root_of_array(each) != root_of_array(*first);
    };
    if (std::ranges::any_of(group, is_of_other_root) &&
        std::ranges::any_of(group, &ArrayArgument::is_written) &&
        !try_join(group, static_cast<std::uint64_t>(end - first->start)))
      leave_apart(group);
  }
}

// The arrays are in the order of their starts, and leave no gap in their `bytes`.
bool JoinedArrays::try_join(std::span<const ArrayArgument> arrays, std::uint64_t bytes) {
  const auto offset_of = [&](const ArrayArgument& array) {
    return static_cast<std::uint64_t>(array.start - arrays.front().start);
  };
  const ObjectId whole = temporaries_.try_make(journal::CreateBuffer{0, CL_MEM_READ_WRITE, bytes});
  if (whole == 0) return false;
  std::vector<ObjectId> parts;
  for (const auto& array : arrays) {
    const journal::CreateSubBuffer part{0, whole, CL_MEM_READ_WRITE, offset_of(array), array.buffer->bytes};
    if (parts.emplace_back(array.buffer->bytes == bytes ? whole : temporaries_.try_make(part)) == 0)
      return false;
  }
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Memory& buffer = *arrays[i].buffer;
    const journal::Place own{.memory = buffer.id};
    const journal::Place joined{.memory = whole, .origin = {offset_of(arrays[i]), 0, 0}};
    temporaries_.sender.send(journal::Copy{own, joined, {buffer.bytes, 1, 1}});
    if (arrays[i].is_written) copies_back_.push_back({joined, own, {buffer.bytes, 1, 1}});
    for (auto& argument : launch_.arguments) {
      if (argument.kind == journal::Argument::Kind::memory && argument.number == buffer.id)
        argument.number = parts[i];
    }
  }
  return true;
}

void JoinedArrays::leave_apart(std::span<const ArrayArgument> arrays) {
  const std::byte* reached = arrays.front().start;
  for (const auto& array : arrays) {
    if (array.start < reached)
      overlaps_apart_.emplace_back(array.start, std::min(reached, end_of_array(array)));
    reached = std::max(reached, end_of_array(array));
  }
}

std::uint64_t JoinedArrays::sum_of_overlaps_apart() const {
  Checksum sum;
  for (const auto overlap : overlaps_apart_) sum.add(overlap);
  return sum.value();
}

void JoinedArrays::send(const Sender& timed, bool judged) const {
  timed.send(launch_, {}, judged);
  for (const auto& copy : copies_back_) temporaries_.sender.send(copy);
}

}  // namespace stint::client
