#include "client/objects/memory.hpp"

#include <algorithm>
#include <bit>

#include "client/objects/sharing/shared_memory.hpp"
#include "client/objects/transfer.hpp"

namespace stint::client {
namespace {

constexpr cl_mem_flags kernel_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

std::shared_ptr<Memory> get_memory(const Queue& queue, cl_mem handle) {
  auto memory = get<Memory>(handle);
  require(memory->context == queue.context, CL_INVALID_CONTEXT);
  return memory;
}

}  // namespace

Memory::~Memory() {
  context->shared_memory().remove(*this);
  context->connection.release(id);
  if (id != 0 && !parent && !image) context->buffer_allowance.give_back(bytes);
  // From here on the program may free its memory.
  if (host_pointer != nullptr) {
    status_of([&] { context->connection.wait_for_reads_into(host_bytes(host_pointer, bytes)); });
  }
  destructor_callbacks.call();
}

cl_mem_flags Memory::kernel_access() const {
  return (flags & kernel_flags) != 0 ? flags & kernel_flags : CL_MEM_READ_WRITE;
}

void Memory::require_host_access(bool reads, bool writes) const {
  const cl_mem_flags forbidding = (reads ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0) |
                                  (writes ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0);
  require((flags & forbidding) == 0, CL_INVALID_OPERATION);
}

// The copy is kept between maps, because touching new pages costs more than copying to them.
std::shared_ptr<std::byte> Memory::host_copy() {
  if (host_pointer != nullptr) return {std::shared_ptr<void>(), host_pointer};
  if (parent) {
    const auto whole = parent->host_copy();
    return {whole, whole.get() + offset};
  }
  const Lock lock(mutex_);
  if (!own_copy_) {
    // Zeros keep what the program leaves unwritten the same in every run.
    const std::shared_ptr<void> block(std::calloc(bytes + page_bytes, 1), std::free);
    require(block != nullptr, CL_MAP_FAILURE);
    const auto address = reinterpret_cast<std::uintptr_t>(block.get());
    own_copy_ = {block, static_cast<std::byte*>(block.get()) + (round_up(address, page_bytes) - address)};
  }
  return own_copy_;
}

void Memory::add_map(const Mapped& mapped) {
  const Lock lock(mutex_);
  maps_.push_back(mapped);
}

std::optional<Memory::Mapped> Memory::take_map(const void* pointer) {
  const Lock lock(mutex_);
  const auto found = std::find_if(maps_.rbegin(), maps_.rend(),
                                  [&](const Mapped& map) { return map.host.start == pointer; });
  if (found == maps_.rend()) return std::nullopt;
  const Mapped mapped = *found;
  maps_.erase(std::next(found).base());
  return mapped;
}

cl_uint Memory::map_count() {
  const Lock lock(mutex_);
  return static_cast<cl_uint>(maps_.size());
}

void check_memory_flags(cl_mem_flags flags) {
  require((flags & ~(kernel_flags | host_flags | pointer_flags)) == 0 &&
              std::popcount(flags & kernel_flags) <= 1 && std::popcount(flags & host_flags) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & pointer_flags) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE);
}

void check_host_pointer(cl_mem_flags flags, const void* host_pointer) {
  require(((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) == (host_pointer != nullptr),
          CL_INVALID_HOST_PTR);
}

cl_mem_flags inherit_flags(cl_mem_flags flags, const Memory& parent) {
  check_memory_flags(flags);
  require((flags & pointer_flags) == 0, CL_INVALID_VALUE);
  if ((flags & kernel_flags) == 0) flags |= parent.flags & kernel_flags;
  if ((flags & host_flags) == 0) flags |= parent.flags & host_flags;
  require(parent.kernel_access() == CL_MEM_READ_WRITE || parent.kernel_access() == (flags & kernel_flags),
          CL_INVALID_VALUE);
  require(
      (parent.flags & host_flags) == 0 || (flags & (parent.flags | CL_MEM_HOST_NO_ACCESS) & host_flags) != 0,
      CL_INVALID_VALUE);
  return flags | (parent.flags & pointer_flags);
}

std::vector<cl_mem_properties> memory_properties(const cl_mem_properties* properties) {
  require(properties == nullptr || *properties == 0, CL_INVALID_PROPERTY);
  return copy_properties(properties, CL_INVALID_PROPERTY);
}

std::shared_ptr<Memory> get_buffer(const Queue& queue, cl_mem handle) {
  auto memory = get_memory(queue, handle);
  require(!memory->image, CL_INVALID_MEM_OBJECT);
  return memory;
}

std::shared_ptr<Memory> get_image(const Queue& queue, cl_mem handle) {
  auto memory = get_memory(queue, handle);
  require(memory->image.has_value(), CL_INVALID_MEM_OBJECT);
  require(queue.device.answers.value<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE, CL_INVALID_OPERATION);
  return memory;
}

}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clSetMemObjectDestructorCallback(cl_mem memobj,
                                                    void(CL_CALLBACK* pfn_notify)(cl_mem, void*),
                                                    void* user_data) {
  return status_for<Memory>(memobj, [&](Memory& self) {
    require(pfn_notify != nullptr, CL_INVALID_VALUE);
    self.destructor_callbacks.add([=] { pfn_notify(memobj, user_data); });
  });
}

cl_int CL_API_CALL clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                                      void* param_value, size_t* param_value_size_ret) {
  return status_for<Memory>(memobj, [&](Memory& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_MEM_TYPE: return info.value<cl_mem_object_type>(self.type);
      case CL_MEM_FLAGS: return info.value<cl_mem_flags>(self.flags == 0 ? CL_MEM_READ_WRITE : self.flags);
      case CL_MEM_SIZE: return info.value<size_t>(self.bytes);
      case CL_MEM_HOST_PTR: return info.value<void*>(self.host_pointer);
      case CL_MEM_MAP_COUNT: return info.value<cl_uint>(self.map_count());
      case CL_MEM_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_MEM_CONTEXT: return info.value<cl_context>(self.context->handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT:
        return info.value<cl_mem>(self.parent ? self.parent->handle() : nullptr);
      case CL_MEM_OFFSET: return info.value<size_t>(self.offset);
      case CL_MEM_USES_SVM_POINTER: return info.value<cl_bool>(CL_FALSE);
      case CL_MEM_PROPERTIES: return info.list(self.properties);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void* mapped_ptr,
                                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                           cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    enqueue_unmap(queue, {CL_COMMAND_UNMAP_MEM_OBJECT, num_events_in_wait_list, event_wait_list, event},
                  get_memory(queue, memobj), mapped_ptr);
  });
}

// The real driver moves memory to the device that needs it.
cl_int CL_API_CALL clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                              const cl_mem* mem_objects, cl_mem_migration_flags flags,
                                              cl_uint num_events_in_wait_list,
                                              const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    constexpr cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(num_mem_objects > 0 && mem_objects != nullptr && (flags & ~known) == 0, CL_INVALID_VALUE);
    for (cl_mem handle : std::span(mem_objects, num_mem_objects)) get_memory(queue, handle);
    queue.enqueue({CL_COMMAND_MIGRATE_MEM_OBJECTS, num_events_in_wait_list, event_wait_list, event},
                  [](const Sender&) {});
  });
}
