#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "client/core/api.hpp"
#include "shared/base/list_of.hpp"
#include "shared/base/mutex.hpp"

namespace stint::client {

using stint::Lock;  // OpenCL's functions lie outside Stint's namespace, and use only this one.

// One lock serves the table of valid handles and every object's references.
Mutex& objects_mutex();

// Anything that a program holds a handle to. Objects own each other through shared pointers, and the
// program's references together count as one more. A handle is valid for as long as its object exists, and is
// looked up before it is used, so a bad one gives an error and no crash.
//
// Destructors send commands and call the program back. So no lock may be held while a last pointer is
// dropped.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  [[nodiscard]] cl_uint references() const;

  // Makes the handle valid, and gives the program its first reference.
  static void hand_out(const std::shared_ptr<Object>& object);
  // Null for anything but a valid handle.
  static std::shared_ptr<Object> look_up(const void* handle);
  // Whether this is the handle of a context's object that came through a fork. It belongs to the parent.
  static bool is_inherited(const void* handle);

  static void retain(const std::shared_ptr<Object>& object);
  // Returns false where the program has no reference left.
  bool release();

 protected:
  // Platforms and devices have no state, so they are as good in a child process.
  explicit Object(bool survives_fork = false) : survives_fork_(survives_fork) {}
  [[nodiscard]] void* address() const { return const_cast<const cl_icd_dispatch**>(&dispatch_); }

 private:
  // A handle points here, where the ICD loader expects this pointer.
  const cl_icd_dispatch* dispatch_ = &dispatch_table();
  bool survives_fork_;
  cl_uint references_ STINT_GUARDED_BY(objects_mutex()) = 0;
  std::shared_ptr<Object> program_share_ STINT_GUARDED_BY(objects_mutex());
};

template <typename HandleType, cl_int invalid_code>
class ObjectOf : public Object {
 public:
  using Handle = HandleType;
  static constexpr cl_int invalid = invalid_code;

  [[nodiscard]] Handle handle() const { return static_cast<Handle>(address()); }

 protected:
  using Object::Object;
};

template <typename T>
std::shared_ptr<T> find(const void* handle) {
  return std::dynamic_pointer_cast<T>(Object::look_up(handle));
}

template <typename T>
std::shared_ptr<T> get(typename T::Handle handle, cl_int otherwise = T::invalid) {
  auto object = find<T>(handle);
  require(object != nullptr, otherwise);
  return object;
}

// The body of a function that returns a status, and is given the object behind its first handle.
template <typename T, typename Body>
cl_int status_for(typename T::Handle handle, const Body& body) {
  return status_of([&] { body(*get<T>(handle)); });
}

template <typename T>
typename T::Handle hand_out(const std::shared_ptr<T>& object) {
  Object::hand_out(object);
  return object->handle();
}

template <typename T>
auto handles_of(const std::vector<std::shared_ptr<T>>& objects) {
  return list_of(objects, &T::handle);
}

// The program's functions to call when an object ends, the last one first.
class DestructorCallbacks {
 public:
  void add(std::function<void()> callback);
  void call();

 private:
  std::vector<std::function<void()>> callbacks_ STINT_GUARDED_BY(objects_mutex());
};

}  // namespace stint::client
