#include "worker/kernel/syntax/types.hpp"

#include <fmt/format.h>

#include <charconv>

#include "shared/base/vocabulary.hpp"

namespace stint::suspend {
namespace {

std::uint64_t number_at_start(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// An array's qualifiers are those of its elements.
Type wrapped(Type::Kind kind, const Type& inner, std::uint64_t count = 0) {
  Type type{.kind = kind, .count = count, .inner = std::make_shared<Type>(inner)};
  if (kind != Type::Kind::array) return type;
  type.space = inner.space;
  type.is_const = inner.is_const;
  type.is_volatile = inner.is_volatile;
  return type;
}

Type built_in_type(std::string name) {
  // From version 22 on, Clang has names of its own for these.
  if (name == "__size_t") name = "size_t";
  if (is_among(name, {"__ptrdiff_t", "__signed_size_t"})) name = "ptrdiff_t";
  const auto stem = std::string_view(name).substr(0, name.find_first_of("0123456789"));
  using Kind = Type::Kind;
  return {.kind = name == "void"                           ? Kind::none
                  : name == "event_t"                      ? Kind::event
                  : name == "sampler_t" || stem == "image" ? Kind::handle
                                                           : Kind::number,
          // Newer Clangs have names of their own for these.
          .name = name,
          .is_real = is_among(stem, {"half", "float", "double"}),
          .is_vector = stem != name && stem != "image",
          .is_bool = is_among(name, {"bool", "_Bool"})};
}

}  // namespace

// Reads one type, such as "const __global struct row *__private[3]", from left to right.
class Types::Reader {
 public:
  Reader(const Types& types, const Node& node, std::string_view text)
      : types_(types), node_(node), rest_(text) {}

  Type read() { return with_declarator(specified()); }

 private:
  bool take(std::string_view start) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  std::string_view take_word() {
    take("");
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    rest_.remove_prefix(word.size());
    return word;
  }
  // Returns what lies between the parenthesis that was just taken and its partner.
  std::string_view take_enclosed() {
    std::size_t length = 0;
    for (int depth = 1; depth > 0; ++length) {
      if (length == rest_.size()) give_up();
      depth += rest_[length] == '(' ? 1 : rest_[length] == ')' ? -1 : 0;
    }
    return std::exchange(rest_, rest_.substr(length)).substr(0, length - 1);
  }
  [[noreturn]] void give_up() const { types_.unit_.refuse(node_, fmt::format("the type '{}'", node_.type)); }

  static bool qualify(Type& type, std::string_view word) {
    if (is_among(word, {"__private", "__global", "__local", "__constant", "__generic"}))
      type.space = word;
    else if (word == "const")
      type.is_const = true;
    else if (word == "volatile")
      type.is_volatile = true;
    else
      return is_among(word, {"restrict", "__restrict", "__read_only", "__write_only", "__read_write"});
    return true;
  }

  Type specified() {
    std::vector<std::string_view> qualifiers;
    std::optional<Type> tagged;
    std::string name;
    for (auto word = take_word(); !word.empty(); word = take_word()) {
      if (Type unused; qualify(unused, word)) {
        qualifiers.push_back(word);
      } else if (is_among(word, {"struct", "union", "enum"})) {
        tagged = with_tag(word);
      } else if (word == "__attribute__" && take("(")) {
        name = vector_name(name, take_enclosed());
      } else if (is_among(word, {"typeof", "pipe", "_Atomic"})) {
        give_up();
      } else {
        name.append(name.empty() ? "" : " ").append(word);
      }
    }
    Type type = tagged ? *tagged : named(name);
    for (const auto word : qualifiers) qualify(type, word);
    return type;
  }

  [[nodiscard]] std::string vector_name(std::string element, std::string_view attribute) const {
    constexpr std::string_view start = "(ext_vector_type(";
    if (!attribute.starts_with(start)) give_up();
    if (element.starts_with("unsigned ")) element.replace(0, 9, "u");
    return element + std::to_string(number_at_start(attribute.substr(start.size())));
  }

  Type with_tag(std::string_view keyword) {
    auto tag = take_word();
    while (take("::")) tag = take_word();
    const Node* declared = nullptr;
    if (tag.empty() && take("(")) {
      // Clang names such a type by its place, as in "(unnamed at FILE:LINE:COLUMN)".
      const auto place = take_enclosed();
      const auto column = place.rfind(':');
      const auto found = types_.unnamed_.find(
          types_.unit_.text.offset_of(number_at_start(place.substr(place.rfind(':', column - 1) + 1)),
                                      number_at_start(place.substr(column + 1))));
      if (found == types_.unnamed_.end()) give_up();
      declared = found->second;
    } else {
      declared = find(types_.tags_, tag, true);
    }
    const bool is_renamed = declared != nullptr && (tag.empty() || types_.unit_.is_in_function(*declared));
    return {.kind = keyword == "enum" ? Type::Kind::number : Type::Kind::record,
            .name = fmt::format("{} {}", keyword, is_renamed ? "" : tag),
            .named_by = is_renamed ? declared : nullptr,
            .record = declared};
  }

  [[nodiscard]] const Node* find(const std::map<std::string_view, const Node*>& outer, std::string_view name,
                                 bool is_tag) const {
    const Node* own = types_.unit_.visible_at(std::max(node_.span.begin, node_.name_at), name, is_tag);
    if (own != nullptr && (is_tag || own->kind == "TypedefDecl") && own != &node_) return own;
    return outer.contains(name) && outer.at(name) != &node_ ? outer.at(name) : nullptr;
  }

