#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client/core/mirror.hpp"
#include "client/objects/transfer.hpp"
#include "shared/base/signature.hpp"

namespace stint::client {

// Many drivers let the device work in the program's own memory: in an array that was given with
// CL_MEM_USE_HOST_PTR, or in a map that the program keeps. Programs lean on that, although OpenCL does not
// promise it. Where the real driver does so, this keeps such memory up to date for one context:
//
// - What the program has changed is uploaded before a command uses it.
// - What commands may have changed is read wherever the program waits.
// - Memory that the program may be polling is read after each such command, with previews during a launch.
// - Where two objects lie over the same bytes, what commands wrote to one is read before the other is used.
//
// All of that is done with ordinary commands, at places that follow from the program's calls alone. So a new
// worker and a resume repeat it like any other. The last three methods take the connection's turn, and the
// others need it.
class SharedMemory {
 public:
  // A command reads these bytes of a buffer or image that has no parent, or may write them.
  struct Use {
    ObjectId root = 0;
    ByteRange range;
    bool writes = false;
  };
  static Use use_of(const Part& part, bool writes);

  explicit SharedMemory(Context& context);

  // For a new object with a host pointer. Returns false if the driver copies the array at once, which the
  // caller must then do.
  bool add_array(const Part& whole, const HostRegion& host);

  // These two return false if the caller must still copy the bytes.
  bool map(const Sender& sender, const Part& part, const HostRegion& host, bool is_written);
  bool unmap(const Sender& sender, const Part& part, const HostRegion& host, bool is_written);
  // The same, for a read or a write of `part` to or from `host`. If it returns false, before() is still due.
  bool transfer(const Sender& sender, const Part& part, const HostRegion& host, bool is_upload);

  // Sends a launch, with all that it needs. `objects` are those that the arguments name.
  void launch(const Sender& sender, const journal::Launch& launch, bool judged,
              const KernelDescription& kernel, std::span<const std::shared_ptr<Object>> objects);
  // Call these two around any other command that uses memory.
  void before(std::span<const Use> uses);
  void after(std::span<const Use> uses);

  [[nodiscard]] bool is_in_use() const { return is_in_use_; }
  // The program is about to learn that the commands up to `last` have finished. Returns the command that
  // must finish first, for its memory to show what they did.
  CommandNumber before_waiting_for(CommandNumber last);
  // The program may go on to poll a kept map of any size.
  void flush();
  // For the destructor of any memory object.
  void remove(const Memory& memory) noexcept;

 private:
  struct View {
    enum class Kind { map, array, array_until_first_use };
    Kind kind = Kind::map;
    Part part;  // It does not own its memory object.
    HostRegion host;
    std::shared_ptr<std::byte> host_owner;
    ByteRange range;         // in the root
    bool is_written = true;  // This is false for a map that is for reading.
    int maps = 0;            // The program has this many maps of it.

    std::shared_ptr<Mirror> mirror;  // It is made when a command first uses the view.
    ByteRange stale;                 // Commands may have written this part of the root,
    CommandNumber stale_since = 0;   // from this one on.
    CommandNumber last_read = 0;
    std::uint64_t uses = 0;
    bool has_had_changes = false;      // A use has found some that no unmap had sent.
    bool is_aliased = false;           // A view of another root has lain over some of its bytes.
    std::uint64_t compared_after = 0;  // The whole of it was last compared after this many waits.
    ByteRange trusted;                 // Commands have used this part of the root with no comparison.

    [[nodiscard]] ByteRange in_mirror(const ByteRange& in_root) const;
    // Returns the part that covers these bytes of the mirror, and where it lies if the mirror starts there.
    [[nodiscard]] std::pair<Part, HostRegion> piece(const ByteRange& bytes, const std::byte* start) const;
  };
  using Views = std::multimap<ObjectId, View>;  // The key is the root.
  struct PendingRead {
    CommandNumber covers_from = 0;
    CommandNumber command = 0;
  };

  const journal::Sharing& sharing();
  [[nodiscard]] bool is_shared_map(const Memory& memory);
  View* array_of(const Part& part);
  void add_view(ObjectId root, View view);
  void await_other_writers(const View& view);
  void bring_up_to_date(std::span<const Use> uses);
  void start_mirror(View& view);
  [[nodiscard]] bool must_compare(const View& view) const;
  static void check_trust(View& view);
  bool upload_changes(const Sender& sender, View& view, const ByteRange& range);
  void read_changes(const Sender& sender, View& view, bool wants_previews = false);
  void read_for_polling();
  [[nodiscard]] Sender untimed() const;

  Context& context_;
  const bool may_trust_;
  std::atomic<bool> is_in_use_ = false;  // Some view has had a mirror.
  // The connection's turn guards the rest.
  std::optional<journal::Sharing> sharing_;
  Views views_;
  std::deque<PendingRead> pending_;
};

}  // namespace stint::client
