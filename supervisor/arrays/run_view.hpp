#pragma once

#include <optional>
#include <string>

#include "supervisor/arrays/array_set.hpp"
#include "supervisor/arrays/verifier.hpp"
#include "supervisor/folder/run_status.hpp"

namespace stint {

// A run's folder, as the commands that only read it see it. The run may be running. JobView and ProgramView
// implement this, and commands/choose_view.cpp chooses between them.
class RunView {
 public:
  using Only = std::optional<std::string>;  // This names the one buffer that is wanted.
  struct Changes {
    std::string text;
    std::string json = "[]";
  };

  virtual ~RunView() = default;

  [[nodiscard]] virtual RunStatus status() const = 0;
  // Returns the buffers of the newest checkpoint. With `past_damage`, it falls back on older ones.
  [[nodiscard]] virtual ArraySet arrays(const Only& only, bool past_damage) const = 0;
  [[nodiscard]] virtual ArraySet arrays_in(const Stored& stored, const Only& only) const = 0;
  // Describes what the user has changed since the run began.
  [[nodiscard]] virtual Changes changes() const { return {}; }
  // Returns whether writing this file would harm the run, or what it was made from.
  [[nodiscard]] virtual bool needs(const Path& file) const = 0;
  // Checks every checksum in the folder.
  virtual void verify(Verifier& verifier) const = 0;
};

}  // namespace stint
