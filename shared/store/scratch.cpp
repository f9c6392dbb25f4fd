#include "shared/store/scratch.hpp"

#include <exception>

#include "shared/format/user_state.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/machine/sweeper.hpp"
#include "shared/platform/process.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

Path scratch_notes_folder() { return user_state_folder() / "temporary"; }
Path note_of_scratch(const Path& folder) { return scratch_notes_folder() / folder.filename() += ".stint"; }
Path lock_of_scratch(const Path& folder) { return note_of_scratch(folder).replace_extension(".lock"); }

void remove_scratch(const Path& folder) {
  try {
    remove_tree(folder);
    remove_file(lock_of_scratch(folder));
    remove_file(note_of_scratch(folder));
  } catch (const std::exception&) {
    // The note stays, so a later process tries again.
  }
}

// A note appears only once its lock is held. Some cluster file systems keep each machine's locks to itself.
void remove_orphaned_scratch() {
  for (const auto& note : files_in(scratch_notes_folder(), ".stint")) {
    const auto known = try_read_sealed<KnownScratch>(note);
    if (!known || known->machine != machine_name()) continue;
    const Path folder = to_path(known->folder);
    if (note_of_scratch(folder) == note && !is_locked(lock_of_scratch(folder))) remove_scratch(folder);
  }
}

}  // namespace

ScratchFolder::ScratchFolder() : path_(make_temporary_folder()), sweeper_(sweep_at_death(path_)) {
  try {
    // Asking about a lock of its own would drop it, so a process looks only before it has one.
    [[maybe_unused]] static const bool has_looked = (remove_orphaned_scratch(), true);
    make_folder(scratch_notes_folder());
    lock_ = lock_file(lock_of_scratch(path_), 0s);
    if (lock_) {
      write_sealed(note_of_scratch(path_), KnownScratch{to_text(absolute_path(path_)), machine_name()},
                   Durability::unflushed);
    }
  } catch (const std::runtime_error&) {
    // Without a state folder, only the destructor removes the folder.
  }
}

ScratchFolder::~ScratchFolder() {
  lock_.reset();
  remove_scratch(path_);
}

Scratch::Scratch(std::uint64_t bytes) {
  if (bytes <= 256 * mib) {
    memory_.resize(bytes);
    return;
  }
  folder_ = std::make_unique<ScratchFolder>();
  const Path file = folder_->path() / "copy";
  File(file, File::Mode::update).reserve(bytes);
  mapping_ = Mapping(file, Mapping::Access::write, 0, bytes);
}

}  // namespace stint
