#pragma once

#include <optional>

#include "client/objects/queue.hpp"
#include "shared/base/mutex.hpp"

namespace stint::client {

struct ImageShape {
  cl_image_format format{};
  std::size_t pixel_bytes = 0;
  Triple size{1, 1, 1};  // as the region of the whole image
};

// A buffer, a sub-buffer or an image. Its contents are the worker's. The program's side has only a copy,
// which is brought up to date by a map and sent back by an unmap, and at other times by SharedMemory.
class Memory final : public ObjectOf<cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  struct Mapped {
    journal::Place place;
    Triple size;
    HostRegion host;
    bool is_written;
  };

  Memory(std::shared_ptr<Context> its_context, cl_mem_object_type its_type, cl_mem_flags its_flags)
      : context(std::move(its_context)), type(its_type), flags(its_flags) {}
  ~Memory() override;

  [[nodiscard]] Memory& root() { return parent ? parent->root() : *this; }
  [[nodiscard]] std::uint64_t unit_bytes() const { return image ? image->pixel_bytes : 1; }
  [[nodiscard]] cl_mem_flags kernel_access() const;
  void require_host_access(bool reads, bool writes) const;

  // Where maps of this object lie. The pointer owns that memory, unless it is the program's own.
  std::shared_ptr<std::byte> host_copy();
  void add_map(const Mapped& mapped);
  std::optional<Mapped> take_map(const void* pointer);
  [[nodiscard]] cl_uint map_count();

  // These are set before the handle is given out, and never change.
  const std::shared_ptr<Context> context;
  const cl_mem_object_type type;
  const cl_mem_flags flags;
  ObjectId id = 0;
  std::size_t bytes = 0;  // of the host copy
  std::shared_ptr<Memory> parent;
  std::size_t offset = 0;
  std::byte* host_pointer = nullptr;  // with CL_MEM_USE_HOST_PTR
  std::optional<ImageShape> image;
  std::uint64_t row_pitch = 0;  // of an image's host copy; in a 1-D array the rows are the images
  std::uint64_t slice_pitch = 0;
  std::vector<cl_mem_properties> properties;

  DestructorCallbacks destructor_callbacks;

 private:
  Mutex mutex_;
  std::shared_ptr<std::byte> own_copy_ STINT_GUARDED_BY(mutex_);
  std::vector<Mapped> maps_ STINT_GUARDED_BY(mutex_);
};

void check_memory_flags(cl_mem_flags flags);
void check_host_pointer(cl_mem_flags flags, const void* host_pointer);
// The flags of an object that shares its parent's contents.
cl_mem_flags inherit_flags(cl_mem_flags flags, const Memory& parent);
std::vector<cl_mem_properties> memory_properties(const cl_mem_properties* properties);

// For use on this queue.
std::shared_ptr<Memory> get_buffer(const Queue& queue, cl_mem handle);
std::shared_ptr<Memory> get_image(const Queue& queue, cl_mem handle);

}  // namespace stint::client
