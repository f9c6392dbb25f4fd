#include "worker/exec/object_table.hpp"

#include <algorithm>
#include <numeric>

#include "worker/memory/device_copy.hpp"
#include "worker/memory/image.hpp"

namespace stint::exec {
namespace {

template <typename Map>
auto& live_object(Map& objects, ObjectId id, std::string_view kind) {
  const auto found = objects.find(id);
  if (found == objects.end()) journal::reject(fmt::format("there is no {} {}", kind, id));
  return found->second;
}

// Any other flag would make the driver look for a host pointer.
cl_mem_flags kernel_access_in(std::uint64_t flags) {
  return flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
}

alignas(cl_uint4) constexpr std::array<std::byte, sizeof(cl_uint4)> zero_pattern{};

}  // namespace

ObjectTable::ObjectTable(cl::Context context, std::vector<cl::Device> devices, Build own_kernels)
    : context_(std::move(context)), devices_(std::move(devices)), own_kernels_(std::move(own_kernels)) {}

const cl::Device& ObjectTable::device(std::uint32_t index) const {
  if (index >= devices_.size()) journal::reject(fmt::format("there is no device {}", index));
  return devices_[index];
}

BuiltRecipe ObjectTable::build(std::uint32_t device, journal::Recipe recipe,
                               const std::vector<const BuiltRecipe*>& inputs) const {
  return {context_, this->device(device), own_kernels_, std::move(recipe), inputs};
}

void ObjectTable::require_new(ObjectId id) const {
  if (id == 0 || programs_.contains(id) || memory_.contains(id) || samplers_.contains(id)) {
    journal::reject(fmt::format("object {} is made twice", id));
  }
}

void ObjectTable::create(const journal::CreateBuffer& command, const cl::CommandQueue& queue) {
  require_new(command.memory);
  const cl::Buffer buffer(context_, kernel_access_in(command.flags), command.bytes);
  // Drivers allocate at the first use, so even a buffer that is about to be filled is touched.
  const std::uint64_t zeroed = command.upload_follows ? 1 : command.bytes;
  const auto width = std::gcd(std::min(zeroed, bulk_piece_bytes), zero_pattern.size());
  fill_in_pieces(queue, buffer, zeroed, std::span(zero_pattern).first(width));
  memory_[command.memory] = {.handle = buffer,
                             .is_read_only = command.flags == CL_MEM_READ_ONLY,
                             .storage = std::make_shared<StorageDescription>(
                                 StorageDescription{.buffer = command, .bytes = command.bytes})};
  stored_bytes_ += command.bytes;
}

void ObjectTable::create(const journal::CreateImage& command, const cl::CommandQueue& queue,
                         std::uint64_t row_pitch) {
  require_new(command.memory);
  const auto size = to_sizes(command.size);
  const cl_image_format format{command.channel_order, command.channel_type};
  Memory image{
      .handle = new_image(context_, kernel_access_in(command.flags), command.image_type, format, size,
                          command.buffer != 0 ? memory(command.buffer).handle() : nullptr, row_pitch),
      .is_image = true,
      .is_read_only = command.flags == CL_MEM_READ_ONLY};
  std::size_t pixel_bytes = 0;
  check_call(clGetImageInfo(image.handle(), CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes, nullptr),
             "clGetImageInfo");
  image.unit_bytes = pixel_bytes;

  if (command.buffer != 0) {
    image.storage = memory(command.buffer).storage;
    buffer_images_[command.memory] = {command, row_pitch};
  } else {
    check_call(clEnqueueFillImage(queue(), image.handle(), &zero_pattern, to_sizes({}).data(), size.data(), 0,
                                  nullptr, nullptr),
               "clEnqueueFillImage");
    image.storage = std::make_shared<StorageDescription>(
        StorageDescription{.image = command, .bytes = volume(command.size) * pixel_bytes});
    stored_bytes_ += image.storage->bytes;
  }
  memory_[command.memory] = image;
}

void ObjectTable::create(const journal::CreateSubBuffer& command) {
  require_new(command.memory);
  const auto& parent = memory(command.parent);
  const cl_buffer_region region{command.offset, command.bytes};
  const auto part =
      cl::Buffer(parent.handle(), true)
          .createSubBuffer(kernel_access_in(command.flags), CL_BUFFER_CREATE_TYPE_REGION, &region);
  memory_[command.memory] = {
      .handle = part, .is_read_only = command.flags == CL_MEM_READ_ONLY, .storage = parent.storage};
  sub_buffers_[command.memory] = command;
}

void ObjectTable::create(const journal::CreateSampler& command) {
  require_new(command.sampler);
  samplers_.try_emplace(command.sampler, command,
                        kept_samplers_.get(command.normalized, command.addressing, command.filter));
}

void ObjectTable::add(ObjectId id, Program program) {
  require_new(id);
  programs_.emplace(id, std::move(program));
}

void ObjectTable::release(ObjectId id) {
  if (const auto found = memory_.find(id); found != memory_.end() && found->second.storage->id() == id)
    stored_bytes_ -= found->second.storage->bytes;
  sub_buffers_.erase(id);
  buffer_images_.erase(id);
  if (programs_.erase(id) + memory_.erase(id) + samplers_.erase(id) == 0)
    journal::reject(fmt::format("there is no object {}", id));
}

ObjectTable::Memory& ObjectTable::memory(ObjectId id) { return live_object(memory_, id, "memory object"); }

ObjectTable::Program& ObjectTable::program(ObjectId id) { return live_object(programs_, id, "program"); }

const cl::Sampler& ObjectTable::sampler(ObjectId id) { return live_object(samplers_, id, "sampler").second; }

std::uint64_t ObjectTable::bytes_changed_since(CommandNumber command) const {
  std::uint64_t bytes = 0;
  for (const auto& [id, memory] : memory_) {
    if (memory.storage->id() == id && memory.storage->changed_at >= command) bytes += memory.storage->bytes;
  }
  return bytes;
}

ObjectsDescription ObjectTable::describe() const {
  ObjectsDescription description;
  for (const auto& [id, entry] : programs_)
    description.programs.push_back({id, entry.device, entry.built.recipe()});
  for (const auto& [id, entry] : memory_) {
    if (entry.storage->id() == id) description.storage.push_back(*entry.storage);
  }
  for (const auto& [id, command] : sub_buffers_) description.sub_buffers.push_back(command);
  for (const auto& [id, command] : buffer_images_) description.buffer_images.push_back(command);
  for (const auto& [id, entry] : samplers_) description.samplers.push_back(entry.first);
  return description;
}

void ObjectTable::restore(const ObjectsDescription& description, const cl::CommandQueue& queue) {
  for (const auto& entry : description.programs) {
    if (entry.recipe.may_keep_variables) {
      refuse(
          "The program has loaded a binary that was made without Stint, and that may keep variables from "
          "launch "
          "to launch. No checkpoint holds those, so the run cannot go on.\n"
          "Have the program build its kernels from source, for example by emptying its cache, and start it "
          "with --fresh.");
    }
    BuiltRecipe built = build(entry.device, entry.recipe);
    check_call(built.result().status, "clBuildProgram");
    add(entry.id, {entry.device, std::move(built)});
  }
  for (const auto& stored : description.storage) {
    if (stored.image.memory != 0) {
      create(stored.image, queue);
    } else {
      auto command = stored.buffer;
      command.upload_follows = stored.changed_at != 0;
      create(command, queue);
    }
    *memory(stored.id()).storage = stored;
  }
  for (const auto& command : description.sub_buffers) create(command);
  for (const auto& command : description.buffer_images) create(command, queue, command.row_pitch);
  for (const auto& command : description.samplers) create(command);
}

}  // namespace stint::exec
