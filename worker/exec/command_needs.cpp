#include "worker/exec/command_needs.hpp"

#include <boost/container_hash/hash.hpp>

#include "worker/kernel/signatures.hpp"

namespace stint::exec {
namespace {

Scheduler::Command as_program_asks(const journal::Record& record) {
  const journal::Predecessors& asked = record.predecessors.value();
  return {record.number, record.type, asked.all_until, {asked.others.begin(), asked.others.end()}, {}};
}

}  // namespace

bool is_transfer(const journal::Record& record) {
  return record.type == journal::Write::type || record.type == journal::Read::type;
}

std::optional<Scheduler::Command> needs_of(const journal::Record& record, ObjectTable& objects) {
  if (!record.predecessors) return std::nullopt;
  auto needs = as_program_asks(record);
  needs.is_transfer = is_transfer(record);
  const auto use = [&](const journal::Place& place, bool writes) {
    needs.uses.push_back({objects.memory(place.memory).storage->id(), writes});
  };
  if (const auto* write = std::get_if<journal::Write>(&record.command)) {
    use(write->to, true);
  } else if (const auto* read = std::get_if<journal::Read>(&record.command)) {
    use(read->from, false);
  } else if (const auto* fill = std::get_if<journal::Fill>(&record.command)) {
    use(fill->to, true);
  } else if (const auto* copy = std::get_if<journal::Copy>(&record.command)) {
    use(copy->from, false);
    use(copy->to, true);
  } else if (record.type != journal::Marker::type) {
    return std::nullopt;
  }
  return needs;
}

std::optional<Scheduler::Command> needs_of(const journal::Record& record, const KernelLaunch& launch,
                                           double share, ObjectTable& objects) {
  // Printed lines keep their order, and a foreign binary's kernels may share variables.
  const journal::Launch& command = launch.command();
  if (launch.may_print() || objects.program(command.program).built.is_foreign()) return std::nullopt;
  auto needs = as_program_asks(record);
  needs.kind = boost::hash_value(std::pair(command.program, command.kernel));
  needs.share = share;
  for (std::size_t i = 0; i < command.arguments.size(); ++i) {
    const journal::Argument& argument = command.arguments[i];
    if (argument.kind != journal::Argument::Kind::memory || argument.number == 0) continue;
    const auto& memory = objects.memory(argument.number);
    const journal::Parameter& parameter = launch.kernel().parameters[i];
    needs.uses.push_back({memory.storage->id(),
                          parameter.may_lose_const || (!memory.is_read_only && !is_read_only(parameter))});
  }
  return needs;
}

}  // namespace stint::exec
