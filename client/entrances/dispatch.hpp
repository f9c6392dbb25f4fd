#pragma once

#include "client/core/api.hpp"

// On Windows these bring in all of Direct3D, so only the entrances include them.
#include <CL/cl_layer.h>

#include <cstddef>
#include <cstring>

namespace stint::client {

// A loader's table for OpenCL 3.1. It ends with clGetKernelSuggestedLocalWorkSize, which older headers lack
// and newer ones leave without a type here. So that entry is reached by its place.
class WholeTable {
 public:
  using SuggestLocalSize = decltype(&clGetKernelSuggestedLocalWorkSizeKHR);
  static constexpr std::size_t last_offset =
      offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*);
  static constexpr cl_uint entries = last_offset / sizeof(void*) + 1;

  [[nodiscard]] cl_icd_dispatch& declared() { return storage_.declared; }
  [[nodiscard]] const cl_icd_dispatch& declared() const { return storage_.declared; }

  [[nodiscard]] SuggestLocalSize last() const {
    SuggestLocalSize function = nullptr;
    std::memcpy(static_cast<void*>(&function), reinterpret_cast<const std::byte*>(&storage_) + last_offset,
                sizeof function);
    return function;
  }
  void set_last(SuggestLocalSize function) {
    std::memcpy(reinterpret_cast<std::byte*>(&storage_) + last_offset, static_cast<const void*>(&function),
                sizeof function);
  }
  // Takes over the first entries of another table. The count must be at most `entries`.
  void take(const cl_icd_dispatch* other, cl_uint count) {
    std::memcpy(&storage_, other, count * sizeof(void*));
  }

 private:
  struct Storage {
    cl_icd_dispatch declared;
    void* room;
  };
  Storage storage_{};
};

// dispatch_table() is the beginning of this one.
const WholeTable& whole_table();

}  // namespace stint::client
