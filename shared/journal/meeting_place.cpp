#include "shared/journal/meeting_place.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::journal {
namespace {

Path doorbell_in_made_folder(const Path& folder) {
  make_new_folder(folder, Privacy::private_to_user);
  return folder / "doorbell";
}

std::uint64_t sum_of_variable(const char* name) {
  // An empty list of devices is not the same as none given.
  return has_environment_variable(name) ? checksum(bytes_of(environment_variable(name))) : 0;
}

Doorbell& doorbell_of(const SharedFile& file) {
  if (file.bytes().size() < sizeof(Doorbell)) reject("its doorbell is cut short");
  return *reinterpret_cast<Doorbell*>(file.bytes().data());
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
  std::ranges::transform(driver_variables, doorbell_.variable_sums.begin(), sum_of_variable);
}

MeetingPlace::MeetingPlace(const Path& folder)
    : folder_(folder), file_(folder / "doorbell"), doorbell_(doorbell_of(file_)) {}

bool MeetingPlace::supervisor_lives() const { return process_exists(doorbell_.supervisor); }

bool MeetingPlace::visit() {
  doorbell_.visited = 1;
  for (std::uint32_t i = 0; i < driver_variables.size(); ++i) {
    if (sum_of_variable(driver_variables[i]) == doorbell_.variable_sums[i]) continue;
    doorbell_.changed_variable = i + 1;
    bell_.ring();
    return false;
  }
  return true;
}

const char* MeetingPlace::changed_variable() const {
  const std::uint32_t number = doorbell_.changed_variable;
  return number == 0 || number > driver_variables.size() ? nullptr : driver_variables[number - 1];
}

void MeetingPlace::write_catalogue(const Catalogue& catalogue) {
  write_private_file(folder_ / "catalogue", encode(catalogue));
  bell_.ring();
}

std::optional<Catalogue> MeetingPlace::catalogue() const {
  return decode_file<Catalogue>(folder_ / "catalogue");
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
