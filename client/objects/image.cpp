#include <algorithm>

#include "client/objects/transfer.hpp"

namespace stint::client {
namespace {

// Older headers lack the types of cl_ext_image_unorm_int_2_101010 and cl_ext_image_unsigned_10x6_12x4_14x2.
constexpr cl_uint unorm_int_2_101010 = 0x10E5;
constexpr std::initializer_list<cl_uint> padded_types{0x10E1, 0x10E6, 0x10E7, 0x10E8, 0x10E9, 0x10EA};

bool is_among(cl_uint value, std::initializer_list<cl_uint> values) {
  return std::ranges::find(values, value) != values.end();
}

std::size_t channels_of(cl_channel_order order) {
  if (is_among(order, {CL_R, CL_A, CL_INTENSITY, CL_LUMINANCE, CL_DEPTH})) return 1;
  if (is_among(order, {CL_RG, CL_RA, CL_Rx})) return 2;
  if (is_among(order, {CL_RGB, CL_RGx, CL_sRGB})) return 3;
  if (is_among(order, {CL_RGBA, CL_BGRA, CL_ARGB, CL_ABGR, CL_RGBx, CL_sRGBA, CL_sBGRA, CL_sRGBx})) return 4;
  throw CallError{CL_INVALID_IMAGE_FORMAT_DESCRIPTOR};
}

std::size_t pixel_bytes_of(const cl_image_format& format) {
  const auto [order, type] = format;
  // Two neighbours share their colour, which leaves two bytes for each.
  if (order >= CL_YUYV_INTEL && order <= CL_VYUY_INTEL && type == CL_UNORM_INT8) return 2;
  const auto channels = channels_of(order);
  if (is_among(type, {CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8})) return channels;
  if (is_among(type, {CL_SNORM_INT16, CL_UNORM_INT16, CL_SIGNED_INT16, CL_UNSIGNED_INT16, CL_HALF_FLOAT}))
    return 2 * channels;
  if (is_among(type, padded_types)) return 2 * channels;
  if (order == CL_DEPTH && type == CL_UNORM_INT24) return 4;
  if (is_among(type, {CL_SIGNED_INT32, CL_UNSIGNED_INT32, CL_FLOAT})) return 4 * channels;
  // The remaining types pack all of a pixel's channels into one word.
  const bool is_rgb = order == CL_RGB || order == CL_RGBx;
  if (is_rgb && is_among(type, {CL_UNORM_SHORT_565, CL_UNORM_SHORT_555})) return 2;
  if (is_rgb && type == CL_UNORM_INT_101010) return 4;
  if (channels == 4 && is_among(type, {CL_UNORM_INT_101010_2, unorm_int_2_101010})) return 4;
  throw CallError{CL_INVALID_IMAGE_FORMAT_DESCRIPTOR};
}

Triple checked_image_size(const Context& context, const cl_image_desc& image) {
  const auto extent = [&](std::size_t value, cl_device_info limit) {
    require(value > 0 && value <= context.most<std::size_t>(limit), CL_INVALID_IMAGE_SIZE);
    return std::uint64_t{value};
  };
  const auto width = [&] { return extent(image.image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH); };
  const auto height = [&] { return extent(image.image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT); };
  const auto layers = [&] { return extent(image.image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE); };
  switch (image.image_type) {
    case CL_MEM_OBJECT_IMAGE1D: return {width(), 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {extent(image.image_width, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {width(), layers(), 1};
    case CL_MEM_OBJECT_IMAGE2D: return {width(), height(), 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {width(), height(), layers()};
    case CL_MEM_OBJECT_IMAGE3D:
      return {extent(image.image_width, CL_DEVICE_IMAGE3D_MAX_WIDTH),
              extent(image.image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
              extent(image.image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH)};
    default: throw CallError{CL_INVALID_IMAGE_DESCRIPTOR};
  }
}

bool has_slices(const Memory& image) {
  return image.type == CL_MEM_OBJECT_IMAGE3D || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

// The program's pixels, from pitches as OpenCL gives them: the images of a 1-D array are a slice pitch apart.
HostRegion host_pixels(const Memory& image, const Triple& size, const void* pointer, std::uint64_t row_pitch,
                       std::uint64_t slice_pitch, cl_int if_wrong) {
  const auto row_bytes = size[0] * image.unit_bytes();
  if (row_pitch == 0) row_pitch = row_bytes;
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) {
    require(slice_pitch >= row_pitch, if_wrong);
    row_pitch = slice_pitch;
  }
  const auto least_slice_pitch = checked_product(row_pitch, size[1]);
  if (slice_pitch == 0 || !has_slices(image)) slice_pitch = least_slice_pitch;
  require(row_pitch >= row_bytes && slice_pitch >= least_slice_pitch, if_wrong);
  return {host_bytes(pointer, 0).start, {row_bytes, size[1], size[2]}, row_pitch, slice_pitch};
}

std::size_t reported_slice_pitch(const Memory& image) {
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return image.row_pitch;
  return has_slices(image) ? image.slice_pitch : 0;
}

Part pixels_of(const std::shared_ptr<Memory>& image, const size_t* origin, const size_t* region) {
  Part part{image, {.memory = image->id, .origin = triple_at(origin)}, triple_at(region)};
  for (std::size_t d = 0; d < 3; ++d) {
    require(part.size[d] > 0 && checked_sum(part.place.origin[d], part.size[d]) <= image->image->size[d],
            CL_INVALID_VALUE);
  }
  return part;
}

// The place in a buffer that holds the same pixels, without gaps.
Part bytes_for(const Part& pixels, const std::shared_ptr<Memory>& buffer, std::size_t offset) {
  require(pixels.memory->type != CL_MEM_OBJECT_IMAGE1D_BUFFER || pixels.memory->parent != buffer,
          CL_INVALID_MEM_OBJECT);
  return run_of(buffer, offset,
                pixels.size[0] * pixels.size[1] * pixels.size[2] * pixels.memory->unit_bytes());
}

// The extension is part of OpenCL 2.x, where a device need not name it.
bool has_image_views(const std::shared_ptr<Device>& device) {
  return device->has_extension("cl_khr_image2d_from_buffer") ||
         device->answers.value<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) > 0;
}

// Returns the buffer or the image whose pixels a new image is to have, or null. The driver judges the rest,
// such as the alignment of rows.
std::shared_ptr<Memory> parent_of_image(const std::shared_ptr<Context>& context, const cl_image_desc& image,
                                        const ImageShape& shape) {
  const bool is_view = image.image_type == CL_MEM_OBJECT_IMAGE2D && image.buffer != nullptr;
  if (!is_view && image.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    require(image.buffer == nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
    return nullptr;
  }
  require(!is_view || std::ranges::any_of(context->devices, has_image_views), CL_INVALID_OPERATION);
  auto parent = get<Memory>(image.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  require(parent->context == context, CL_INVALID_IMAGE_DESCRIPTOR);
  if (parent->image) {
    require(is_view && parent->type == CL_MEM_OBJECT_IMAGE2D && parent->image->size == shape.size,
            CL_INVALID_IMAGE_DESCRIPTOR);
    require(parent->image->pixel_bytes == shape.pixel_bytes, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    return parent;
  }
  const auto row_bytes = shape.size[0] * shape.pixel_bytes;
  const auto row_pitch = std::max<std::uint64_t>(image.image_row_pitch, row_bytes);
  require(checked_sum(checked_product(row_pitch, shape.size[1] - 1), row_bytes) <= parent->bytes,
          CL_INVALID_IMAGE_DESCRIPTOR);
  return parent;
}

cl_mem create_image_of_version_1_1(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc& description, void* host_pointer, cl_int* status_out) {
  cl_mem image = clCreateImage(context, flags, format, &description, host_pointer, status_out);
  if (status_out != nullptr && *status_out == CL_INVALID_IMAGE_DESCRIPTOR)
    *status_out = CL_INVALID_IMAGE_SIZE;
  return image;
}

}  // namespace
}  // namespace stint::client

using namespace stint::client;

cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                               cl_mem_flags flags, const cl_image_format* image_format,
                                               const cl_image_desc* image_desc, void* host_ptr,
                                               cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Context>(context);
    check_memory_flags(flags);
    require(owner->most<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE, CL_INVALID_OPERATION);
    require(image_format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    require(image_desc != nullptr && image_desc->num_mip_levels == 0 && image_desc->num_samples == 0,
            CL_INVALID_IMAGE_DESCRIPTOR);
    const ImageShape shape{*image_format, pixel_bytes_of(*image_format),
                           checked_image_size(*owner, *image_desc)};
    check_host_pointer(flags, host_ptr);

    const auto parent = parent_of_image(owner, *image_desc, shape);
    const auto self = std::make_shared<Memory>(owner, image_desc->image_type,
                                               parent ? inherit_flags(flags, *parent) : flags);
    self->properties = memory_properties(properties);
    self->image = shape;
    self->parent = parent;

    const auto row_pitch = parent && parent->image ? parent->row_pitch : image_desc->image_row_pitch;
    const auto slice_pitch = image_desc->image_slice_pitch;
    require(row_pitch % shape.pixel_bytes == 0 && (host_ptr != nullptr || parent || row_pitch == 0),
            CL_INVALID_IMAGE_DESCRIPTOR);
    const auto given =
        host_pixels(*self, shape.size, host_ptr, row_pitch, slice_pitch, CL_INVALID_IMAGE_DESCRIPTOR);
    const bool is_view = parent && self->type == CL_MEM_OBJECT_IMAGE2D;
    const auto copy = (flags & CL_MEM_USE_HOST_PTR) != 0 || is_view
                          ? given
                          : host_pixels(*self, shape.size, nullptr, 0, 0, CL_INVALID_IMAGE_DESCRIPTOR);
    self->host_pointer = parent ? parent->host_pointer : copy.start;
    self->row_pitch = copy.row_pitch;
    self->slice_pitch = copy.slice_pitch;
    self->bytes = checked_product(copy.slice_pitch, shape.size[2]);

    // Only the driver knows which formats it has, so every image waits for its verdict.
    const stint::journal::CreateImage command{
        0,          parent ? parent->id : 0,          self->kernel_access(),
        self->type, shape.format.image_channel_order, shape.format.image_channel_data_type,
        shape.size};
    if (!is_view) return create_memory(self, command, true, shape.size, given);
    // Only in a buffer does the program know where the worker has the rows.
    return create_memory(self, stint::journal::CreateImageView{command, parent->root().image ? 0 : row_pitch},
                         true);
  });
}

cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* image_format,
                                 const cl_image_desc* image_desc, void* host_ptr, cl_int* errcode_ret) {
  return clCreateImageWithProperties(context, nullptr, flags, image_format, image_desc, host_ptr,
                                     errcode_ret);
}

cl_mem CL_API_CALL clCreateImage2D(cl_context context, cl_mem_flags flags,
                                   const cl_image_format* image_format, size_t image_width,
                                   size_t image_height, size_t image_row_pitch, void* host_ptr,
                                   cl_int* errcode_ret) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, image_width, image_height, 0, 0, image_row_pitch, 0};
  return create_image_of_version_1_1(context, flags, image_format, description, host_ptr, errcode_ret);
}

cl_mem CL_API_CALL clCreateImage3D(cl_context context, cl_mem_flags flags,
                                   const cl_image_format* image_format, size_t image_width,
                                   size_t image_height, size_t image_depth, size_t image_row_pitch,
                                   size_t image_slice_pitch, void* host_ptr, cl_int* errcode_ret) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, image_width,      image_height, image_depth, 0,
                                  image_row_pitch,       image_slice_pitch};
  return create_image_of_version_1_1(context, flags, image_format, description, host_ptr, errcode_ret);
}

