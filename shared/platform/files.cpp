#include <algorithm>
#include <random>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"

namespace stint {

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), handle_(std::exchange(other.handle_, -1)) {}

File& File::operator=(File&& other) noexcept {
  // The file that was open here is closed now: on Windows it could hold up a rename.
  File taken(std::move(other));
  std::swap(path_, taken.path_);
  std::swap(handle_, taken.handle_);
  return *this;
}

bool File::read(std::uint64_t offset, std::span<std::byte> to) const {
  for (std::size_t done = 0; done < to.size();) {
    const auto bytes = read_some(offset + done, to.subspan(done));
    if (bytes == 0) return false;
    done += bytes;
  }
  return true;
}

void File::write(std::uint64_t offset, std::span<const std::byte> from) {
  for (std::size_t done = 0; done < from.size();) done += write_some(offset + done, from.subspan(done));
}

bool path_exists(const Path& path) { return path_kind(path) != PathKind::missing; }
bool is_file(const Path& path) { return path_kind(path) == PathKind::file; }
bool is_folder(const Path& path) { return path_kind(path) == PathKind::folder; }

void make_folder(const Path& folder) {
  if (is_folder(folder)) return;
  if (const Path above = folder_above(folder); !path_exists(above) && above != folder) make_folder(above);
  if (!make_new_folder(folder, Privacy::usual) && !is_folder(folder))
    refuse("{} is a file, where a folder is needed.\nName another.", to_text(folder));
}

Path make_temporary_folder() {
  for (std::random_device random;;) {
    Path folder = temporary_files_folder() / fmt::format("stint-{:08x}{:08x}", random(), random());
    if (make_new_folder(folder, Privacy::private_to_user)) return folder;
  }
}

void replace_file(const Path& path, std::string_view contents, Durability durability, Privacy privacy) {
  const Path draft = Path(path) += ".new";
  if (privacy != Privacy::usual) remove_file(draft);
  {
    File file(draft, privacy == Privacy::usual ? File::Mode::update : File::Mode::create_private);
    file.truncate(0);
    file.write(0, std::as_bytes(std::span(contents)));
    if (durability == Durability::flushed) file.flush();
  }
  rename_path(draft, path);
  if (durability == Durability::flushed) flush_folder(path.parent_path());
}

std::vector<Path> files_in(const Path& folder, std::string_view extension) {
  std::vector<Path> files;
  for (const auto& name : list_folder(folder)) {
    if (name.extension() == extension) files.push_back(folder / name);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace stint
