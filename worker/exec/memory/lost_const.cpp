#include "worker/exec/memory/lost_const.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <set>

#include "worker/exec/memory/source_tokens.hpp"

namespace stint::exec {
namespace {

// Finds what the texts do with pointers.
class PointerUses {
 public:
  using Index = SourceTokens::Index;

  explicit PointerUses(std::string_view text) : tokens_(text) {
    for (Index at = 0; at < tokens_.count(); ++at) {
      const auto word = tokens_[at];
      const bool is_in_macro = tokens_.is_in_macro(at);
      can_make_writable_ = can_make_writable_ || makes_writable(at);
      // A macro may take the address of whatever it is given, or paste a name together.
      may_pass_on_any_ =
          may_pass_on_any_ || (is_in_macro && ((word == "&" && !ends_value(at - 1)) || word == "##"));
      if (tokens_.is_word(at) && !is_declared(at) && !is_only_read(at)) passed_on_.insert(word);
    }
  }

  [[nodiscard]] bool can_make_writable() const { return can_make_writable_; }
  [[nodiscard]] bool may_pass_on(std::string_view name) const {
    return may_pass_on_any_ || name.empty() || passed_on_.contains(name);
  }

 private:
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

  [[nodiscard]] bool makes_writable(Index at) const {
    constexpr std::array<std::string_view, 7> ways{"union",      "asm",        "__asm",           "__asm__",
                                                   "const_cast", "diagnostic", "__builtin_memcpy"};
    if (tokens_[at] != "*") return std::ranges::count(ways, tokens_[at]) > 0;
    auto next = at + 1;
    while (is_qualifier(next)) ++next;
    if (tokens_[next] == "*" && type_has(at, "global")) return true;
    if (type_has(at, "const") || type_has(at, "local") || type_has(at, "private")) return false;
    const bool ends_macro = tokens_.is_in_macro(at) && !tokens_.is_in_macro(next);
    return tokens_[next] == ")" || ends_macro || type_has(at, "typedef") || type_has(at, "define");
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
  std::set<std::string_view> passed_on_;
  bool can_make_writable_ = false;
  bool may_pass_on_any_ = false;
};

}  // namespace

void mark_lost_const(std::span<KernelDescription> kernels, std::span<const std::string> texts,
                     std::string_view options, std::string_view log) {
  std::string all = "#define " + std::string(options) + "\n;";
  for (const auto& text : texts) all.append(text).append("\n; ");
  const PointerUses uses(all);
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  // The compiler warns of a conversion without a cast, unless it is told not to. A macro from the options may
  // be a part of a cast.
  const std::string flags = " " + std::string(options) + " ";
  if (!uses.can_make_writable() && !has(log, "discards") && !has(log, "pointer") && !has(flags, " -w ") &&
      !has(flags, "-Wno-") && !has(flags, "*"))
    return;
  for (auto& kernel : kernels) {
    for (auto& parameter : kernel.parameters) {
      parameter.may_lose_const = parameter.kind == Parameter::Kind::buffer &&
                                 parameter.address_qualifier == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                                 (parameter.type_qualifier & CL_KERNEL_ARG_TYPE_CONST) != 0 &&
                                 uses.may_pass_on(parameter.name_in_source());
    }
  }
}

}  // namespace stint::exec
