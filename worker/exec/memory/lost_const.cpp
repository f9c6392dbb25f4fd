#include "worker/exec/memory/lost_const.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "worker/exec/memory/source_tokens.hpp"

namespace stint::exec {
namespace {

bool is_type_of_number(std::string_view word) {
  constexpr std::array<std::string_view, 12> types{"char", "uchar", "short", "ushort", "int",  "uint",
                                                   "long", "ulong", "float", "double", "half", "unsigned"};
  return std::ranges::count(types, word.substr(0, word.find_first_of("123468"))) > 0;
}

// Finds what the texts do with pointers. It knows no scopes, so what holds for a name anywhere holds
// everywhere.
class PointerUses {
 public:
  using Index = SourceTokens::Index;

  explicit PointerUses(std::string_view text) : tokens_(text) {
    for (Index at = 0, depth = 0; at < tokens_.count(); ++at) {
      depth += static_cast<int>(tokens_[at] == "{") - static_cast<int>(tokens_[at] == "}");
      if (tokens_.is_word(at)) note_declaration(at, depth <= 0);
    }
    for (Index at = 0; at < tokens_.count(); ++at) {
      const auto word = tokens_[at];
      const bool is_in_macro = tokens_.is_in_macro(at);
      can_make_writable_ = can_make_writable_ || makes_writable(at);
      // A macro may take the address of whatever it is given, or paste a name together.
      may_pass_on_any_ =
          may_pass_on_any_ || (is_in_macro && ((word == "&" && !ends_value(at - 1)) || word == "##"));
      if (tokens_.is_word(at) && !is_declared(at) && !is_only_read(at)) note_use(at);
    }
    for (std::vector open(passed_on_.begin(), passed_on_.end()); !open.empty();) {
      const auto givers = givers_.extract(open.back());
      open.pop_back();
      for (const auto giver : givers ? givers.mapped() : Names()) {
        if (passed_on_.insert(giver).second) open.push_back(giver);
      }
    }
  }

  [[nodiscard]] bool can_make_writable() const { return can_make_writable_; }
  [[nodiscard]] bool may_pass_on(std::string_view name) const {
    return may_pass_on_any_ || name.empty() || passed_on_.contains(name);
  }

 private:
  using Names = std::set<std::string_view>;

  // A closing parenthesis does not count, since it may end a cast.
  [[nodiscard]] bool ends_value(Index at) const {
    return tokens_[at] == "]" || (tokens_.is_word(at) && tokens_[at] != "return");
  }
  [[nodiscard]] bool is_qualifier(Index at) const {
    return tokens_[at] == "const" || tokens_[at] == "volatile" ||
           tokens_[at].find("restrict") != std::string::npos;
  }
  // Returns whether the words before this star hold that one.
  [[nodiscard]] bool type_has(Index star, std::string_view word) const {
    for (auto at = star - 1; tokens_.is_word(at); --at) {
      if (tokens_[at] == word || (tokens_[at].starts_with("__") && tokens_[at].substr(2) == word))
        return true;
    }
    return false;
  }

  void note_declaration(Index at, bool is_outside_functions) {
    const auto name = tokens_[at];
    auto before = at - 1;
    while (is_qualifier(before)) --before;
    if (tokens_[before] == "*") {
      (type_has(before, "global") && !type_has(before, "const") ? writable_ : other_pointers_).insert(name);
    } else if (tokens_[before] == "define") {
      macros_.insert(name);
    } else if (tokens_.is_word(before) && tokens_[before] != "return") {
      values_.insert(name);
    }
    if (is_outside_functions && !tokens_.is_in_macro(at) && tokens_[at + 1] == "(")
      functions_[name].push_back(at + 1);
  }

  // A pointer that is given to a const one gets away only if that one does.
  void note_use(Index at) {
    const auto start = tokens_[at - 1] == "&" && tokens_[at + 1] == "[" ? at - 1 : at;
    Names takers;
    if (tokens_[start - 1] == "=" && is_declared(start - 2)) takers = {tokens_[start - 2]};
    if (tokens_[start - 1] == "(" || tokens_[start - 1] == ",") takers = const_parameters_for(start);
    if (takers.empty() || tokens_.is_in_macro(at)) passed_on_.insert(tokens_[at]);
    for (const auto taker : takers) givers_[taker].insert(tokens_[at]);
  }

  [[nodiscard]] int nesting(Index at) const {
    return static_cast<int>(tokens_[at] == "(") - static_cast<int>(tokens_[at] == ")");
  }

  // Returns the names that the argument here has in the function, or none unless all are pointers to const.
  [[nodiscard]] Names const_parameters_for(Index argument) const {
    int place = 0;
    auto open = argument - 1;
    for (int depth = 0; (depth += nesting(open)) < 1; --open) {
      // A long list is a table, and no call.
      if (tokens_[open] == ";" || tokens_[open] == "{" || argument - open > 500) return {};
      if (depth == 0 && tokens_[open] == ",") ++place;
    }
    const auto function = functions_.find(tokens_[open - 1]);
    if (function == functions_.end() || macros_.contains(function->first)) return {};
    Names names;
    for (auto at : function->second) {
      for (int commas = 0; commas <= place; commas += static_cast<int>(tokens_[at] == ",")) {
        if (tokens_[++at] == ")" && commas == place) break;
        if (nesting(at) != 0 || tokens_[at] == ";" || tokens_[at] == "#") return {};
      }
      if (!tokens_.is_word(at - 1) || !is_declared(at - 1)) return {};
      names.insert(tokens_[at - 1]);
    }
    return names;
  }

