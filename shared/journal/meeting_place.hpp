#pragma once

#include <optional>

#include "shared/journal/bell.hpp"
#include "shared/journal/catalogue.hpp"
#include "shared/journal/driver_variables.hpp"

// The folder in which the clients of a run find its supervisor:
//
//   doorbell              the supervisor's process id, its settings, and a bell that rings at any new file
//   catalogue             written by a worker, perhaps while the program is already starting
//   resume                see ResumeTable
//   N/journal, N/replies  made by the client for the run's context number N, from 0
//   N/request             written last: the context is ready for a worker
namespace stint::journal {

// Holds the folder's absolute path.
constexpr const char* meeting_place_variable = "STINT_EXEC_FOLDER";

struct ContextRequest {
  std::uint32_t process = 0;
  std::uint32_t platform = 0;          // an index into the catalogue
  std::vector<std::uint32_t> devices;  // indices into that platform
  // This is a checksum of the devices' names, which stays the same when their order changes.
  std::uint64_t identity = 0;
  static auto fields(auto& s) { return std::tie(s.process, s.platform, s.devices, s.identity); }
};

inline Path context_folder(const Path& meeting_folder, std::uint32_t context) {
  return meeting_folder / std::to_string(context);
}

// One line with the library's path, as an ICD loader reads it.
inline Path client_registration(const Path& meeting_folder) { return meeting_folder / "stint.icd"; }
inline Path journal_file(const Path& context_folder) { return context_folder / "journal"; }
inline Path replies_file(const Path& context_folder) { return context_folder / "replies"; }

struct Doorbell {
  std::uint32_t supervisor;
  std::uint64_t journal_capacity;
  std::atomic<std::uint32_t> visited;
  std::atomic<std::uint32_t> contexts;
  Bell::Word bell;
  std::array<std::uint64_t, driver_variables.size()> variable_sums;
  std::atomic<std::uint32_t> changed_variable;  // This counts from 1.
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
  // Whether any process has loaded the client and asked it for platforms.
  [[nodiscard]] bool was_visited() const { return doorbell_.visited != 0; }
  // Notes such a visit. Returns false if this process has another value than the supervisor for one of the
  // driver's variables. changed_variable() then names it, and is null otherwise.
  bool visit();
  [[nodiscard]] const char* changed_variable() const;

  void write_catalogue(const Catalogue& catalogue);
  [[nodiscard]] std::optional<Catalogue> catalogue() const;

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
};

// Small files that only their owner can read, and that appear whole or not at all.
void write_private_file(const Path& path, std::string_view contents);
std::optional<std::string> read_private_file(const Path& path);

}  // namespace stint::journal
