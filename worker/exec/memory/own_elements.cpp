#include "worker/exec/memory/own_elements.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "shared/base/list_of.hpp"
#include "worker/exec/memory/source_tokens.hpp"
#include "worker/kernel/signatures.hpp"

namespace stint::exec {
namespace {

class ElementUses {
 public:
  using Index = SourceTokens::Index;

  explicit ElementUses(std::string_view text) : tokens_(text) {
    for (Index at = 0; at < tokens_.count(); ++at) {
      const auto word = tokens_[at];
      has_assembly_ = has_assembly_ || word == "asm" || word.starts_with("__asm");
      if (tokens_[at - 1] == "define") macros_.insert(word);
      if (tokens_.is_word(at) && tokens_[at + 1] == "(" && tokens_[tokens_.after_brackets(at + 1)] == "{")
        definitions_.emplace(word, at);
    }
  }

  [[nodiscard]] bool keeps_to_own_elements(const KernelDescription& kernel) const {
    if (has_assembly_ || definitions_.count(kernel.name) != 1) return false;
    const auto name = definitions_.find(kernel.name)->second;
    const auto body = tokens_.after_brackets(name + 1);
    const auto end = tokens_.after_brackets(body);
    if (end > tokens_.count() || tokens_.is_in_macro(name)) return false;
    for (auto at = name; at < end; ++at) {
      if (is_doubtful(at)) return false;
    }
    auto ids = variables_with_id(body, end);
    for (const auto& parameter : kernel.parameters) ids.erase(parameter.name_in_source());
    return std::ranges::all_of(kernel.parameters, [&](const Parameter& parameter) {
      if (parameter.kind != Parameter::Kind::buffer) return parameter.kind == Parameter::Kind::value;
      if (is_read_only(parameter) && !parameter.may_lose_const) return true;
      if (parameter.name.empty()) return false;
      for (auto at = body; at < end; ++at) {
        if (tokens_[at] == parameter.name_in_source() && !is_own_element(at, ids)) return false;
      }
      return true;
    });
  }

 private:
  using Names = std::set<std::string_view>;

  static bool is_wide_type(std::string_view word) {
    constexpr std::array<std::string_view, 6> types{"int", "uint", "unsigned", "long", "ulong", "size_t"};
    return std::ranges::count(types, word) > 0;
  }

  // The preprocessor could hide anything. Work-items also meet in local memory.
  [[nodiscard]] bool is_doubtful(Index at) const {
    const auto word = tokens_[at];
    if (word == "#") return tokens_[at + 1] != "pragma";
    return word == "local" || word == "__local" || macros_.contains(word);
  }

  [[nodiscard]] bool is_id(Index at) const {
    return tokens_[at] == "get_global_id" && tokens_[at + 1] == "(" && tokens_[at + 2] == "0" &&
           tokens_[at + 3] == ")";
  }

  [[nodiscard]] Index before_parentheses(Index at) const {
    while (tokens_[at - 1] == "(") --at;
    return at - 1;
  }

  [[nodiscard]] bool may_change(Index at) const {
    const auto before = before_parentheses(at);
    auto after = at + 1;
    while (tokens_[after] == ")" && after - at < at - before) ++after;
    return tokens_.is_store(after) || tokens_[before] == "&" ||
           (tokens_[before] != "=" && tokens_[before] == tokens_[before - 1] && tokens_.is_store(before - 1));
  }

  // Returns the variables that get the id, and never anything else.
  [[nodiscard]] Names variables_with_id(Index body, Index end) const {
    Names ids;
    Names changed;
    for (auto at = body; at < end; ++at) {
      if (tokens_[at + 1] == "=" && is_id(at + 2) && (tokens_[at + 6] == ";" || tokens_[at + 6] == ",")) {
        (is_wide_type(tokens_[at - 1]) && tokens_[at - 2] != "short" ? ids : changed).insert(tokens_[at]);
      } else if (tokens_.is_word(at) && may_change(at)) {
        changed.insert(tokens_[at]);
      }
    }
    std::erase_if(ids, [&](auto name) { return changed.contains(name); });
    return ids;
  }

  [[nodiscard]] bool is_own_element(Index at, const Names& ids) const {
    if (tokens_[before_parentheses(at)] == "&" || tokens_[at + 1] != "[") return false;
    return ids.contains(tokens_[at + 2]) ? tokens_[at + 3] == "]" : is_id(at + 2) && tokens_[at + 6] == "]";
  }

  SourceTokens tokens_;
  Names macros_;
  std::multimap<std::string_view, Index> definitions_;
  bool has_assembly_ = false;
};

}  // namespace

std::vector<bool> keep_to_own_elements(std::span<const ProgramSource> sources,
                                       std::span<const KernelDescription> kernels) {
  std::string text;
  for (const auto& source : sources) {
    text += source.text + "\n\n";
    const auto words = option_words(source.options);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].starts_with("-D") || (i > 0 && words[i - 1] == "-D"))
        text += "#define " + words[i].substr(words[i].starts_with("-D") ? 2 : 0) + "\n\n";
    }
  }
  const ElementUses uses(text);
  return list_of(kernels, [&](const auto& kernel) { return uses.keeps_to_own_elements(kernel); });
}

}  // namespace stint::exec
