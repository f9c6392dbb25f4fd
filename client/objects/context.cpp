#include "client/objects/context.hpp"

#include <algorithm>
#include <thread>

#include "client/objects/event.hpp"
#include "client/objects/sharing/shared_memory.hpp"
#include "shared/base/checksum.hpp"

namespace stint::client {
namespace {

journal::ContextRequest request_for(const std::vector<std::shared_ptr<Device>>& devices) {
  const journal::Welcome drivers = welcome().value_or(journal::Welcome());
  journal::ContextRequest request{.platform = devices.front()->platform.index, .drivers = drivers.drivers};
  // A device that compiles with other options, or has another driver, counts as another one.
  std::string names = drivers.build_variables;
  for (const auto& device : devices) {
    request.devices.push_back(device->index);
    const auto name = device->answers.text(CL_DEVICE_NAME);
    // Devices of the same name are told apart by their order.
    for (const auto& other : device->platform.devices_of_type(CL_DEVICE_TYPE_ALL)) {
      if (other->index <= device->index && other->answers.text(CL_DEVICE_NAME) == name) names += name;
    }
    for (const auto& mark : drivers.driver_marks) {
      if (mark.starts_with(name + '\t')) names += mark;
    }
    names += '\n';
  }
  request.identity = checksum(bytes_of(names));
  return request;
}

// Checks the properties, and returns the platform that they name, if any.
cl_platform_id platform_among(const std::vector<cl_context_properties>& properties) {
  cl_platform_id platform = nullptr;
  for (std::size_t i = 0; i + 1 < properties.size(); i += 2) {
    if (properties[i] == CL_CONTEXT_PLATFORM) {
      platform = get<Platform>(reinterpret_cast<cl_platform_id>(properties[i + 1]))->handle();
    } else {
      require(properties[i] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
    }
  }
  return platform;
}

}  // namespace

Context::Context(std::vector<std::shared_ptr<Device>> its_devices,
                 std::vector<cl_context_properties> its_properties)
    : devices(std::move(its_devices)),
      properties(std::move(its_properties)),
      connection(request_for(devices)),
      shared_memory_(std::make_unique<SharedMemory>(*this)) {}

Context::~Context() { destructor_callbacks.call(); }

std::uint32_t Context::index_of(cl_device_id device) const {
  const auto found = std::ranges::find(devices, device, &Device::handle);
  require(found != devices.end(), CL_INVALID_DEVICE);
  return static_cast<std::uint32_t>(found - devices.begin());
}

void Context::add_callback(EventCallback callback) {
  // Shared memory is asked for here, so that its place among the commands does not depend on timing.
  if (callback.status == CL_COMPLETE) static_cast<void>(callback.event->status());
  Lock lock(callbacks_mutex_);
  callbacks_.push_back(std::move(callback));
  lock.unlock();
  connection.wake();
  serve_in_background();
}

void Context::await_printing() {
  Lock turn(connection.turn);
  const auto last = connection.transport().last_sent();
  turn.unlock();
  serve_until(last);
}

void Context::serve_until(CommandNumber last) {
  Lock lock(callbacks_mutex_);
  last_unawaited_ = std::max(last_unawaited_, last);
  lock.unlock();
  serve_in_background();
}

bool Context::has_replies_to_take() const {
  return connection.transport().needs_receiving(last_unawaited_) && !connection.has_failed();
}

void Context::serve_in_background() {
  const Lock lock(callbacks_mutex_);
  if (is_served_ || (callbacks_.empty() && !has_replies_to_take())) return;
  std::thread([self = shared_from_this()] { self->serve(); }).detach();
  is_served_ = true;
}

// Returns whether there is anything to do or to wait for.
bool Context::take_due_callbacks(std::list<EventCallback>& due) {
  const Lock lock(callbacks_mutex_);
  const auto finished = connection.transport().receive();
  for (auto next = callbacks_.begin(); next != callbacks_.end();) {
    const auto callback = next++;
    if (callback->event->status_at(finished) <= callback->status) due.splice(due.end(), callbacks_, callback);
  }
  is_served_ = !due.empty() || !callbacks_.empty() || has_replies_to_take();
  return is_served_;
}

void Context::serve() {
  calling_thread().is_clients_own = true;
  for (bool goes_on = true; goes_on;) {
    std::list<EventCallback> due;
    // Where the context fails, so does the wait, and the next round finds every callback due.
    status_of([&] {
      connection.wait_until([&] {
        goes_on = take_due_callbacks(due);
        return !goes_on || !due.empty();
      });
    });
    for (const auto& callback : due) {
      // For an event that was held back, the shared memory is asked for only now.
      if (callback.status == CL_COMPLETE) status_of([&] { callback.event->wait(); });
      const cl_int status = callback.event->status();
      callback.function(callback.event->handle(), status < 0 ? status : callback.status, callback.user_data);
    }
  }
}

}  // namespace stint::client

using namespace stint::client;

// The callback is for errors that happen later. Stint reports those itself.
cl_context CL_API_CALL clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                                       const cl_device_id* devices,
                                       void(CL_CALLBACK* pfn_notify)(const char*, const void*, size_t, void*),
                                       void* user_data, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    auto copied = copy_properties(properties, CL_INVALID_PROPERTY);
    cl_platform_id platform = platform_among(copied);
    require(devices != nullptr && num_devices > 0 && (pfn_notify != nullptr || user_data == nullptr),
            CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Device>> chosen;
    for (cl_device_id handle : std::span(devices, num_devices)) {
      const auto device = get<Device>(handle);
      if (platform == nullptr) platform = device->platform.handle();
      require(device->platform.handle() == platform, CL_INVALID_DEVICE);
      require(device->answers.value<cl_bool>(CL_DEVICE_AVAILABLE) != CL_FALSE, CL_DEVICE_NOT_AVAILABLE);
      if (std::ranges::find(chosen, device) == chosen.end()) chosen.push_back(device);
    }
    return hand_out(std::make_shared<Context>(std::move(chosen), std::move(copied)));
  });
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties* properties,
                                               cl_device_type device_type,
                                               void(CL_CALLBACK* pfn_notify)(const char*, const void*, size_t,
                                                                             void*),
                                               void* user_data, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    auto copied = copy_properties(properties, CL_INVALID_PROPERTY);
    const auto platform = Platform::named(platform_among(copied));
    require(pfn_notify != nullptr || user_data == nullptr, CL_INVALID_VALUE);
    return hand_out(std::make_shared<Context>(platform->devices_of_type(device_type), std::move(copied)));
  });
}

cl_int CL_API_CALL clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                                    void* param_value, size_t* param_value_size_ret) {
  return status_for<Context>(context, [&](Context& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_CONTEXT_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_CONTEXT_NUM_DEVICES: return info.value<cl_uint>(static_cast<cl_uint>(self.devices.size()));
      case CL_CONTEXT_DEVICES: return info.list(handles_of(self.devices));
      case CL_CONTEXT_PROPERTIES: return info.list(self.properties);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context context,
                                                  void(CL_CALLBACK* pfn_notify)(cl_context, void*),
                                                  void* user_data) {
  return status_for<Context>(context, [&](Context& self) {
    require(pfn_notify != nullptr, CL_INVALID_VALUE);
    self.destructor_callbacks.add([=] { pfn_notify(context, user_data); });
  });
}
