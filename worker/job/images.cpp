#include "worker/job/images.hpp"

#include <algorithm>

#include "worker/memory/device_copy.hpp"

namespace stint {
namespace {

cl_channel_type channel_type_of(ElementType type, bool normalized) {
  switch (type) {
    case ElementType::i8: return normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case ElementType::u8: return normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case ElementType::i16: return normalized ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case ElementType::u16: return normalized ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case ElementType::i32: return CL_SIGNED_INT32;
    case ElementType::u32: return CL_UNSIGNED_INT32;
    case ElementType::f16: return CL_HALF_FLOAT;
    default: return CL_FLOAT;
  }
}

ImageRegion image_size_of(const Buffer& buffer) {
  ImageRegion size{1, 1, 1};
  std::ranges::reverse_copy(std::span(buffer.shape).first(traits(buffer.image->kind).dimensions),
                            size.begin());
  return size;
}

cl::Memory image_for(const Device& device, const Plan& plan, const Buffer& buffer) {
  // These are in the order of ImageUse::Kind.
  constexpr std::array<cl_mem_object_type, 6> types{CL_MEM_OBJECT_IMAGE1D,       CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                                    CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D,
                                                    CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
  const auto [kind, normalized] = *buffer.image;
  const auto channels = element_count(std::span(buffer.shape).subspan(traits(kind).dimensions));
  constexpr std::array<cl_channel_order, 3> orders{CL_R, CL_RG, CL_RGBA};
  const cl_image_format format{orders.at(channels / 2), channel_type_of(buffer.type, normalized)};
  const auto pixels = kind == ImageUse::Kind::one_d_buffer ? device.new_buffer(buffer.bytes()) : cl::Buffer();
  try {
    return new_image(device.context, buffer.writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
                     types.at(static_cast<std::size_t>(kind)), format, image_size_of(buffer), pixels());
  } catch (const cl::Error& error) {
    const bool of_size = error.err() == CL_INVALID_IMAGE_SIZE || error.err() == CL_INVALID_IMAGE_DESCRIPTOR;
    if (!of_size && error.err() != CL_IMAGE_FORMAT_NOT_SUPPORTED && error.err() != CL_INVALID_OPERATION &&
        error.err() != CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
      throw;
    refuse("{}: {} has no {} like '{}', of {} {}.\n{}", plan.name, device.info.name, traits(kind).name,
           buffer.name, traits(buffer.type).name, to_text(buffer.shape),
           of_size ? "Make it smaller." : "Try four channels, a smaller size or another device.");
  }
}

}  // namespace

Images::Images(const Device& device, SliceQueue& queue, const Plan& plan,
               const std::vector<cl::Buffer>& memory)
    : queue_(queue), plan_(plan), memory_(memory) {
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    const Buffer& buffer = plan.buffers[i];
    if (buffer.image) images_[i] = {image_for(device, plan, buffer), image_size_of(buffer)};
  }
}

const cl::Memory& Images::for_kernel(std::size_t buffer, bool writes) {
  Image& image = images_.at(buffer);
  // An image that is only written needs its pixels too, since the kernel may leave some as they are.
  if (image.newest == Newest::buffer) copy(buffer, true);
  if (writes) image.newest = Newest::image;
  return image.handle;
}

void Images::leave_to_buffer(std::size_t buffer) {
  const auto found = images_.find(buffer);
  if (found == images_.end()) return;
  if (found->second.newest == Newest::image) copy(buffer, false);
  if (plan_.buffers[buffer].writable) found->second.newest = Newest::buffer;
}

void Images::discard(std::size_t buffer) {
  if (images_.contains(buffer)) images_.at(buffer).newest = Newest::buffer;
}

void Images::swap(std::size_t first, std::size_t second) {
  const Buffer& a = plan_.buffers[first];
  const Buffer& b = plan_.buffers[second];
  if (a.image && a.image == b.image && a.shape == b.shape)
    return std::swap(images_.at(first), images_.at(second));
  leave_to_buffer(first);
  leave_to_buffer(second);
}

void Images::copy(std::size_t buffer, bool to_image) {
  Image& image = images_.at(buffer);
  const Buffer& planned = plan_.buffers[buffer];
  // A piece is a whole number of the buffer's rows, which lie along the image's last dimension.
  const auto axis = traits(planned.image->kind).dimensions - 1;
  in_bulk_pieces(queue_, planned.bytes(), [&](std::uint64_t begin, std::uint64_t end) {
    ImageRegion origin{};
    ImageRegion size = image.size;
    origin.at(axis) = begin / planned.row_bytes();
    size.at(axis) = end / planned.row_bytes() - origin.at(axis);
    if (size.at(axis) == 0) return;
    const auto& queue = queue_.queues.queue();
    const auto offset = origin.at(axis) * planned.row_bytes();
    if (to_image) {
      STINT_ENQUEUE(clEnqueueCopyBufferToImage, queue, memory_[buffer](), image.handle(), offset,
                    origin.data(), size.data());
    } else {
      STINT_ENQUEUE(clEnqueueCopyImageToBuffer, queue, image.handle(), memory_[buffer](), origin.data(),
                    size.data(), offset);
    }
  });
  image.newest = Newest::both;
}

const cl::Sampler& sampler_for(const Sampler& sampler, Samplers& samplers) {
  // These are in the order of Sampler::Address.
  constexpr std::array<cl_addressing_mode, 5> modes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                    CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                    CL_ADDRESS_MIRRORED_REPEAT};
  return samplers.get(sampler.normalized, modes.at(static_cast<std::size_t>(sampler.address)),
                      sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

}  // namespace stint
