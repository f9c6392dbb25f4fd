#include <algorithm>
#include <limits>

#include "client/objects/kernel.hpp"
#include "client/objects/queue.hpp"
#include "client/objects/sharing/shared_memory.hpp"

namespace stint::client {
namespace {

constexpr std::size_t most_remembered_launches = 4096;

bool has_uneven_groups(const journal::Launch& launch) {
  return !std::ranges::equal(launch.global, launch.local,
                             [](auto global, auto local) { return local == 0 || global % local == 0; });
}

// Whether the work-group suits this kernel is left to the driver: some take more than they report.
void check_range(const journal::Launch& launch, const Device& device, const Kernel::OnDevice& target) {
  const auto& kernel = target.description();
  const auto most_id = device.address_bits < 64 ? (std::uint64_t{1} << device.address_bits) - 1
                                                : std::numeric_limits<std::uint64_t>::max();
  std::uint64_t items = 1;
  for (std::size_t d = 0; d < 3; ++d) {
    require(
        launch.global[d] <= most_id && launch.global[d] <= std::numeric_limits<std::uint64_t>::max() / items,
        CL_INVALID_GLOBAL_WORK_SIZE);
    require(launch.offset[d] <= most_id - launch.global[d], CL_INVALID_GLOBAL_OFFSET);
    items *= launch.global[d];
  }
  if (launch.local == Triple{}) return;
  require(kernel.required_local == Triple{} || kernel.required_local == launch.local,
          CL_INVALID_WORK_GROUP_SIZE);
  require(std::ranges::min(launch.local) > 0 &&
              (!has_uneven_groups(launch) || target.built->result.may_take_uneven_groups),
          CL_INVALID_WORK_GROUP_SIZE);
  require(launch.local[0] * launch.local[1] * launch.local[2] <= device.most_group_items,
          CL_INVALID_WORK_GROUP_SIZE);
  for (std::size_t d = 0; d < launch.dimensions; ++d)
    require(launch.local[d] <= device.most_local.at(d), CL_INVALID_WORK_ITEM_SIZE);
}

// All that the driver's verdict on a launch depends on.
std::string kind_of_launch(const journal::Launch& launch) {
  std::string kind;
  const auto add = [&](const auto& value) {
    kind.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  add(launch.kernel);
  add(launch.dimensions);
  add(launch.local);
  add(has_uneven_groups(launch));
  for (const auto& argument : launch.arguments) {
    add(argument.kind);
    add(argument.kind == journal::Argument::Kind::local ? argument.number
                                                        : std::uint64_t{argument.value.size()});
  }
  return kind;
}

std::vector<std::shared_ptr<Object>> objects_in_arguments(const Kernel& kernel) {
  using Kind = journal::Argument::Kind;
  std::vector<std::shared_ptr<Object>> objects;
  objects.reserve(kernel.arguments.size());
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const auto& argument = kernel.arguments[i];
    require(argument.kind != Kind::unset, CL_INVALID_KERNEL_ARGS);
    if (argument.kind == Kind::local || argument.number == 0) continue;
    objects.push_back(kernel.argument_objects[i].lock());
    require(objects.back() != nullptr, CL_INVALID_KERNEL_ARGS);
  }
  return objects;
}

void enqueue_launch(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_uint dimensions,
                    const size_t* offset, const size_t* global, const size_t* local, const Call& call) {
  const auto queue = get<Queue>(queue_handle);
  const auto kernel = get<Kernel>(kernel_handle);
  require(kernel->program->context == queue->context, CL_INVALID_CONTEXT);
  const auto& target = kernel->on(queue->device_index);
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  auto objects = objects_in_arguments(*kernel);

  journal::Launch launch{.program = target.built->id,
                         .kernel = target.index,
                         .dimensions = static_cast<std::uint8_t>(dimensions),
                         .arguments = kernel->arguments};
  // Since OpenCL 2.1 an empty range is a command that does nothing.
  if (global == nullptr || std::find(global, global + dimensions, 0U) != global + dimensions) {
    return queue->enqueue(call, [](const Sender&) {});
  }
  std::copy_n(global, dimensions, launch.global.begin());
  if (offset != nullptr) std::copy_n(offset, dimensions, launch.offset.begin());
  // Drivers take a local size of all zeros as none.
  if (local != nullptr && std::any_of(local, local + dimensions, [](size_t extent) { return extent != 0; })) {
    launch.local = {1, 1, 1};
    std::copy_n(local, dimensions, launch.local.begin());
  }
  check_range(launch, queue->device, target);

  queue->enqueue(call, [command = std::move(launch), built = target.built,
                        kept = std::move(objects)](const Sender& sender) {
    built->context->connection.turn.assume_held();
    auto& accepted = built->accepted_launches;
    auto kind = kind_of_launch(command);
    const bool is_new = !accepted.contains(kind);
    built->context->shared_memory().launch(sender, command, is_new, built->result.kernels[command.kernel],
                                           kept);
    if (!is_new) return;
    if (accepted.size() == most_remembered_launches) accepted.clear();
    accepted.insert(std::move(kind));
  });
  if (target.built->result.may_print) queue->context->await_printing();
}

}  // namespace
}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                          const size_t* global_work_offset, const size_t* global_work_size,
                                          const size_t* local_work_size, cl_uint num_events_in_wait_list,
                                          const cl_event* event_wait_list, cl_event* event) {
  return status_of([&] {
    enqueue_launch(command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
                   {CL_COMMAND_NDRANGE_KERNEL, num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                                 cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                 cl_event* event) {
  const size_t one = 1;
  return status_of([&] {
    enqueue_launch(command_queue, kernel, 1, nullptr, &one, &one,
                   {CL_COMMAND_TASK, num_events_in_wait_list, event_wait_list, event});
  });
}
