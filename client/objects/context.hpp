#pragma once

#include <list>

#include "client/core/connection.hpp"
#include "client/core/device.hpp"
#include "client/objects/buffer_allowance.hpp"
#include "client/objects/driver_questions.hpp"
#include "shared/base/mutex.hpp"

namespace stint::client {

class Event;
class SharedMemory;
struct HeldCommand;

class Context final : public ObjectOf<cl_context, CL_INVALID_CONTEXT>,
                      public std::enable_shared_from_this<Context> {
 public:
  struct EventCallback {
    std::shared_ptr<Event> event;
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* user_data;
  };

  Context(std::vector<std::shared_ptr<Device>> its_devices,
          std::vector<cl_context_properties> its_properties);
  ~Context() override;

  // Fails for a device that is not one of this context's.
  [[nodiscard]] std::uint32_t index_of(cl_device_id device) const;
  // The largest answer among the devices.
  template <typename T>
  [[nodiscard]] T most(cl_device_info query) const {
    T largest{};
    for (const auto& device : devices) largest = std::max(largest, device->answers.value<T>(query));
    return largest;
  }

  void add_callback(EventCallback callback);
  // Starts a thread that takes replies and calls callbacks while the program is elsewhere, if there is such
  // work. The thread ends when there is none left.
  void serve_in_background();
  // Has that thread pass on what the commands so far print, since the program may never wait for them.
  void await_printing();
  // Has that thread take the replies up to this command. The caller may have the connection's turn.
  void serve_until(CommandNumber last);

  [[nodiscard]] SharedMemory& shared_memory() const { return *shared_memory_; }

  const std::vector<std::shared_ptr<Device>> devices;
  const std::vector<cl_context_properties> properties;
  Connection connection;
  DriverQuestions questions{connection};
  BufferAllowance buffer_allowance;
  DestructorCallbacks destructor_callbacks;
  std::atomic<int> queue_count = 0;
  // The commands that wait for a user event, in the order of their calls.
  std::list<std::shared_ptr<HeldCommand>> held STINT_GUARDED_BY(connection.turn);

 private:
  void serve();
  [[nodiscard]] bool has_replies_to_take() const STINT_REQUIRES(callbacks_mutex_);
  bool take_due_callbacks(std::list<EventCallback>& due);

  std::unique_ptr<SharedMemory> shared_memory_;
  Mutex callbacks_mutex_;
  std::list<EventCallback> callbacks_ STINT_GUARDED_BY(callbacks_mutex_);
  CommandNumber last_unawaited_ STINT_GUARDED_BY(callbacks_mutex_) = 0;
  bool is_served_ STINT_GUARDED_BY(callbacks_mutex_) = false;
};

}  // namespace stint::client
