#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "shared/base/units.hpp"

// Files, folders and paths. Other code uses these and not std::filesystem or fstream, which on Windows know
// neither network shares nor long paths. Every failure is a storage error that names the file and the cause.
// On Windows, what a virus scanner holds for a moment is retried.
namespace stint {

// Others may read, write, rename and delete a file while it is open here. Children do not inherit it.
// Reads and writes carry their own position, so threads may share one File.
class File {
 public:
  enum class Mode {
    read,
    hold,    // read; on Windows nobody may write to it meanwhile, and a writer that has it open is an error
    update,  // read and write; made empty if it is missing
    create_private,  // read and write; it must be missing, and only its owner will be able to open it
  };

  File(const Path& path, Mode mode);
  // Takes over a descriptor or a handle. This and handle() are for the platform's own files.
  File(Path path, std::intptr_t handle) : path_(std::move(path)), handle_(handle) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] std::intptr_t handle() const { return handle_; }
  [[nodiscard]] std::uint64_t size() const;
  // Fills all of `to`, or returns false where the file ends first.
  [[nodiscard]] bool read(std::uint64_t offset, std::span<std::byte> to) const;
  void write(std::uint64_t offset, std::span<const std::byte> from);
  // Grows the file to at least `bytes` with real disk space behind all of it, so that no write through a
  // mapping can meet a full disk. New bytes are zero.
  void reserve(std::uint64_t bytes);
  void truncate(std::uint64_t bytes);
  // Returns once what any process wrote with write() would survive a power cut.
  void flush();
  // The same, and also for what any process wrote through a mapping that it has closed since.
  void flush_mapped();
  // Has the disk begin on bytes that will be flushed soon, so that the flush has less to wait for. It
  // promises nothing, and leaves any error for the flush to report.
  void start_writing_back(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  // One system call each. They return the bytes done, and a read at the file's end returns 0.
  [[nodiscard]] std::size_t read_some(std::uint64_t offset, std::span<std::byte> to) const;
  std::size_t write_some(std::uint64_t offset, std::span<const std::byte> from);

  Path path_;
  std::intptr_t handle_ = -1;
};

enum class Durability { flushed, unflushed };
enum class Privacy { usual, private_to_user };
// Readers see the old contents or the new, and never a part.
void replace_file(const Path& path, std::string_view contents, Durability durability,
                  Privacy privacy = Privacy::usual);

enum class PathKind { missing, file, folder, pipe_or_device };
// Follows links. What may not be looked at counts as missing.
PathKind path_kind(const Path& path);
bool path_exists(const Path& path);
bool is_file(const Path& path);
bool is_folder(const Path& path);
// Whether both exist and are one file, under any names.
bool is_same_file(const Path& a, const Path& b);

// Makes those on the way to it too. A file of that name is a bad-input error.
void make_folder(const Path& folder);
// False if the name is taken. Its parent must exist. On POSIX a private one is closed to other users.
bool make_new_folder(const Path& folder, Privacy privacy);
// A new, private folder in temporary_files_folder(). The caller removes it.
Path make_temporary_folder();
// Makes the folder's list of names survive a power cut.
void flush_folder(const Path& folder);
// Atomic; replaces a file at `to`. Also moves folders.
void rename_path(const Path& from, const Path& to);
// The same, but false where another program holds either file, or something in the folder.
bool try_rename_path(const Path& from, const Path& to);
// A missing file is no error.
void remove_file(const Path& path);
// Returns false if the file is still there. Unlike remove_file(), it does not wait for Windows to let go of
// it.
bool try_remove_file(const Path& path);
// Leaves anything but an empty folder alone, and never fails.
void remove_folder_if_empty(const Path& folder);
// A file, or a folder with all that is in it. Links are removed and not followed. A missing path is no error.
void remove_tree(const Path& path);

// Text that changes whenever the file is replaced or written: its identity, size and times.
std::string file_stamp(const Path& path);
// False on Windows, where a write through a mapping need not change a file's times. There a stamp proves
// that a file is unchanged only for as long as it has been open in Mode::hold.
bool stamps_show_mapped_writes();

// Returns an empty path if that folder has been deleted.
Path current_folder();
// Makes a folder the current one. If it cannot be entered, the current folder stays as it is.
void enter_folder(const Path& folder);

Path absolute_path(const Path& path);
// The absolute path of the folder that lists `path`. A root is its own.
Path folder_above(const Path& path);
// Use this for `folder / name` wherever `name` may be absolute: that is wrong for a network share.
Path path_from(const Path& folder, const Path& name);
// The relative path that leads from `folder` to `path`, or an absolute one where none does.
Path way_from(const Path& folder, const Path& path);
// Without . and .., by its text alone.
Path normal_path(const Path& path);
// An absolute path that works at any length, for opening files. Messages should show the user's spelling.
Path long_path(const Path& path);

// The same for any spelling of one file, through links too. It need not exist.
Path real_path(const Path& path);
// The names in a folder; none if it is missing.
std::vector<Path> list_folder(const Path& folder);
// The paths of those with this extension, in order.
std::vector<Path> files_in(const Path& folder, std::string_view extension);

// Where Stint keeps what belongs to the user and to no run: $XDG_STATE_HOME/stint or %LOCALAPPDATA%\Stint.
// It may not exist yet.
Path user_state_folder();
Path temporary_files_folder();

// A hint that all of this part of a mapping is about to be used: faults its pages in with one call.
void prefault(std::span<const std::byte> mapped, bool for_writing);

}  // namespace stint
