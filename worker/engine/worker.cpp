#include "worker/engine/worker.hpp"

#include "worker/kernel/parameter_types.hpp"

namespace stint {

void Worker::follow_orders() {
  const auto devices = list_devices();
  report::Devices found{.own_kernels = own_kernels_checksum()};
  for (const auto& device : devices) found.devices.push_back(describe_device(device));
  channel_.send(found);

  while (true) {
    // An order that is not named here was meant for an attempt that has ended.
    auto order = channel_.receive(1h);
    if (!order) continue;
    if (const auto* build = std::get_if<order::Build>(&*order)) {
      session_ =
          std::make_unique<DeviceSession>(devices.at(build->device), build->program, build->spans_platform);
      channel_.send(report::Kernels{describe_kernels(session_->device, session_->module)});
    } else if (const auto* check = std::get_if<order::CheckDriver>(&*order)) {
      check_ = std::make_unique<DriverCheck>(devices.at(check->device), phases_);
      check_->run();
      // The verdict comes first, because a driver may hang while it releases things.
      channel_.send(report::DriverChecked{check->device});
      check_.reset();
    } else if (const auto* catalogue = std::get_if<order::WriteCatalogue>(&*order)) {
      write_catalogue_(catalogue->file);
    } else if (auto* start = std::get_if<order::Start>(&*order)) {
      phases_.cursor = start->from.cursor;
      phases_.progress = start->from.progress;
      phases_.announce(
          {.doing = "allocating the buffers", .deadline = quiet_deadline * start->tuning.patience});
      attempt_.reset();
      attempt_ = make_attempt_({channel_, phases_, *session_}, std::move(*start));
      attempt_->run();
    }
  }
}

report::Failed Worker::serve() {
  using Kind = report::Failed::Kind;
  const auto failed = [this](const DeviceFailure& failure) {
    phases_.tell_of_kernels(true);
    return report::Failed{
        .kind = failure.kind(), .message = failure.what(), .looks_like_reset = failure.looks_like_reset};
  };
  try {
    follow_orders();
  } catch (const cl::Error& error) {
    return failed(failure_of(error.what(), error.err()));
  } catch (const DeviceFailure& failure) {
    return failed(failure);
  } catch (const Error& error) {
    return {Kind::fatal, error.code(), error.what()};
  } catch (const std::bad_alloc&) {
    return {.kind = Kind::out_of_memory, .message = "the worker ran out of memory"};
  } catch (const std::exception& error) {
    return {.message = error.what()};
  }
}

}  // namespace stint
