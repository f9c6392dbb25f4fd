#include "supervisor/registry/queue_place.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "shared/base/error.hpp"
#include "shared/format/exec_variable.hpp"
#include "shared/platform/process.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

Path queue_folder() { return user_state_folder() / "queue"; }

Path lock_of_ticket(Path ticket) { return ticket.replace_extension(".lock"); }

// Returns the tickets of other living supervisors, in the order of their arrival, and deletes the rest. A
// ticket appears only once its lock is held.
std::vector<Path> living_tickets(const Path& own) {
  auto tickets = files_in(queue_folder(), ".stint");
  std::erase_if(tickets, [&](const Path& ticket) {
    if (ticket == own) return true;
    if (is_locked(lock_of_ticket(ticket))) return false;
    remove_file(ticket);
    remove_file(lock_of_ticket(ticket));
    return true;
  });
  return tickets;
}

bool share_a_device(const Ticket& one, const Ticket& other) {
  return one.devices.empty() || other.devices.empty() ||
         std::ranges::find_first_of(one.devices, other.devices) != one.devices.end();
}

}  // namespace

QueuePlace::QueuePlace(const RunLayout& run, bool wait) : ticket_{.has_turn = !wait} {
  try {
    ticket_.folder = to_text(real_path(run.root));
    if (const auto folder = environment_variable(meeting_place_variable); !folder.empty())
      ticket_.inside = to_text(real_path(folder_above(to_path(folder))));
    take_ticket();
  } catch (const std::runtime_error& error) {
    if (!wait) return;
    fail(ExitCode::storage, "--queue needs the folder {}. {}", to_text(queue_folder()), error.what());
  }
}

QueuePlace::~QueuePlace() {
  if (!lock_) return;
  try {
    remove_file(file_);
    lock_.reset();
    remove_file(lock_of_ticket(file_));
  } catch (const Error&) {
    return;  // The next supervisor deletes what is left.
  }
}

// Names sort by their numbers. Supervisors that arrive together may draw one number, and then their ids
// decide.
void QueuePlace::take_ticket() {
  make_folder(queue_folder());
  std::uint64_t number = 0;
  if (const auto others = living_tickets({}); !others.empty()) {
    const auto name = to_text(others.back().stem());
    std::from_chars(name.data(), name.data() + name.size(), number);
  }
  while (!lock_) {
    file_ = queue_folder() / fmt::format("{:012}-{}.stint", ++number, own_process_id());
    lock_ = lock_file(lock_of_ticket(file_), 0s);
  }
  write_ticket();
}

void QueuePlace::write_ticket() {
  try {
    if (lock_) write_sealed(file_, ticket_, Durability::unflushed);
  } catch (const Error&) {
    if (!ticket_.has_turn) throw;
  }
}

std::optional<std::string> QueuePlace::try_to_take_turn() {
  // Two that wait must not both find the device free.
  const FileLock deciding = lock_file(user_state_folder() / "queue.lock", 1s);
  if (!deciding) return "another run";
  std::map<Path, Ticket> others;
  for (const auto& file : living_tickets(file_)) {
    // What cannot be read just now is taken to be in the way.
    others[file] = try_read_sealed<Ticket>(file).value_or(Ticket{"another run", {}, true, ticket_.inside});
  }
  // A program shares its turn with the runs that it starts. Any run outside it may be waiting for it to end.
  const bool shares_turn =
      std::ranges::any_of(others, [&](const auto& other) { return other.second.folder == ticket_.inside; });
  for (const auto& [file, other] : others) {
    if (shares_turn && other.inside != ticket_.inside) continue;
    if ((other.has_turn || file < file_) && share_a_device(ticket_, other)) return other.folder;
  }
  ticket_.has_turn = true;
  write_ticket();
  return std::nullopt;
}

bool QueuePlace::ask_for(const std::vector<DeviceKey>& devices) {
  ticket_.devices = devices;
  write_ticket();
  return ticket_.has_turn;
}

}  // namespace stint
