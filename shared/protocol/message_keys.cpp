// The keys of the messages. Supervisor and worker are always of one build, so these may change freely.
#include "shared/format/encodable.hpp"
#include "shared/format/stored_fields.hpp"
#include "shared/protocol/messages.hpp"

namespace stint {

template <typename Enum>
concept SentByValue = std::same_as<Enum, ExitCode> || std::same_as<Enum, Source> ||
                      std::same_as<Enum, ParameterInfo::Space> || std::same_as<Enum, report::Failed::Kind>;

namespace order {

// A message is [its place among the alternatives, its value].
template <typename... Ts>
void write_json(Json& out, const std::variant<Ts...>& message) {
  std::visit([&](const auto& held) { out = Json::array({message.index(), to_json_value(held)}); }, message);
}

template <typename... Ts>
void read_json(const Json& in, std::variant<Ts...>& message) {
  auto wanted = in.at(0).get<std::size_t>();
  const bool known =
      ((wanted-- == 0 && (from_json_value(in.at(1), message.template emplace<Ts>()), true)) || ...);
  if (!known) throw std::out_of_range("unknown message");
}

}  // namespace order

template <SentByValue Enum>
void write_json(Json& out, Enum value) {
  out = static_cast<int>(value);
}

template <SentByValue Enum>
void read_json(const Json& in, Enum& value) {
  value = static_cast<Enum>(in.get<int>());
}

STINT_MESSAGE_KEYS(FailureWindow, from, to, most_work, overran, is_on_trial)
STINT_MESSAGE_KEYS(LongKernel, key, from)
STINT_MESSAGE_KEYS(Tuning, slice, watchdog, patience, after_failure, failure_window, slow_ranges,
                   long_kernels, suspended, crashed_builds, least_cuts)
STINT_MESSAGE_KEYS(InFlight, from, to, launches, most_work, first, first_end, minimal, where, layer, kernel,
                   kernel_key)
STINT_MESSAGE_KEYS(DeviceInfo, name, platform, driver, address, type, vendor_id, compute_units,
                   most_group_items, most_local, local_memory_bytes, constant_bytes, memory_bytes,
                   most_buffer_bytes, shares_host_memory, nvidia_times_out)
STINT_MESSAGE_KEYS(ParameterInfo, name, type_name, space, is_const, is_opaque, element, width, bytes)
STINT_MESSAGE_KEYS(KernelInfo, name, parameters, required_local, most_group_items, local_memory_bytes)

namespace order {
STINT_MESSAGE_KEYS(CheckDriver, device)
STINT_MESSAGE_KEYS(Build, device, program, spans_platform)
STINT_MESSAGE_KEYS(WriteCatalogue, file)
STINT_MESSAGE_KEYS(Start, work, tuning, slot, from, until, source)
STINT_MESSAGE_KEYS(Lend, slot, due, halt, latest)
STINT_MESSAGE_KEYS(Halt, finish)
STINT_MESSAGE_KEYS(News, text, checkpoint_now)
}  // namespace order

namespace report {
// Lookup by argument finds a function only in the namespace of the argument's type.
using order::read_json;
using order::write_json;
using stint::read_json;
using stint::write_json;
STINT_MESSAGE_KEYS(Devices, devices, own_kernels)
STINT_MESSAGE_KEYS(DriverChecked, device)
STINT_MESSAGE_KEYS(Notice, text)
STINT_MESSAGE_KEYS(Kernels, kernels)
STINT_MESSAGE_KEYS(Phase, doing, deadline, under_watchdog, in_flight, progress, cursor, counters, compiling,
                   checks_driver, builds_rewritten, long_launch, checkpoint_interval)
STINT_MESSAGE_KEYS(KernelNews, kernels)
STINT_MESSAGE_KEYS(Saved, snapshot, last, finished, ended_itself, doubtful, cost, counters, work_digest)
STINT_MESSAGE_KEYS(FoundLong, kernel)
STINT_MESSAGE_KEYS(Failed, kind, code, message, looks_like_reset)
}  // namespace report

STINT_ENCODABLE(Order)
STINT_ENCODABLE(Report)

}  // namespace stint
