#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shared/format/checkpoint.hpp"

namespace stint {

// A slot is a file that holds one checkpoint. These functions find the checkpoints in a folder of slots.
// Readers may call them while the run is running.

struct Stored {
  Path slot;
  Checkpoint checkpoint;

  [[nodiscard]] const Snapshot& snapshot() const { return checkpoint.snapshot; }
};

struct Fault {
  Path file;
  std::string problem;
};

// Returns the numbered files in the folder. Any other file there is a copy that the user keeps.
std::vector<Path> slot_files(const Path& folder);
std::vector<Path> payload_files(const Path& folder);
// Returns every slot with a sound header and this fingerprint, newest first. The others are added to
// `faults`.
std::vector<Stored> survey_slots(const Path& folder, const std::string& fingerprint,
                                 std::vector<Fault>& faults);
// Reads all of a checkpoint's payloads. Damage is a storage error.
void check_payloads(const Stored& stored);

// The next three are for the folder's supervisor alone.
void flush_checkpoint(const Stored& stored);
// It also leaves those that a copy of the user's names. No worker may be writing a snapshot, since nothing
// names its new files yet.
void remove_payload_files_but(const Path& folder, const std::vector<std::uint64_t>& kept);
// This first flushes the checkpoint that it keeps.
void remove_other_checkpoints(const Stored& kept);

// Where to look for the newest checkpoint of some work.
struct SlotSearch {
  Path run;  // Messages name this folder.
  Path slots;
  std::string fingerprint;
  std::string start_over;  // Messages suggest this command when no checkpoint is left.
  // This reads the files outside the slot that a checkpoint depends on, and throws if they are damaged.
  std::function<void(const Checkpoint&)> check_other_files = [](const Checkpoint&) {};
};

// Returns the newest checkpoint whose header is sound, or with `past_damage` the newest whose checksums all
// hold. Whatever it passes over goes to `faults`.
std::optional<Stored> search_slots(const SlotSearch& search, bool past_damage, std::vector<Fault>& faults);
[[noreturn]] void fail_without_checkpoint(const SlotSearch& search, const std::vector<Fault>& faults);
// This is search_slots(), but finding no checkpoint is a storage error.
Stored newest_checkpoint(const SlotSearch& search, bool past_damage, std::vector<Fault>& faults);

}  // namespace stint
