#pragma once

#include <condition_variable>
#include <mutex>

// Clang's -Wthread-safety checks that what a mutex guards is touched only while it is held. The standard
// library's types do not carry the attributes for that, so Stint uses these.
#ifdef __clang__
#define STINT_THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define STINT_THREAD_SAFETY(attribute)
#endif
#define STINT_GUARDED_BY(mutex) STINT_THREAD_SAFETY(guarded_by(mutex))
#define STINT_REQUIRES(...) STINT_THREAD_SAFETY(requires_capability(__VA_ARGS__))

namespace stint {

class STINT_THREAD_SAFETY(capability("mutex")) Mutex {
 public:
  // Prefer a Lock to these two.
  void lock() STINT_THREAD_SAFETY(acquire_capability()) { mutex_.lock(); }
  void unlock() STINT_THREAD_SAFETY(release_capability()) { mutex_.unlock(); }
  // Tells Clang what it cannot see in a function that is called through a pointer. Nothing checks it.
  void assume_held() const STINT_THREAD_SAFETY(assert_capability()) {}

 private:
  friend class Lock;
  std::mutex mutex_;
};

// A thread that has just let go of this cannot make a new Lock of it ahead of one that was waiting.
class STINT_THREAD_SAFETY(capability("mutex")) FairMutex : public Mutex {
  friend class Lock;
  std::mutex turn_;
};

// Holds a mutex until it is destroyed.
class STINT_THREAD_SAFETY(scoped_lockable) Lock {
 public:
  explicit Lock(Mutex& mutex) STINT_THREAD_SAFETY(acquire_capability(mutex)) : held_(mutex.mutex_) {}
  explicit Lock(FairMutex& mutex) STINT_THREAD_SAFETY(acquire_capability(mutex)) {
    const std::lock_guard turn(mutex.turn_);
    held_ = std::unique_lock(mutex.mutex_);
  }
  ~Lock() STINT_THREAD_SAFETY(release_capability()) {}

  void unlock() STINT_THREAD_SAFETY(release_capability()) { held_.unlock(); }
  void lock() STINT_THREAD_SAFETY(acquire_capability()) { held_.lock(); }
  // A condition variable waits on this. Test its condition in a loop, since Clang cannot see that a lambda is
  // called with the mutex held.
  std::unique_lock<std::mutex>& held() { return held_; }

 private:
  std::unique_lock<std::mutex> held_;
};

}  // namespace stint
