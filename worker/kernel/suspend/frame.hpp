#pragma once

#include "worker/kernel/suspend/pointers.hpp"
#include "worker/kernel/suspend/renderer.hpp"

namespace stint::suspend {

// Writes the struct that holds a stopped work-item, and the code that fills and empties it. That code calls
// the struct `stint_own`. All copies of a function share their members, since only one of them is under way.
class Frame {
 public:
  // Refuses a variable that cannot be saved.
  Frame(const Types& types, const FlatKernel& kernel, const Pointers& pointers, Renderer& renderer,
        const VariableSet& saved);

  // Returns the typedef of `stint_frame`, and zeros for what may be saved before it has a value.
  [[nodiscard]] const std::string& declaration() const { return declaration_; }
  [[nodiscard]] std::string save(const VariableSet& variables) const;
  [[nodiscard]] std::string restore(const VariableSet& variables) const;

 private:
  struct Code {
    std::string save;
    std::string restore;
  };
  struct Target {
    std::string space;
    std::string address;
    std::string bytes;
  };

  [[nodiscard]] std::vector<Target> targets_in(const Pointers::Targets& targets) const;
  static Code code_for_pointer(const std::string& pointer, const PointerPart& part, const std::string& member,
                               const std::vector<Target>& targets, bool may_have_moved);

  const Types& types_;
  const FlatKernel& kernel_;
  std::string declaration_;
  std::map<std::size_t, Code> code_;
};

}  // namespace stint::suspend
