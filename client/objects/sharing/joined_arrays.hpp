#pragma once

#include <span>
#include <vector>

#include "client/objects/memory.hpp"

namespace stint::client {

// A kernel's buffer, which the real driver would leave at this place in the program's memory.
struct ArrayArgument {
  const Memory* buffer = nullptr;
  const std::byte* start = nullptr;
  bool is_written = false;
};

// Sends a launch whose arguments may lie over the same bytes. Where one of them is written, the kernel must
// see that write through the others too. So it gets parts of one temporary buffer, which is copied back
// afterwards. The caller has the connection's turn.
class JoinedArrays {
 public:
  JoinedArrays(Connection& connection, journal::Launch launch, std::vector<ArrayArgument> arrays);

  // Arrays stay apart if the driver makes no such parts. The launch is then right only if it leaves the bytes
  // alone where they overlap, which the caller must check by this sum of the program's memory.
  [[nodiscard]] bool has_any_apart() const { return !overlaps_apart_.empty(); }
  [[nodiscard]] std::uint64_t sum_of_overlaps_apart() const;

  void send(const Sender& timed, bool judged) const;

 private:
  // Releases its memory objects, the newest first.
  struct Temporaries {
    explicit Temporaries(Connection& connection) : sender{connection} {}
    ~Temporaries();
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;

    // Returns 0 if the driver refuses.
    template <typename Command>
    ObjectId try_make(Command command);

    Sender sender;
    std::vector<ObjectId> made;
  };

  bool try_join(std::span<const ArrayArgument> arrays, std::uint64_t bytes);
  void leave_apart(std::span<const ArrayArgument> arrays);

  Temporaries temporaries_;
  journal::Launch launch_;
  std::vector<journal::Copy> copies_back_;
  std::vector<std::span<const std::byte>> overlaps_apart_;
};

}  // namespace stint::client