cl_int CL_API_CALL clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                              cl_mem_object_type image_type, cl_uint num_entries,
                                              cl_image_format* image_formats, cl_uint* num_image_formats) {
  return status_for<Context>(context, [&](Context& self) {
    check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    require(image_type >= CL_MEM_OBJECT_IMAGE2D && image_type <= CL_MEM_OBJECT_IMAGE1D_BUFFER &&
                (num_entries > 0 || image_formats == nullptr),
            CL_INVALID_VALUE);
    const auto answer = self.connection.ask(stint::journal::ListImageFormats{flags, image_type});
    std::vector<cl_image_format> formats(answer.size() / sizeof(cl_image_format));
    answer.copy(reinterpret_cast<char*>(formats.data()), formats.size() * sizeof(cl_image_format));
    std::erase_if(
        formats, [](const auto& format) { return status_of([&] { pixel_bytes_of(format); }) != CL_SUCCESS; });
    give_list(formats, num_entries, image_formats, num_image_formats);
  });
}

cl_int CL_API_CALL clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                                  void* param_value, size_t* param_value_size_ret) {
  return status_for<Memory>(image, [&](Memory& self) {
    require(self.image.has_value(), CL_INVALID_MEM_OBJECT);
    const auto& size = self.image->size;
    const auto type = self.type;
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_IMAGE_FORMAT: return info.value<cl_image_format>(self.image->format);
      case CL_IMAGE_ELEMENT_SIZE: return info.value<size_t>(self.image->pixel_bytes);
      case CL_IMAGE_ROW_PITCH: return info.value<size_t>(self.row_pitch);
      case CL_IMAGE_SLICE_PITCH: return info.value<size_t>(reported_slice_pitch(self));
      case CL_IMAGE_WIDTH: return info.value<size_t>(size[0]);
      case CL_IMAGE_HEIGHT:
        return info.value<size_t>(type == CL_MEM_OBJECT_IMAGE2D || has_slices(self) ? size[1] : 0);
      case CL_IMAGE_DEPTH: return info.value<size_t>(type == CL_MEM_OBJECT_IMAGE3D ? size[2] : 0);
      case CL_IMAGE_ARRAY_SIZE:
        return info.value<size_t>(type == CL_MEM_OBJECT_IMAGE1D_ARRAY   ? size[1]
                                  : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? size[2]
                                                                        : 0);
      case CL_IMAGE_BUFFER: return info.value<cl_mem>(self.parent ? self.parent->handle() : nullptr);
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return info.value<cl_uint>(0);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

cl_int CL_API_CALL clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                                      const size_t* origin, const size_t* region, size_t row_pitch,
                                      size_t slice_pitch, void* ptr, cl_uint num_events_in_wait_list,
                                      const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = pixels_of(get_image(queue, image), origin, region);
    enqueue_read(queue, {CL_COMMAND_READ_IMAGE, num_events_in_wait_list, event_wait_list, event},
                 blocking_read, part,
                 host_pixels(*part.memory, part.size, ptr, row_pitch, slice_pitch, CL_INVALID_VALUE));
  });
}

