#pragma once

#include <memory>
#include <optional>

#include "worker/kernel/syntax/unit.hpp"

namespace stint::suspend {

struct Type {
  enum class Kind {
    number,
    pointer,
    array,
    record,
    handle,
    event,
    none
  };  // A handle is an image or sampler.

  Kind kind = Kind::number;
  std::string name;                // A pointer or array has one only through a typedef.
  const Node* named_by = nullptr;  // This declares the name, unless that is the same everywhere.
  std::string space = "__private";
  bool is_const = false;
  bool is_volatile = false;
  bool is_real = false;
  bool is_vector = false;
  bool is_bool = false;
  std::uint64_t count = 0;  // An array has this many elements.
  std::shared_ptr<const Type> inner;
  const Node* record = nullptr;

  [[nodiscard]] bool is_aggregate() const { return kind == Kind::array || kind == Kind::record; }
};

// Some drivers have the generic address space, and no word for it.
inline std::string spelling_of_space(const std::string& space) { return space == "__generic" ? "" : space; }

// A pointer within a variable.
struct PointerPart {
  std::string path;   // This follows the variable's name, as ".rows[2]" does.
  std::string space;  // The pointer leads into this address space.
  bool is_const = false;
};

// Reads the types that Clang gives as text. The unit must outlive it.
class Types {
 public:
  explicit Types(const Unit& unit);

  [[nodiscard]] Type of(const Node& node) const;
  [[nodiscard]] bool has_pointers(const Type& type) const;
  // Refuses, at the node, a pointer that shares its bytes with other members of a union.
  [[nodiscard]] std::vector<PointerPart> pointers_in(const Type& type, const Node& node) const;

  // Returns the declaration of a name with this type. `renamed` says what a Type::named_by is called now.
  static std::string declaration(const Type& type, const std::string& name,
                                 const std::function<std::string(const Node&)>& renamed);

 private:
  class Reader;

  const Unit& unit_;
  std::map<std::string_view, const Node*> typedefs_;
  std::map<std::string_view, const Node*> tags_;
  std::map<std::size_t, const Node*> unnamed_;  // The key is an offset.
};

}  // namespace stint::suspend
