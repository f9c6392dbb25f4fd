#pragma once

#include <map>
#include <optional>

#include "shared/format/exec_variable.hpp"
#include "shared/journal/bell.hpp"
#include "shared/journal/catalogue.hpp"

// The folder in which the clients of a run find its supervisor:
//
//   doorbell              the supervisor's process id, its settings, and a bell that rings at any new file
//   visit-K, welcome-K    a process's first question and the supervisor's answer; the reader deletes each
//   catalogue-D           written by a worker, for the run's set of drivers number D
//   resume                see ResumeTable
//   exit-P                the status with which the process P has exited, until the supervisor has read it
//   N/journal, N/replies  made by the client for the run's context number N, from 0
//   N/request             written last: the context is ready for a worker
namespace stint::journal {

// Says how a process would look for its drivers without Stint.
struct Visit {
  std::uint32_t process = 0;
  // These three are those of a DriverSearch.
  std::string loader;
  std::vector<std::string> library_folders;
  std::vector<std::string> variables;
  bool has_loader_built_in = false;
  // These are the names of the real platforms that its loader has found, if the client is a layer above them.
  std::vector<std::string> platforms;
  static auto fields(auto& s) {
    return std::tie(s.process, s.loader, s.library_folders, s.variables, s.has_loader_built_in, s.platforms);
  }
};

struct Welcome {
  std::uint32_t drivers = 0;  // This set's catalogue has been written.
  // This lists the variables by which the process itself has changed what the driver compiles.
  std::string build_variables;
  // Each is a device's name, a tab and a mark. The run has had another driver for that device before.
  std::vector<std::string> driver_marks;
  static auto fields(auto& s) { return std::tie(s.drivers, s.build_variables, s.driver_marks); }
};

struct ContextRequest {
  std::uint32_t process = 0;
  std::uint32_t platform = 0;          // an index into the catalogue
  std::vector<std::uint32_t> devices;  // indices into that platform
  // This is a checksum of the devices' names, which stays the same when their order changes.
  std::uint64_t identity = 0;
  std::uint32_t drivers = 0;  // This is Welcome::drivers.
  bool is_of_worker = false;  // The program is Stint itself, which ends its workers by killing them.
  static auto fields(auto& s) {
    return std::tie(s.process, s.platform, s.devices, s.identity, s.drivers, s.is_of_worker);
  }
};

inline Path context_folder(const Path& meeting_folder, std::uint32_t context) {
  return meeting_folder / std::to_string(context);
}

// One line with the library's path, as an ICD loader reads it.
inline Path client_registration(const Path& meeting_folder) { return meeting_folder / "stint.icd"; }
inline Path catalogue_file(const Path& meeting_folder, std::uint32_t drivers) {
  return meeting_folder / fmt::format("catalogue-{}", drivers);
}
inline Path journal_file(const Path& context_folder) { return context_folder / "journal"; }
inline Path replies_file(const Path& context_folder) { return context_folder / "replies"; }

// These are features that Stint hides, and whose calls therefore fail.
enum class HiddenFeature { spir_v, shared_virtual_memory, pipes, other_kernels, sub_devices, graphics };

struct Doorbell {
  std::uint32_t supervisor;
  std::uint64_t journal_capacity;
  std::atomic<std::uint32_t> visited;
  std::atomic<std::uint32_t> contexts;
  Bell::Word bell;
  std::atomic<std::uint32_t> visits;
  std::atomic<std::uint32_t> hidden_features;  // This has a bit for each that a program has tried to use.
  // The text of a client's failure has its room from the start, since the cause may be a full disk.
  std::atomic<std::uint32_t> has_failure;
  std::atomic<std::uint32_t> failure_bytes;
  std::array<char, 2000> failure;
  alignas(64) std::atomic<std::uint64_t> launches;
  // The supervisor asks for calls that began before the first of these, and a waiting call answers in the
  // second.
  std::atomic<Clock::time_point> calls_asked_for;
  std::atomic<Clock::time_point> calls_found_for;
};

class MeetingPlace {
 public:
  // For the supervisor: makes the folder if it is missing. It must have no doorbell.
  MeetingPlace(const Path& folder, std::uint64_t journal_capacity);
  // For clients and workers.
  explicit MeetingPlace(const Path& folder);

  Bell& bell() { return bell_; }
  [[nodiscard]] std::uint64_t journal_capacity() const { return doorbell_.journal_capacity; }
  [[nodiscard]] bool supervisor_lives() const;
  // Whether any process is known to reach its drivers through the client.
  [[nodiscard]] bool was_visited() const { return doorbell_.visited != 0 || doorbell_.contexts != 0; }
  void note_visited() { doorbell_.visited = 1; }

  // Waits for the supervisor's answer. Returns nothing if the supervisor ends first.
  std::optional<Welcome> visit(const Visit& visit);
  // Returns the visits that have come since the last call, by their numbers.
  std::map<std::uint32_t, Visit> take_visits();
  void welcome(std::uint32_t visit, const Welcome& welcome);

  // A client says here that one of the program's calls cannot be done, for a reason of Stint's own. The
  // supervisor then ends the program, and fails the run. Only the first report counts.
  void report_failure(const std::string& text);
  [[nodiscard]] std::optional<std::string> failure() const;

  void note_use_of(HiddenFeature feature) {
    doorbell_.hidden_features |= 1U << static_cast<unsigned>(feature);
  }
  [[nodiscard]] bool was_used(HiddenFeature feature) const {
    return (doorbell_.hidden_features >> static_cast<unsigned>(feature) & 1U) != 0;
  }

  [[nodiscard]] std::optional<Catalogue> catalogue(std::uint32_t drivers) const;

  // Clients call the two notes, which tell the supervisor what the program does after a signal.
  void note_launch() { doorbell_.launches.fetch_add(1, std::memory_order_relaxed); }
  void note_waiting_call(Clock::time_point began);
  [[nodiscard]] std::uint64_t launches() const { return doorbell_.launches; }
  // Ask this again and again. A call that is still waiting answers within a second.
  bool has_call_from_before(Clock::time_point time);
  // Returns what note_exit_status() has written in that process.
  std::optional<int> take_exit_status(std::uint32_t process);

  [[nodiscard]] Path context_folder(std::uint32_t context) const;
  // Makes the folder of a number that no process has taken.
  std::uint32_t claim_context();
  // Contexts below this number have a request, or will have one unless their process dies first.
  [[nodiscard]] std::uint32_t claimed_contexts() const { return doorbell_.contexts; }
  void write_request(std::uint32_t context, const ContextRequest& request);
  [[nodiscard]] std::optional<ContextRequest> request(std::uint32_t context) const;

 private:
  Path folder_;
  SharedFile file_;
  Doorbell& doorbell_;
  Bell bell_{file_, doorbell_.bell};
  std::uint32_t visits_taken_ = 0;
};

void note_exit_status(const Path& meeting_folder, int status);

// Small files that only their owner can read, and that appear whole or not at all.
void write_private_file(const Path& path, std::string_view contents);
std::optional<std::string> read_private_file(const Path& path);

}  // namespace stint::journal
