#pragma once

#include <array>

#include "worker/opencl/opencl.hpp"

namespace stint {

// This is a place or a size in an image, as OpenCL's commands take it. An array's layers follow its last
// dimension.
using ImageRegion = std::array<std::size_t, 3>;

// `pixels` is null, or the buffer or image that holds the pixels. What the driver refuses is a cl::Error.
inline cl::Memory new_image(const cl::Context& context, cl_mem_flags flags, cl_mem_object_type type,
                            const cl_image_format& format, const ImageRegion& size, cl_mem pixels,
                            std::size_t row_pitch = 0) {
  cl_image_desc shape{};
  shape.image_type = type;
  shape.image_width = size[0];
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    shape.image_height = size[1];
  if (type == CL_MEM_OBJECT_IMAGE3D) shape.image_depth = size[2];
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.image_array_size = size[1];
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.image_array_size = size[2];
  shape.image_row_pitch = row_pitch;
  shape.buffer = pixels;
  cl_int status = CL_SUCCESS;
  cl::Memory image(clCreateImage(context(), flags, &format, &shape, nullptr, &status), false);
  check_call(status, "clCreateImage");
  return image;
}

}  // namespace stint
