#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shared/base/mutex.hpp"
#include "tests/driver/settings.hpp"

namespace stint::driver {

// The faults so far, of every process that shares the file. While an object lives, no other can add to it.
// Each line is a JSON object with event, time_ms and pid; `fields` adds more, as in `"kind": "hang"`.
class Journal {
 public:
  Journal();
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  std::uint64_t count(std::string_view event) const;
  std::optional<Milliseconds> age_of_last(std::string_view event) const;
  void add(std::string_view event, std::string_view fields);

 private:
  Lock lock_;
  int file_ = -1;
  std::string& text_;
};

// Adds a line of the same form to the trace, if there is one.
void trace(std::string_view event, std::string_view fields);

}  // namespace stint::driver
