#pragma once

#include "worker/exec/saved_memory.hpp"

namespace stint::exec {

// Follows what a context has done since its last snapshot, and says what that means for the next one.
class UnsavedWork {
 public:
  // The objects must outlive this. `restored` is the attempt's start, and `most_copied` is as from
  // most_copied_bytes().
  UnsavedWork(const ObjectTable& objects, const SavedContext& restored, std::uint64_t most_copied)
      : objects_(objects), until_(saved_until(restored)), most_copied_(most_copied) {}

  void note_upload(std::uint64_t bytes);
  // Returns how far the snapshot before this one had come.
  SavedUntil note_snapshot(const SavedContext& saved);

  // Returns whether a checkpoint now costs less than the journal's further growth.
  [[nodiscard]] bool has_uploaded_much() const { return has_uploaded_much_; }
  // See WorkSource.
  [[nodiscard]] std::uint64_t bytes_that_snapshots_wait_for() const;

 private:
  const ObjectTable& objects_;
  SavedUntil until_;
  std::uint64_t most_copied_;
  std::uint64_t snapshots_ = 0;
  std::uint64_t uploaded_bytes_ = 0;
  bool has_uploaded_much_ = false;
};

}  // namespace stint::exec
