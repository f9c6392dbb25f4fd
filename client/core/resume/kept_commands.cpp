#include "client/core/resume/kept_commands.hpp"

#include <atomic>

#include "shared/journal/meeting_place.hpp"
#include "shared/journal/resume_table.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

constexpr std::uint64_t most_bytes_in_memory = 8 * mib;

}  // namespace

KeptCommands::KeptCommands(Path folder) : folder_(std::move(folder)), process_(own_process_id()) {}

void KeptCommands::add(const KeptCommand& command) {
  const auto at = newest_.size();
  newest_.resize(at + journal::encoded_size(command));
  journal::Encoder(reinterpret_cast<std::byte*>(&newest_[at])).put(command);
  ++end_;
}

void KeptCommands::limit_to(std::uint64_t most_bytes) {
  if (newest_.size() < most_bytes_in_memory) return;
  if (bytes() > most_bytes) return drop();
  static std::atomic<std::uint64_t> file_count = 0;
  try {
    files_.push_back(folder_ / fmt::format("{}{}-{}", journal::kept_commands_prefix, process_, ++file_count));
    File file(files_.back(), File::Mode::update);
    file.truncate(0);
    file.write(0, journal::view_bytes(newest_));
  } catch (const Error&) {
    return drop();
  }
  stored_bytes_ += newest_.size();
  newest_.clear();
}

void KeptCommands::drop() noexcept {
  try {
    // A forked child has this object too, but the files are its parent's.
    for (; !files_.empty() && process_ == own_process_id(); files_.pop_back()) remove_file(files_.back());
  } catch (const std::exception&) {
    // The supervisor removes what is left once this process has ended.
  }
  files_.clear();
  newest_.clear();
  stored_bytes_ = 0;
  first_ = end_;
}

void KeptCommands::for_each(std::uint64_t from, const std::function<void(const KeptCommand&)>& visit) const {
  auto number = first_;
  const auto visit_all_in = [&](std::string_view encoded) {
    KeptCommand command;
    for (journal::Decoder decoder(journal::view_bytes(encoded)); !decoder.is_done(); ++number) {
      decoder.get(command);
      if (number >= from) visit(command);
    }
  };
  for (const auto& file : files_) visit_all_in(journal::read_private_file(file).value_or(""));
  visit_all_in(newest_);
  if (number != end_) journal::reject("some of the commands that were kept have gone");
}

}  // namespace stint::client