  // Returns whether the cast takes a pointer that is writable already, or the address of a plain variable.
  [[nodiscard]] bool is_harmless_cast(Index star, Index close) const {
    auto at = close + 1;
    if (tokens_[at] == "(") ++at;
    const bool is_address = tokens_[at] == "&";
    const auto name = tokens_[is_address ? ++at : at];
    const auto after = tokens_[at + 1];
    if (tokens_.is_in_macro(star) || macros_.contains(name) || other_pointers_.contains(name)) return false;
    const bool ends = after == ")" || after == "," || after == ";";
    if (writable_.contains(name))
      return !values_.contains(name) && (is_address ? after == "[" : ends || after == "+");
    return is_address && ends && values_.contains(name) && tokens_[star - 2] == "(" &&
           is_type_of_number(tokens_[star - 1]);
  }

  [[nodiscard]] bool is_union_of_numbers(Index at) const {
    if (tokens_.is_word(++at)) ++at;
    // A union that is only named here is judged where it is defined.
    if (tokens_[at] != "{") return tokens_.is_word(at) && !tokens_.is_in_macro(at) && tokens_[at + 1] != "(";
    for (; tokens_[at + 1] != "}"; ++at) {
      const bool begins_member = tokens_[at] == "{" || tokens_[at] == ";";
      if (tokens_[at] == "*" || (begins_member && !is_type_of_number(tokens_[at + 1]))) return false;
    }
    return true;
  }

  [[nodiscard]] bool makes_writable(Index at) const {
    constexpr std::array<std::string_view, 6> ways{"asm",        "__asm",      "__asm__",
                                                   "const_cast", "diagnostic", "__builtin_memcpy"};
    if (tokens_[at] == "union") return !is_union_of_numbers(at);
    if (tokens_[at] != "*") return std::ranges::count(ways, tokens_[at]) > 0;
    auto next = at + 1;
    while (is_qualifier(next)) ++next;
    if (tokens_[next] == "*" && type_has(at, "global")) return true;
    if (type_has(at, "const") || type_has(at, "local") || type_has(at, "private")) return false;
    const bool ends_macro = tokens_.is_in_macro(at) && !tokens_.is_in_macro(next);
    return (tokens_[next] == ")" && !is_harmless_cast(at, next)) || ends_macro || type_has(at, "typedef") ||
           type_has(at, "define");
  }

  [[nodiscard]] bool is_declared(Index at) const {
    while (is_qualifier(at - 1)) --at;
    return tokens_[at - 1] == "*" && type_has(at - 1, "const");
  }

  // It is read as name[index], or by vloadn(index, name).
  [[nodiscard]] bool is_only_read(Index at) const {
    if (tokens_[at - 1] == "," && tokens_[at - 3] == "(" && tokens_[at - 4].starts_with("vload")) return true;
    if (tokens_[at + 1] != "[") return false;
    auto before = at - 1;
    while (tokens_[before] == "(") --before;
    if (tokens_[before] == "&" && !ends_value(before - 1)) return false;
    // A member may be an array, and so a pointer again. The components of vectors are not.
    const auto after = tokens_.after_brackets(at + 1);
    return tokens_[after] != "." ||
           tokens_[after + 1].find_first_not_of("xyzws0123456789") == std::string::npos;
  }

  SourceTokens tokens_;
  Names writable_;  // These are declared as pointers to global memory that is not const.
  Names other_pointers_;
  Names values_;
  Names macros_;
  std::map<std::string_view, std::vector<Index>> functions_;  // Their lists of parameters open there.
  std::map<std::string_view, Names> givers_;                  // These names are given to that const pointer.
  Names passed_on_;
  bool can_make_writable_ = false;
  bool may_pass_on_any_ = false;
};

}  // namespace

void mark_lost_const(std::span<KernelDescription> kernels, std::span<const std::string> texts,
                     std::string_view options, std::string_view log) {
  std::string all = "#define " + std::string(options) + "\n;";
  for (const auto& text : texts) all.append(text).append("\n; ");
  // So much text is slow to search, and is all but sure to have some such cast.
  constexpr std::size_t most_searched_bytes = 1 << 20;
  const auto uses = all.size() > most_searched_bytes ? std::nullopt : std::make_optional<PointerUses>(all);
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  // The compiler warns of a conversion without a cast, unless it is told not to. A macro from the options may
  // be a part of a cast.
  const std::string flags = " " + std::string(options) + " ";
  if (uses && !uses->can_make_writable() && !has(log, "discards") && !has(log, "pointer") &&
      !has(flags, " -w ") && !has(flags, "-Wno-") && !has(flags, "*"))
    return;
  for (auto& kernel : kernels) {
    for (auto& parameter : kernel.parameters) {
      parameter.may_lose_const = parameter.kind == Parameter::Kind::buffer &&
                                 parameter.address_qualifier == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                                 (parameter.type_qualifier & CL_KERNEL_ARG_TYPE_CONST) != 0 &&
                                 (!uses || uses->may_pass_on(parameter.name_in_source()));
    }
  }
}

}  // namespace stint::exec
