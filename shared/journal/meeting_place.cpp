#include "shared/journal/meeting_place.hpp"

#include <cstdlib>

#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::journal {
namespace {

Path doorbell_in_made_folder(const Path& folder) {
  make_new_folder(folder, Privacy::private_to_user);
  return folder / "doorbell";
}

constexpr std::string_view visit_prefix = "visit-";

Path welcome_file(const Path& folder, std::uint32_t visit) {
  return folder / fmt::format("welcome-{}", visit);
}

Doorbell& doorbell_of(const SharedFile& file) {
  if (file.bytes().size() < sizeof(Doorbell)) reject("its doorbell is cut short");
  return *reinterpret_cast<Doorbell*>(file.bytes().data());
}

Path exit_status_file(const Path& folder, std::uint32_t process) {
  return folder / ("exit-" + std::to_string(process));
}

template <typename T>
std::optional<T> decode_file(const Path& path) {
  const auto contents = read_private_file(path);
  return contents ? std::optional(decode<T>(*contents)) : std::nullopt;
}

}  // namespace

MeetingPlace::MeetingPlace(const Path& folder, std::uint64_t journal_capacity)
    : folder_(folder), file_(doorbell_in_made_folder(folder), page_bytes), doorbell_(doorbell_of(file_)) {
  file_.reserve(0, page_bytes);
  doorbell_.supervisor = own_process_id();
  doorbell_.journal_capacity = journal_capacity;
}

MeetingPlace::MeetingPlace(const Path& folder)
    : folder_(folder), file_(folder / "doorbell"), doorbell_(doorbell_of(file_)) {}

bool MeetingPlace::supervisor_lives() const { return process_exists(doorbell_.supervisor); }

std::optional<Welcome> MeetingPlace::visit(const Visit& visit) {
  const std::uint32_t number = doorbell_.visits++;
  write_private_file(folder_ / fmt::format("{}{}", visit_prefix, number), encode(visit));
  bell_.ring();
  while (supervisor_lives()) {
    const auto seen = bell_.rings();
    if (auto welcome = decode_file<Welcome>(welcome_file(folder_, number))) {
      remove_file(welcome_file(folder_, number));
      return welcome;
    }
    bell_.wait(seen, 0.5s);
  }
  return std::nullopt;
}

std::map<std::uint32_t, Visit> MeetingPlace::take_visits() {
  std::map<std::uint32_t, Visit> visits;
  if (visits_taken_ == doorbell_.visits) return visits;
  for (const Path& file : files_in(folder_, "")) {
    const auto name = to_text(file.filename());
    auto visit = name.starts_with(visit_prefix) ? decode_file<Visit>(file) : std::nullopt;
    if (!visit) continue;
    // A process's variables may hold secrets, so they do not stay on the disk.
    remove_file(file);
    ++visits_taken_;
    visits[static_cast<std::uint32_t>(std::strtoul(&name[visit_prefix.size()], nullptr, 10))] =
        std::move(*visit);
  }
  return visits;
}

void MeetingPlace::welcome(std::uint32_t visit, const Welcome& welcome) {
  write_private_file(welcome_file(folder_, visit), encode(welcome));
  bell_.ring();
}

void MeetingPlace::note_waiting_call(Clock::time_point began) {
  if (const auto asked = doorbell_.calls_asked_for.load(); began < asked) doorbell_.calls_found_for = asked;
}

bool MeetingPlace::has_call_from_before(Clock::time_point time) {
  doorbell_.calls_asked_for = time;
  return doorbell_.calls_found_for.load() == time;
}

void note_exit_status(const Path& meeting_folder, int status) {
  write_private_file(exit_status_file(meeting_folder, own_process_id()), encode(std::int32_t{status}));
}

std::optional<int> MeetingPlace::take_exit_status(std::uint32_t process) {
  const auto status = decode_file<std::int32_t>(exit_status_file(folder_, process));
  remove_file(exit_status_file(folder_, process));
  return status;
}

void MeetingPlace::report_failure(const std::string& text) {
  if (doorbell_.has_failure.exchange(1) != 0) return;
  doorbell_.failure_bytes =
      static_cast<std::uint32_t>(text.copy(doorbell_.failure.data(), doorbell_.failure.size()));
  bell_.ring();
}

std::optional<std::string> MeetingPlace::failure() const {
  const std::size_t bytes = doorbell_.failure_bytes;
  if (bytes == 0) return std::nullopt;
  return std::string(doorbell_.failure.data(), std::min(bytes, doorbell_.failure.size()));
}

std::optional<Catalogue> MeetingPlace::catalogue(std::uint32_t drivers) const {
  return decode_file<Catalogue>(catalogue_file(folder_, drivers));
}

Path MeetingPlace::context_folder(std::uint32_t context) const {
  return journal::context_folder(folder_, context);
}

std::uint32_t MeetingPlace::claim_context() {
  for (;;) {
    const std::uint32_t context = doorbell_.contexts++;
    if (make_new_folder(context_folder(context), Privacy::private_to_user)) return context;
  }
}

void MeetingPlace::write_request(std::uint32_t context, const ContextRequest& request) {
  write_private_file(context_folder(context) / "request", encode(request));
  bell_.ring();
}

std::optional<ContextRequest> MeetingPlace::request(std::uint32_t context) const {
  return decode_file<ContextRequest>(context_folder(context) / "request");
}

void write_private_file(const Path& path, std::string_view contents) {
  const Path draft = Path(path) += ".new";
  remove_file(draft);
  {
    SharedFile file(draft, contents.size());
    file.reserve(0, contents.size());
    std::memcpy(file.bytes().data(), contents.data(), contents.size());
  }
  rename_path(draft, path);
}

std::optional<std::string> read_private_file(const Path& path) {
  if (!is_file(path)) return std::nullopt;
  // Unlike a mapping, a read cannot crash its reader when the program shortens the file meanwhile.
  const File file(path, File::Mode::read);
  std::string contents(file.size(), '\0');
  if (!file.read(0, std::as_writable_bytes(std::span(contents)))) reject("a file is cut short");
  return contents;
}

}  // namespace stint::journal