  [[nodiscard]] Type named(const std::string& name) const {
    const Node* declared = find(types_.typedefs_, name, false);
    if (declared == nullptr) return built_in_type(name);
    // Clang also gives a typedef's name to a struct that has no tag, so the text does not lead to that.
    const Node* meant = declared;
    while (meant->is({"TypedefDecl", "ElaboratedType", "QualType"}) && !meant->inner.empty())
      meant = &meant->inner[0];
    Type type =
        meant->kind == "EnumType" ? Type{} : Reader(types_, *declared, declared->type).read_beside(*meant);
    // The name is of no use if it hides a qualifier that a new variable must not have.
    if (type.is_const || type.space != "__private") return type;
    const bool is_renamed = types_.unit_.is_in_function(*declared);
    type.name = is_renamed ? "" : name;
    type.named_by = is_renamed ? declared : nullptr;
    return type;
  }

  Type read_beside(const Node& meant) {
    const Node* record = meant.kind == "RecordType" ? types_.unit_.declaration(meant.target) : nullptr;
    if (record == nullptr || !record->name.empty())
      return node_.type.find("typeof") == std::string_view::npos ? read() : types_.of(node_);
    return {.kind = Type::Kind::record,
            .name = fmt::format("{} ", record->detail),
            .named_by = record,
            .is_const = node_.type.find("const ") != std::string_view::npos,
            .record = record};
  }

  Type with_declarator(Type type) {
    // An array's address space may stand before the star, as in "int (__private *)[2]".
    for (auto word = take_word(); !word.empty(); word = take_word()) {
      if (!qualify(type, word)) give_up();
    }
    while (take("*")) {
      type = wrapped(Type::Kind::pointer, type);
      for (auto word = take_word(); !word.empty(); word = take_word()) {
        if (!qualify(type, word)) give_up();
      }
    }
    const auto enclosed = take("(") ? take_enclosed() : "";
    std::vector<std::uint64_t> counts;
    for (; take("["); take("]")) counts.insert(counts.begin(), number_at_start(take_word()));
    if (!rest_.empty()) give_up();
    for (const auto count : counts) type = wrapped(Type::Kind::array, type, count);
    return enclosed.empty() ? type : Reader(types_, node_, enclosed).with_declarator(type);
  }

  const Types& types_;
  const Node& node_;
  std::string_view rest_;
};

Types::Types(const Unit& unit) : unit_(unit) {
  for (const Node& top : unit.declarations) {
    if (top.is_in_header || top.is_implicit || top.kind == "VarDecl") continue;
    if (top.kind == "TypedefDecl") typedefs_.emplace(top.name, &top);
    top.walk([&](const Node& node) {
      if (!node.is({"RecordDecl", "EnumDecl"})) return true;
      if (node.name.empty()) unnamed_[node.name_at] = &node;
      if (top.kind != "FunctionDecl" && !node.inner.empty()) tags_[node.name] = &node;
      return true;
    });
  }
}

Type Types::of(const Node& node) const {
  const bool is_indirect = node.type.find("typeof") != std::string_view::npos && !node.plain_type.empty();
  return Reader(*this, node, is_indirect ? node.plain_type : node.type).read();
}

bool Types::has_pointers(const Type& type) const {
  if (type.kind == Type::Kind::array) return has_pointers(*type.inner);
  if (type.kind != Type::Kind::record || type.record == nullptr) return type.kind == Type::Kind::pointer;
  return std::ranges::any_of(type.record->inner, [this](const Node& part) {
    return part.kind == "FieldDecl" && has_pointers(of(part));
  });
}

std::vector<PointerPart> Types::pointers_in(const Type& type, const Node& node) const {
  if (type.kind == Type::Kind::pointer) return {{"", type.inner->space}};
  std::vector<PointerPart> parts;
  if (!has_pointers(type)) return parts;
  const auto add = [&](const std::string& path, const Type& inner) {
    constexpr std::size_t most_parts = 256;
    for (const auto& part : pointers_in(inner, node))
      parts.push_back({path + part.path, part.space, part.is_const || inner.is_const});
    if (parts.size() > most_parts) unit_.refuse(node, "a variable with more than 256 pointers in it");
  };
  for (std::uint64_t i = 0; i < type.count; ++i) add(fmt::format("[{}]", i), *type.inner);
  if (type.kind == Type::Kind::array) return parts;
  if (type.record->detail == "union") unit_.refuse(node, "a union with a pointer in it");
  for (const Node& field : type.record->inner) {
    if (field.kind == "FieldDecl") add(field.name.empty() ? "" : fmt::format(".{}", field.name), of(field));
  }
  return parts;
}

std::string Types::declaration(const Type& type, const std::string& name,
                               const std::function<std::string(const Node&)>& renamed) {
  const auto qualifiers =
      fmt::format("{}{}{}", type.is_const ? "const " : "", type.is_volatile ? "volatile " : "",
                  type.space.empty() ? "" : spelling_of_space(type.space) + ' ');
  if (!type.name.empty() || type.named_by != nullptr) {
    return fmt::format("{}{}{} {}", qualifiers, type.is_bool ? "bool" : type.name,
                       type.named_by == nullptr || type.is_bool ? "" : renamed(*type.named_by), name);
  }
  if (type.kind == Type::Kind::pointer)
    return declaration(*type.inner, fmt::format("(*{}{})", qualifiers, name), renamed);
  Type element = *type.inner;
  element.space = type.space;
  element.is_const = type.is_const;
  element.is_volatile = type.is_volatile;
  return declaration(element, fmt::format("{}[{}]", name, type.count), renamed);
}

}  // namespace stint::suspend
