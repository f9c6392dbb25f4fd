#include "supervisor/job/folder/input_placing.hpp"

#include <algorithm>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/npy.hpp"

namespace stint {
namespace {

constexpr std::uint64_t most_copied_bytes = 256 * mib;

// Returns the checksum of the bytes that `input` covers.
std::uint64_t copy_input(const CheckedInput& checked, const Input& input, File& copy) {
  Checksum whole;
  Checksum own;
  std::uint64_t position = 0;
  checked.read_again([&](std::span<const std::byte> piece) {
    whole.add(piece);
    const auto start = std::exchange(position, position + piece.size());
    const auto begin = std::max(start, input.skipped);
    const auto end = std::min(position, input.skipped + input.bytes);
    if (begin >= end) return;
    piece = piece.subspan(begin - start, end - begin);
    copy.write(input.offset + begin - input.skipped, piece);
    own.add(piece);
  });
  if (whole.value() != checked.checksum)
    refuse("{} changed while it was being read.\nTry again.", to_text(checked.file));
  return own.value();
}

}  // namespace

void place_input(const RunLayout& run, Plan& plan, const std::string& name, const CheckedInput& checked,
                 std::optional<std::uint64_t> change) {
  Input& input = *plan.inputs().at(name);
  input = {.offset = page_bytes,
           .bytes = checked.bytes(),
           .checksum = checked.checksum,
           .whole_checksum = checked.checksum};
  if (!change && checked.dataset.plain_offset && input.bytes > most_copied_bytes) {
    input.path = to_text(real_path(checked.file));
    input.outside = true;
    input.offset = *checked.dataset.plain_offset;
    input.stamp = checked.stamp;
    return;
  }

  Shape shape = checked.dataset.shape;
  if (const Buffer* buffer = plan.find_buffer(name); buffer != nullptr && plan.needs_only_own_rows(*buffer)) {
    shape = with_rows(*plan.final_rows(*buffer), row_shape(*buffer));
    input.skipped = start_cursor(plan).first_row * buffer->row_bytes();
    input.bytes = shape.front() * buffer->row_bytes();
  }
  // The checksum keeps apart names that differ only in case.
  const auto folder = change ? fmt::format("changes/{}", *change) : "inputs";
  input.path = fmt::format("{}/{}-{:.8}.npy", folder, name, checksum_text(checked.checksum));
  make_folder(run.root / folder);
  File copy(input_path(run, input), File::Mode::update);
  copy.write(0, bytes_of(npy_header(checked.dataset.type, shape)));
  input.checksum = copy_input(checked, input, copy);
  copy.flush();
  flush_folder(run.root / folder);
}

void copy_flushed(const Path& from, const Path& to) {
  const File original(from, File::Mode::read);
  File copy(to, File::Mode::update);
  const auto bytes = original.size();
  copy.reserve(bytes);
  std::vector<std::byte> piece;
  for (std::uint64_t done = 0; done < bytes; done += piece.size()) {
    piece.resize(std::min(mib, bytes - done));
    if (!original.read(done, piece))
      fail(ExitCode::storage, "{} became shorter while it was being read.", to_text(from));
    copy.write(done, piece);
  }
  copy.truncate(bytes);
  copy.flush();
}

bool restore_input(const RunLayout& run, const Input& input, const Path& file) {
  const InputFile backup(file);
  if (input.outside || backup.size() != input.offset + input.bytes) return false;
  if (backup.checksum(input.offset, input.bytes) != input.checksum) return false;
  if (is_same_file(file, input_path(run, input))) return true;

  make_folder(run.inputs());
  copy_flushed(file, input_path(run, input));
  flush_folder(run.inputs());
  return true;
}

std::vector<Path> copied_inputs(const RunLayout& run) {
  auto files = files_in(run.inputs(), ".npy");
  std::erase_if(files, [](const Path& file) {
    const auto name = to_text(file.stem());
    const auto dash = name.find_last_not_of("0123456789abcdef");
    return dash == std::string::npos || name[dash] != '-' || name.size() - dash != 9;
  });
  return files;
}

}  // namespace stint
