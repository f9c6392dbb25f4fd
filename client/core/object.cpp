#include "client/core/object.hpp"

#include <unordered_map>

#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

struct Registry {
  struct Entry {
    std::weak_ptr<Object> object;
    unsigned generation = 0;
    bool survives_fork = false;
  };
  Mutex mutex;
  std::unordered_map<const void*, Entry> objects STINT_GUARDED_BY(objects_mutex());
  unsigned generation STINT_GUARDED_BY(objects_mutex()) = 0;  // one more in each child process
};

Registry& registry();

void before_fork() STINT_THREAD_SAFETY(acquire_capability(objects_mutex())) { objects_mutex().lock(); }
void after_fork() STINT_THREAD_SAFETY(release_capability(objects_mutex())) { objects_mutex().unlock(); }
void after_fork_in_child() STINT_THREAD_SAFETY(release_capability(objects_mutex())) {
  ++registry().generation;
  after_fork();
}

// It is never destroyed, because a program's own static destructors may still release objects.
Registry& registry() {
  static Registry* const only = [] {
    on_fork(before_fork, after_fork, after_fork_in_child);
    return new Registry;
  }();
  return *only;
}

}  // namespace

Mutex& objects_mutex() { return registry().mutex; }

Object::~Object() {
  const Lock lock(objects_mutex());
  registry().objects.erase(address());
}

cl_uint Object::references() const {
  const Lock lock(objects_mutex());
  return references_;
}

void Object::hand_out(const std::shared_ptr<Object>& object) {
  const Lock lock(objects_mutex());
  registry().objects[object->address()] = {object, registry().generation, object->survives_fork_};
  object->references_ = 1;
  object->program_share_ = object;
}

std::shared_ptr<Object> Object::look_up(const void* handle) {
  const Lock lock(objects_mutex());
  const auto found = registry().objects.find(handle);
  if (found == registry().objects.end()) return nullptr;
  const auto& entry = found->second;
  return entry.survives_fork || entry.generation == registry().generation ? entry.object.lock() : nullptr;
}

bool Object::is_inherited(const void* handle) {
  const Lock lock(objects_mutex());
  const auto found = registry().objects.find(handle);
  return found != registry().objects.end() && found->second.generation != registry().generation;
}

void Object::retain(const std::shared_ptr<Object>& object) {
  const Lock lock(objects_mutex());
  if (object->references_++ == 0) object->program_share_ = object;
}

bool Object::release() {
  std::shared_ptr<Object> dropped_after_unlocking;
  const Lock lock(objects_mutex());
  if (references_ == 0) return false;
  if (--references_ == 0) dropped_after_unlocking = std::move(program_share_);
  return true;
}

void DestructorCallbacks::add(std::function<void()> callback) {
  const Lock lock(objects_mutex());
  callbacks_.push_back(std::move(callback));
}

void DestructorCallbacks::call() {
  Lock lock(objects_mutex());
  auto due = std::move(callbacks_);
  lock.unlock();
  for (; !due.empty(); due.pop_back()) due.back()();
}

}  // namespace stint::client