cl_int CL_API_CALL clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                                       const size_t* origin, const size_t* region, size_t input_row_pitch,
                                       size_t input_slice_pitch, const void* ptr,
                                       cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                       cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = pixels_of(get_image(queue, image), origin, region);
    enqueue_write(
        queue, {CL_COMMAND_WRITE_IMAGE, num_events_in_wait_list, event_wait_list, event}, blocking_write,
        part,
        host_pixels(*part.memory, part.size, ptr, input_row_pitch, input_slice_pitch, CL_INVALID_VALUE));
  });
}

cl_int CL_API_CALL clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                                      const size_t* src_origin, const size_t* dst_origin,
                                      const size_t* region, cl_uint num_events_in_wait_list,
                                      const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto from = pixels_of(get_image(queue, src_image), src_origin, region);
    const auto to = pixels_of(get_image(queue, dst_image), dst_origin, region);
    const auto& source = from.memory->image->format;
    const auto& target = to.memory->image->format;
    require(source.image_channel_order == target.image_channel_order &&
                source.image_channel_data_type == target.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH);
    bool overlaps = from.memory == to.memory;
    for (std::size_t d = 0; d < 3; ++d) {
      overlaps &= std::max(src_origin[d], dst_origin[d]) - std::min(src_origin[d], dst_origin[d]) < region[d];
    }
    require(!overlaps, CL_MEM_COPY_OVERLAP);
    enqueue_copy(queue, {CL_COMMAND_COPY_IMAGE, num_events_in_wait_list, event_wait_list, event}, from, to,
                 from.size);
  });
}

