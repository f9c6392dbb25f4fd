#pragma once

// The client defines every function of every version, and exports what these headers declare.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "shared/base/units.hpp"

using cl_icd_dispatch = struct _cl_icd_dispatch;

namespace stint::journal {
class MeetingPlace;
}

// What all of OpenCL's functions have in common: how they fail, and how they answer a query.
namespace stint::client {

// Ends a call with one of OpenCL's error codes.
struct CallError {
  cl_int code;
};

inline void require(bool condition, cl_int otherwise) {
  if (!condition) throw CallError{otherwise};
}

// For a call that cannot be done for a reason of Stint's own, such as a full disk. Many programs would not
// notice an error code, and go on to a wrong result. So this has the supervisor end the program and fail the
// run. It returns only if the supervisor has gone.
void fail_run(journal::MeetingPlace& place, const std::string& cause);

// The code for the exception that is being handled. One that is not the program's fault fails the run.
cl_int current_error();

// A program cannot react to a signal during a call, so the supervisor must learn of calls that last long.
struct CallingThread {
  Clock::time_point first_wait;  // This is zero until the present call has had to wait.
  bool is_clients_own = false;
};
CallingThread& calling_thread();

// The body of a function that returns a status.
template <typename Body>
cl_int status_of(const Body& body) {
  calling_thread().first_wait = {};
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return current_error();
  }
}

// The body of a function that returns a handle or a pointer.
template <typename Body>
auto result_of(cl_int* status_out, const Body& body) {
  decltype(body()) result = nullptr;
  const cl_int status = status_of([&] { result = body(); });
  if (status_out != nullptr) *status_out = status;
  return result;
}

// Where a clGet...Info call wants its answer.
struct Info {
  std::size_t capacity;
  void* to;
  std::size_t* size_out;

  void bytes(const void* from, std::size_t size) const;
  void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }
  // The type is always spelled out, since its size is part of the answer.
  template <typename T>
  void value(const std::type_identity_t<T>& answer) const {
    bytes(&answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): handles are pointers
  }
  template <typename T>
  void list(const std::vector<T>& values) const {
    bytes(values.data(), values.size() * sizeof(T));  // NOLINT(bugprone-sizeof-expression): as above
  }
};

// For the functions that fill an array as far as it reaches, and give the whole count.
template <typename T>
void give_list(const std::vector<T>& values, cl_uint capacity, T* to, cl_uint* count_out) {
  for (std::size_t i = 0; to != nullptr && i < capacity && i < values.size(); ++i) to[i] = values[i];
  if (count_out != nullptr) *count_out = static_cast<cl_uint>(values.size());
}

// A copy of a list of names and values, with its closing 0. No name may come twice.
template <typename T>
std::vector<T> copy_properties(const T* properties, cl_int if_repeated) {
  std::vector<T> copy;
  if (properties == nullptr) return copy;
  for (; *properties != 0; properties += 2) {
    for (std::size_t i = 0; i < copy.size(); i += 2) require(copy[i] != *properties, if_repeated);
    copy.push_back(properties[0]);
    copy.push_back(properties[1]);
  }
  copy.push_back(0);
  return copy;
}

const cl_icd_dispatch& dispatch_table();

}  // namespace stint::client
