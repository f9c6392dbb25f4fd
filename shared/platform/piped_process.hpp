#pragma once

#include <boost/asio/readable_pipe.hpp>
#include <boost/asio/writable_pipe.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"

namespace stint {

// The system's part of a ChildProcess. Copies name the same process, and destroying them leaves it alone.
// Boost.Process does not end or await it, because its calls block, and take signal 9 for exit status 9.
class PipedProcess {
 public:
  // Connects the two pipes to the program's standard input and output. The program shares this one's standard
  // error, and inherits no other child's pipes. Throws a std::runtime_error that has only the cause.
  PipedProcess(const Path& program, const Path& folder, const std::vector<std::string>& variables,
               boost::asio::writable_pipe& input, boost::asio::readable_pipe& output);

  [[nodiscard]] int id() const { return id_; }
  void kill() const;
  // Never blocks. Reaps a child that has ended, and says how: "was killed by signal 9", "exited with status
  // 3".
  [[nodiscard]] std::optional<std::string> ending() const;

 private:
  int id_ = 0;
  std::shared_ptr<void> handle_;  // Only Windows has one.
};

}  // namespace stint
