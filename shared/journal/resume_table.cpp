#include "shared/journal/resume_table.hpp"

#include <algorithm>

#include "shared/platform/files.hpp"

namespace stint::journal {
namespace {

constexpr std::size_t resume_header_bytes = 4096;
static_assert(sizeof(ResumeTable::Notes) <= resume_header_bytes);

Path resume_table_file(const Path& meeting_folder) { return meeting_folder / "resume"; }

}  // namespace

void SharedText::write(std::string_view text) {
  if (is_in_use_.exchange(1) != 0) return;
  bytes_ = static_cast<std::uint32_t>(text.copy(letters_.data(), letters_.size()));
  is_in_use_ = 0;
}

std::optional<std::string> SharedText::read() {
  if (bytes_ == 0 || is_in_use_.exchange(1) != 0) return std::nullopt;
  std::string text(letters_.data(), std::min<std::size_t>(bytes_, letters_.size()));
  is_in_use_ = 0;
  return text;
}

ResumeTable::ResumeTable(const Path& meeting_folder, std::span<const StoredContext> contexts)
    : file_(resume_table_file(meeting_folder), resume_header_bytes + contexts.size() * sizeof(Row)) {
  file_.reserve(0, file_.bytes().size());
  for (std::size_t i = 0; i < contexts.size(); ++i) rows()[i].stored = contexts[i];
}

ResumeTable::ResumeTable(const Path& meeting_folder) : file_(resume_table_file(meeting_folder)) {
  if (file_.bytes().size() < resume_header_bytes) reject("its table of contexts is cut short");
}

bool ResumeTable::exists_in(const Path& meeting_folder) { return is_file(resume_table_file(meeting_folder)); }

ResumeTable::Notes& ResumeTable::notes() const { return *reinterpret_cast<Notes*>(file_.bytes().data()); }

std::span<ResumeTable::Row> ResumeTable::rows() const {
  const auto bytes = file_.bytes().subspan(resume_header_bytes);
  return {reinterpret_cast<Row*>(bytes.data()), bytes.size() / sizeof(Row)};
}

}  // namespace stint::journal
