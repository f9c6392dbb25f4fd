#include "shared/store/input_file.hpp"

#include <algorithm>
#include <vector>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/base/pipeline.hpp"

namespace stint {
namespace {

File open_input(const Path& path) {
  const auto kind = path_kind(path);
  if (kind == PathKind::folder) refuse("{} is a folder.\nName a file in it.", to_text(path));
  if (kind == PathKind::pipe_or_device)
    refuse("{} is a pipe or a device.\nSave its data to a file first.", to_text(path));
  try {
    return {path, File::Mode::read};
  } catch (const Error& error) {
    refuse("{}\nCheck the file's name, and that you may read it.", error.what());
  }
}

}  // namespace

InputFile::InputFile(const Path& path) : file_(open_input(path)), size_(file_.size()) {}

std::string InputFile::text_at(std::uint64_t offset, std::size_t bytes) const {
  std::string text(std::min<std::uint64_t>(bytes, size_ - std::min(offset, size_)), '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void InputFile::read_pieces(std::uint64_t offset, std::uint64_t bytes,
                            const std::function<void(std::span<std::byte>)>& sink) const {
  run_pipeline(
      divide_up(bytes, piece_bytes),
      [&](std::uint64_t piece, std::vector<std::byte>& buffer) {
        buffer.resize(std::min<std::uint64_t>(bytes - piece * piece_bytes, piece_bytes));
        read(offset + piece * piece_bytes, buffer);
      },
      [&](std::uint64_t /*piece*/, std::vector<std::byte>& buffer) { sink(buffer); });
}

std::uint64_t InputFile::checksum(std::uint64_t offset, std::uint64_t bytes) const {
  Checksum sum;
  read_pieces(offset, bytes, [&](std::span<std::byte> piece) { sum.add(piece); });
  return sum.value();
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> to) const {
  try {
    if (file_.read(offset, to)) return;
  } catch (const Error& error) {
    refuse("{}", error.what());
  }
  refuse("{} became shorter while it was being read.\nTry again once nothing writes to it.", name());
}

std::string read_text_file(const Path& path, const std::string& named_at, std::uint64_t most_bytes) {
  const auto name = to_text(path);
  std::string text;
  try {
    const InputFile file(path);
    if (file.size() > most_bytes) refuse("{} is larger than the limit of {}.", name, size_text(most_bytes));
    text = file.text_at(0, file.size());
  } catch (const Error& error) {
    refuse("{}{}", named_at, error.what());
  }
  if (text.find('\0') != std::string::npos) {
    refuse("{}{} is not UTF-8 text; it may be UTF-16.\nSave it as UTF-8.", named_at, name);
  }
  return text;
}

}  // namespace stint
