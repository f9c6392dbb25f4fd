#include "client/objects/sharing/joined_arrays.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "shared/base/error.hpp"

namespace stint::client {
namespace {

const std::byte* end_of_array(const ArrayArgument& array) { return array.start + array.buffer->bytes; }

ObjectId root_of_array(const ArrayArgument& array) {
  return array.buffer->parent ? array.buffer->parent->id : array.buffer->id;
}

class JoinedArrays {
 public:
  JoinedArrays(Connection& connection, journal::Launch launch, std::string_view kernel)
      : sender_{connection}, launch_(std::move(launch)), kernel_(kernel) {}
  ~JoinedArrays() {
    for (; !made_.empty(); made_.pop_back()) status_of([&] { sender_.send(journal::Release{made_.back()}); });
  }
  JoinedArrays(const JoinedArrays&) = delete;
  JoinedArrays& operator=(const JoinedArrays&) = delete;

  // The arrays are in the order of their starts, and leave no gap in their `bytes`.
  void join(std::span<const ArrayArgument> arrays, std::uint64_t bytes) {
    const ObjectId whole = make(journal::CreateBuffer{0, CL_MEM_READ_WRITE, bytes});
    for (const auto& [buffer, start, is_written] : arrays) {
      const auto offset = static_cast<std::uint64_t>(start - arrays.front().start);
      const journal::Place own{.memory = buffer->id};
      const journal::Place joined{.memory = whole, .origin = {offset, 0, 0}};
      sender_.send(journal::Copy{own, joined, {buffer->bytes, 1, 1}});
      if (is_written) copies_back_.push_back({joined, own, {buffer->bytes, 1, 1}});
      const ObjectId part =
          buffer->bytes == bytes
              ? whole
              : make(journal::CreateSubBuffer{0, whole, CL_MEM_READ_WRITE, offset, buffer->bytes});
      for (auto& argument : launch_.arguments) {
        if (argument.kind == journal::Argument::Kind::memory && argument.number == buffer->id)
          argument.number = part;
      }
    }
  }

  void send(const Sender& timed, bool judged) const {
    timed.send(launch_, {}, judged);
    for (const auto& copy : copies_back_) sender_.send(copy);
  }

 private:
  template <typename Command>
  ObjectId make(Command command) {
    sender_.connection.turn.assume_held();
    command.memory = sender_.connection.new_object();
    const cl_int status = status_of([&] { sender_.send(command, {}, true); });
    require(!sender_.connection.has_failed(), CL_OUT_OF_RESOURCES);
    if (status != CL_SUCCESS) {
      refuse(
          "Kernel '{}' gets CL_MEM_USE_HOST_PTR buffers that overlap, and may write to one. Stint must give "
          "it "
          "parts of one buffer for that, which the driver refuses with status {}.\nPass one buffer and an "
          "offset, or let the arrays start a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN bits apart.",
          kernel_, status);
    }
    return made_.emplace_back(command.memory);
  }

  Sender sender_;
  journal::Launch launch_;
  std::string_view kernel_;
  std::vector<ObjectId> made_;
  std::vector<journal::Copy> copies_back_;
};

}  // namespace

void send_with_joined_arrays(const Sender& sender, const journal::Launch& launch, bool judged,
                             std::string_view kernel, std::vector<ArrayArgument> arrays) {
  if (arrays.size() < 2) return sender.send(launch, {}, judged);
  // Ids decide between equal starts, so that a resume sends the same commands.
  std::ranges::sort(arrays, {}, [](const auto& each) { return std::pair(each.start, each.buffer->id); });
  arrays.erase(std::ranges::unique(arrays, {}, &ArrayArgument::buffer).begin(), arrays.end());
  JoinedArrays joined(sender.connection, launch, kernel);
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
        std::ranges::any_of(group, &ArrayArgument::is_written))
      joined.join(group, static_cast<std::uint64_t>(end - first->start));
  }
  joined.send(sender, judged);
}

}  // namespace stint::client