cl_int CL_API_CALL clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                              cl_mem dst_buffer, const size_t* src_origin,
                                              const size_t* region, size_t dst_offset,
                                              cl_uint num_events_in_wait_list,
                                              const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto from = pixels_of(get_image(queue, src_image), src_origin, region);
    enqueue_copy(queue, {CL_COMMAND_COPY_IMAGE_TO_BUFFER, num_events_in_wait_list, event_wait_list, event},
                 from, bytes_for(from, get_buffer(queue, dst_buffer), dst_offset), from.size);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                              cl_mem dst_image, size_t src_offset, const size_t* dst_origin,
                                              const size_t* region, cl_uint num_events_in_wait_list,
                                              const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto to = pixels_of(get_image(queue, dst_image), dst_origin, region);
    enqueue_copy(queue, {CL_COMMAND_COPY_BUFFER_TO_IMAGE, num_events_in_wait_list, event_wait_list, event},
                 bytes_for(to, get_buffer(queue, src_buffer), src_offset), to, to.size);
  });
}

cl_int CL_API_CALL clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void* fill_color,
                                      const size_t* origin, const size_t* region,
                                      cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                      cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = pixels_of(get_image(queue, image), origin, region);
    require(fill_color != nullptr, CL_INVALID_VALUE);
    // A depth image's colour is a single float.
    std::array<std::byte, sizeof(cl_float4)> colour{};
    const bool is_depth = part.memory->image->format.image_channel_order == CL_DEPTH;
    std::memcpy(colour.data(), fill_color, is_depth ? sizeof(cl_float) : colour.size());
    enqueue_fill(queue, {CL_COMMAND_FILL_IMAGE, num_events_in_wait_list, event_wait_list, event}, part,
                 colour.data(), colour.size());
  });
}

void* CL_API_CALL clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                                    cl_map_flags map_flags, const size_t* origin, const size_t* region,
                                    size_t* image_row_pitch, size_t* image_slice_pitch,
                                    cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                    cl_event* event, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto queue = get<Queue>(command_queue);
    const auto part = pixels_of(get_image(*queue, image), origin, region);
    const auto slice_pitch = reported_slice_pitch(*part.memory);
    require(image_row_pitch != nullptr && (image_slice_pitch != nullptr || slice_pitch == 0),
            CL_INVALID_VALUE);
    *image_row_pitch = part.memory->row_pitch;
    if (image_slice_pitch != nullptr) *image_slice_pitch = slice_pitch;
    return enqueue_map(*queue, {CL_COMMAND_MAP_IMAGE, num_events_in_wait_list, event_wait_list, event},
                       blocking_map, map_flags, part);
  });
}
