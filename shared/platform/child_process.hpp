#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/units.hpp"

namespace stint {

// Runs a program that exchanges lines of text with this one (see ParentPipes). The child gets this process's
// id as its only argument. No method blocks on the child, even on one that is stuck or will not die. The
// child ends when the thread that started it does. Several threads may each own children.
class ChildProcess {
 public:
  // The child starts in `folder`, or where that is empty in this process's current folder. The same
  // goes for its variables, each of which is NAME=value.
  explicit ChildProcess(const Path& program, const Path& folder = {},
                        const std::vector<std::string>& variables = {});
  ~ChildProcess();  // This kills the child, and does not wait for it.
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] int id() const;
  // Starts writing the line and a newline; the rest goes out during receive(). A dead child is no error here.
  void send(std::string_view line);
  // Returns the next whole line as soon as there is one. Returns nothing after `timeout`, or at once if
  // hung_up().
  std::optional<std::string> receive(Seconds timeout);
  // Returns true once the child has closed its pipe and every whole line has been received.
  [[nodiscard]] bool hung_up() const;
  void kill();
  // Says how the child ended. Returns nothing if the child still lives after `timeout`.
  std::optional<std::string> ending(Seconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stint
