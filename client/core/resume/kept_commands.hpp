#pragma once

#include <functional>

#include "shared/journal/history.hpp"

namespace stint::client {

// A command that a history has answered, with enough of that answer to tell whether a device gives the same.
struct KeptCommand {
  std::uint16_t type = 0;
  journal::Wishes wishes;
  journal::Bytes body;
  std::int16_t verdict = 0;
  std::uint64_t data_bytes = 0;
  std::uint64_t answer_sum = 0;  // This covers a read's data, or what commands rely on in a build's answer.
  static auto fields(auto& s) {
    return std::tie(s.type, s.wishes.timing, s.wishes.verdict, s.body, s.verdict, s.data_bytes, s.answer_sum);
  }
};

// Holds the commands of a resumed context, which a device must do after all if the program comes to differ.
// The newest lie in memory, and the others in files. They count from 0.
class KeptCommands {
 public:
  explicit KeptCommands(Path folder);
  ~KeptCommands() { drop(); }
  KeptCommands(const KeptCommands&) = delete;
  KeptCommands& operator=(const KeptCommands&) = delete;

  // The commands before first() have been dropped.
  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] std::uint64_t bytes() const { return stored_bytes_ + newest_.size(); }

  void add(const KeptCommand& command);
  // Moves the commands to a file once they take much memory. It drops them all instead if the files would
  // exceed `most_bytes`, or cannot be written.
  void limit_to(std::uint64_t most_bytes);
  void drop() noexcept;

  // Visits the commands from this one on.
  void for_each(std::uint64_t from, const std::function<void(const KeptCommand&)>& visit) const;

 private:
  Path folder_;
  std::uint32_t process_;
  std::vector<Path> files_;
  std::uint64_t stored_bytes_ = 0;
  std::string newest_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace stint::client
