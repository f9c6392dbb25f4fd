#include "shared/plan/stored/initial_contents.hpp"

#include <algorithm>
#include <cstring>

#include "shared/base/error.hpp"
#include "shared/plan/stored/job_files.hpp"

namespace stint {
namespace {

void spread(std::span<const std::byte> element, std::span<std::byte> to) {
  std::ranges::copy(element, to.begin());
  for (auto done = element.size(); done < to.size(); done *= 2) {
    std::memcpy(to.data() + done, to.data(), std::min(done, to.size() - done));
  }
}

// Calls `visit(row, offset in the row, part of to)` for each row that the bytes touch.
template <typename Visit>
void each_row(std::uint64_t row_bytes, std::uint64_t offset, std::span<std::byte> to, const Visit& visit) {
  auto within = offset % row_bytes;
  for (auto row = offset / row_bytes; !to.empty(); ++row, within = 0) {
    const auto part = to.first(std::min<std::uint64_t>(to.size(), row_bytes - within));
    visit(row, within, part);
    to = to.subspan(part.size());
  }
}

}  // namespace

std::vector<std::byte> evaluate_values(const Buffer& buffer, const Variables& variables) {
  const auto size = traits(buffer.type).bytes;
  std::vector<std::byte> bytes(buffer.values.size() * size);
  for (std::size_t i = 0; i < buffer.values.size(); ++i) {
    buffer.values[i].store(buffer.type, variables, &bytes[i * size], buffer.name);
  }
  return bytes;
}

void store_row_number(const Buffer& buffer, std::uint64_t row, std::byte* element,
                      std::string_view named_at) {
  if (store_element(buffer.type, from_unsigned(row), element)) return;
  refuse("{}'{}' is filled with its row numbers, but {} cannot hold {}.\nGive it a wider type.", named_at,
         buffer.name, traits(buffer.type).name, row);
}

std::span<const std::uint64_t> selected_rows(const Mapping& selection) {
  return {reinterpret_cast<const std::uint64_t*>(selection.bytes().data()), selection.bytes().size() / 8};
}

InitialContents::InitialContents(RunLayout run, const Plan& plan, const Buffer& buffer,
                                 const Variables& variables)
    : run_(std::move(run)),
      buffer_(buffer),
      row_bytes_(buffer.row_bytes()),
      values_(evaluate_values(buffer, variables)) {
  if (buffer.initial == Initial::file) file_ = map_input(run_, buffer.input);
  if (buffer.tiled) selection_ = map_input(run_, plan.tiles->select);
}

void InitialContents::read(std::uint64_t offset, std::span<std::byte> to) const {
  switch (buffer_.initial) {
    case Initial::fill: return spread(values_, to);
    case Initial::values: std::memcpy(to.data(), &values_[offset], to.size()); return;
    case Initial::file:
      std::memcpy(to.data(), &file_.bytes()[offset - buffer_.input.skipped], to.size());
      return;
    case Initial::raw_stream:
    case Initial::csv_stream: return read_stream(offset, to);
    case Initial::index: break;
  }
  std::vector<std::byte> element(traits(buffer_.type).bytes);
  each_row(row_bytes_, offset, to, [&](std::uint64_t row, std::uint64_t, std::span<std::byte> part) {
    store_row_number(buffer_, row, element.data());
    spread(element, part);
  });
}

void InitialContents::gather(std::uint64_t offset, std::span<std::byte> to) const {
  const auto selected = selected_rows(selection_);
  if (selected.empty()) {
    if (buffer_.initial == Initial::file)
      prefault(file_.bytes().subspan(offset - buffer_.input.skipped, to.size()), false);
    return read(offset, to);
  }
  each_row(row_bytes_, offset, to, [&](std::uint64_t row, std::uint64_t within, std::span<std::byte> part) {
    read(selected[row] * row_bytes_ + within, part);
  });
}

void InitialContents::read_stream(std::uint64_t offset, std::span<std::byte> to) const {
  each_row(segment_rows(buffer_) * row_bytes_, offset, to,
           [&](std::uint64_t number, std::uint64_t within, std::span<std::byte> part) {
             const File file(stream_segment(run_, buffer_, number).data, File::Mode::read);
             if (!file.read(page_bytes + within, part)) {
               fail(ExitCode::storage, "{} is damaged: it is cut short.", to_text(file.path()));
             }
           });
}

}  // namespace stint
