#pragma once

#include <map>

#include "worker/exec/built_recipe.hpp"
#include "worker/opencl/samplers.hpp"

namespace stint::exec {

using journal::CommandNumber;
using journal::ObjectId;
using journal::Triple;

// A buffer or an image that has contents of its own.
struct StorageDescription {
  journal::CreateBuffer buffer;  // one of these two has an id
  journal::CreateImage image;
  std::uint64_t bytes = 0;  // an image's rows have no gaps
  // Of the last argument that took it or a part of it: "KERNEL.ARGUMENT", and the type as the source spells
  // it.
  std::string name;
  std::string element_type;
  // The last commands that did these things, or 0. With no change, it is still all zeros.
  CommandNumber changed_at = 0;            // in any way, which includes the next
  CommandNumber written_by_kernel_at = 0;  // an argument that a kernel may write
  CommandNumber lent_to_kernel_at = 0;     // one that is const or read-only, which a cast can get round
  // Uploads have filled it in turn up to this byte, the last of them at this command. No checkpoint has
  // these.
  std::uint64_t filled_until = 0;
  CommandNumber filled_at = 0;

  [[nodiscard]] ObjectId id() const { return std::max(buffer.memory, image.memory); }
  static auto fields(auto& s) {
    return std::tuple(keyed("buffer", s.buffer), keyed("image", s.image), keyed("bytes", s.bytes),
                      keyed("name", s.name), keyed("element_type", s.element_type),
                      keyed("changed_at", s.changed_at),
                      keyed("written_by_kernel_at", s.written_by_kernel_at),
                      keyed("lent_to_kernel_at", s.lent_to_kernel_at));
  }
};

struct ProgramDescription {
  ObjectId id = 0;
  std::uint32_t device = 0;
  journal::Recipe recipe;
  static auto fields(auto& s) {
    return std::tuple(keyed("id", s.id), keyed("device", s.device), keyed("recipe", s.recipe));
  }
};

// All live objects, less the contents of their memory.
struct ObjectsDescription {
  std::vector<ProgramDescription> programs;
  std::vector<StorageDescription> storage;
  std::vector<journal::CreateSubBuffer> sub_buffers;
  std::vector<journal::CreateImageView> buffer_images;  // also those over an image, which follow it
  std::vector<journal::CreateSampler> samplers;
  static auto fields(auto& s) {
    return std::tuple(keyed("programs", s.programs), keyed("storage", s.storage),
                      keyed("sub_buffers", s.sub_buffers), keyed("buffer_images", s.buffer_images),
                      keyed("samplers", s.samplers));
  }
};

// A context's live objects on the real driver. An id that is missing, taken or of the wrong kind is a damaged
// journal, and what the driver refuses is a cl::Error that leaves the table as it was.
class ObjectTable {
 public:
  struct Memory {
    cl::Memory handle;
    bool is_image = false;
    std::uint64_t unit_bytes = 1;
    bool is_read_only = false;                    // for kernels
    std::shared_ptr<StorageDescription> storage;  // its own, or its parent's
  };
  struct Program {
    std::uint32_t device = 0;
    BuiltRecipe built;
  };

  // The devices are in the order of the request.
  ObjectTable(cl::Context context, std::vector<cl::Device> devices, Build own_kernels);

  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const Build& own_kernels() const { return own_kernels_; }
  [[nodiscard]] const cl::Device& device(std::uint32_t index) const;
  [[nodiscard]] BuiltRecipe build(std::uint32_t device, journal::Recipe recipe,
                                  const std::vector<const BuiltRecipe*>& inputs = {}) const;

  // New memory is zeroed on the queue.
  void create(const journal::CreateBuffer& command, const cl::CommandQueue& queue);
  void create(const journal::CreateImage& command, const cl::CommandQueue& queue,
              std::uint64_t row_pitch = 0);
  void create(const journal::CreateSubBuffer& command);
  void create(const journal::CreateSampler& command);
  void add(ObjectId id, Program program);
  void release(ObjectId id);

  Memory& memory(ObjectId id);
  Program& program(ObjectId id);
  const cl::Sampler& sampler(ObjectId id);

  // Returns whether it is a sub-buffer, or an image over other memory.
  [[nodiscard]] bool is_view(ObjectId id) const {
    return sub_buffers_.contains(id) || buffer_images_.contains(id);
  }
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] std::size_t memory_count() const { return memory_.size(); }
  [[nodiscard]] std::uint64_t bytes_changed_since(CommandNumber command) const;
  [[nodiscard]] ObjectsDescription describe() const;
  // Fills an empty table. The caller then puts back the contents of the storage that has changed.
  void restore(const ObjectsDescription& description, const cl::CommandQueue& queue);

 private:
  void require_new(ObjectId id) const;

  cl::Context context_;
  std::vector<cl::Device> devices_;
  Build own_kernels_;
  std::map<ObjectId, Program> programs_;
  std::map<ObjectId, Memory> memory_;
  std::uint64_t stored_bytes_ = 0;
  std::map<ObjectId, journal::CreateSubBuffer> sub_buffers_;
  std::map<ObjectId, journal::CreateImageView> buffer_images_;
  std::map<ObjectId, std::pair<journal::CreateSampler, cl::Sampler>> samplers_;
  Samplers kept_samplers_{context_};
};

}  // namespace stint::exec
