#include "worker/exec/memory/race_signs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "shared/base/vocabulary.hpp"
#include "worker/exec/memory/source_tokens.hpp"

namespace stint::exec {
namespace {

using TokenIndex = SourceTokens::Index;
using TokenSet = std::set<std::string_view>;

constexpr std::array<std::string_view, 5> atomic_prefixes{"atom_", "atomic_", "__asm", "__atomic_",
                                                          "__sync_"};

bool is_atomic(std::string_view word) {
  return word == "asm" ||
         std::ranges::any_of(atomic_prefixes, [&](auto start) { return word.starts_with(start); });
}

bool may_form_atomic(const Vocabulary& words) {
  return words.may_form("asm") || std::ranges::any_of(atomic_prefixes, [&](auto start) {
           return words.may_form_word_starting(start);
         });
}

bool is_store_at(const SourceTokens& tokens, TokenIndex at) {
  const auto sign = tokens[at];
  if (sign == "=") return true;
  return sign.find_first_of("+-*/|&^") == 0 &&
         (tokens[at + 1] == "=" || ((sign == "+" || sign == "-") && tokens[at + 1] == sign));
}

// Returns the variables that are assigned a value from one of the buffers.
TokenSet loaded_variables(const SourceTokens& tokens, const TokenSet& buffers) {
  TokenSet loaded;
  for (TokenIndex at = 0; at < tokens.count(); ++at) {
    if (!tokens.is_word(at) || tokens[at + 1] != "=") continue;
    for (auto next = at + 2; tokens[next] != ";" && tokens[next] != "="; ++next) {
      if (buffers.contains(tokens[next]) && tokens[next + 1] == "[") loaded.insert(tokens[at]);
    }
  }
  return loaded;
}

bool may_be_shared_place(const SourceTokens& tokens, TokenIndex begin, TokenIndex end,
                         const TokenSet& loaded) {
  bool is_fixed = true;
  for (auto at = begin; at < end; ++at) {
    if (tokens[at] == "[" || loaded.contains(tokens[at])) return true;
    is_fixed = is_fixed && (!tokens.is_word(at) || tokens[at].find_first_of("0123456789") == 0);
  }
  return is_fixed;
}

std::vector<TokenIndex> signs_of_races(const SourceTokens& tokens,
                                       std::span<const KernelDescription> kernels) {
  TokenSet buffers;
  for (const auto& kernel : kernels) {
    for (const auto& parameter : kernel.parameters) {
      if (parameter.kind == Parameter::Kind::buffer) buffers.insert(parameter.name_in_source());
    }
  }
  const TokenSet loaded = loaded_variables(tokens, buffers);
  const auto is_shared_store = [&](TokenIndex at) {
    if (tokens[at - 1] == "*" && is_store_at(tokens, at + 1)) return true;
    if (tokens[at + 1] != "[") return false;
    const auto after = tokens.after_brackets(at + 1);
    return is_store_at(tokens, after) && may_be_shared_place(tokens, at + 2, after - 1, loaded);
  };
  std::vector<TokenIndex> signs;
  for (TokenIndex at = 0; at < tokens.count(); ++at) {
    if (is_atomic(tokens[at]) || (buffers.contains(tokens[at]) && is_shared_store(at))) signs.push_back(at);
  }
  return signs;
}

struct KernelBody {
  TokenIndex begin = 0;
  TokenIndex end = 0;
};

// The body is empty where the preprocessor could move its end, or carry something out of it.
KernelBody body_after(const SourceTokens& tokens, TokenIndex name) {
  if (tokens.is_in_macro(name) || tokens[name + 1] != "(") return {};
  const auto begin = tokens.after_brackets(name + 1);
  if (tokens[begin] != "{") return {};
  const auto end = tokens.after_brackets(begin);
  for (auto at = name; at < end; ++at) {
    if (tokens[at] == "#" && tokens[at + 1] != "pragma") return {};
  }
  return end > tokens.count() ? KernelBody() : KernelBody{begin, end};
}

// Returns for each kernel the tokens that no other can reach. One that is named twice may be called.
std::vector<KernelBody> own_bodies(const SourceTokens& tokens, const Vocabulary& options,
                                   std::span<const KernelDescription> kernels) {
  std::map<std::string_view, std::vector<TokenIndex>> mentions;
  for (const auto& kernel : kernels) mentions[kernel.name];
  for (TokenIndex at = 0; at < tokens.count(); ++at) {
    if (const auto found = mentions.find(tokens[at]); found != mentions.end()) found->second.push_back(at);
  }
  std::vector<KernelBody> bodies;
  for (const auto& kernel : kernels) {
    const auto& places = mentions[kernel.name];
    const bool is_named_once = places.size() == 1 && !options.has(kernel.name);
    bodies.push_back(is_named_once ? body_after(tokens, places.front()) : KernelBody());
  }
  return bodies;
}

}  // namespace

std::vector<bool> kernels_that_may_race(std::span<const ProgramSource> sources,
                                        std::span<const KernelDescription> kernels) {
  std::string text;
  Vocabulary options;
  for (const auto& source : sources) {
    text += source.text + "\n\n";
    options.add(source.options);
  }
  Vocabulary words = options;
  words.add(text);
  const SourceTokens tokens(text);
  const auto signs = signs_of_races(tokens, kernels);
  // A macro that joins words may make a sign, or a call of a kernel, anywhere.
  const bool is_everywhere =
      words.may_join() ? !signs.empty() || may_form_atomic(words) : may_form_atomic(options);
  std::vector<bool> may_race(kernels.size(), is_everywhere);
  const auto bodies = own_bodies(tokens, options, kernels);
  for (const auto sign : signs) {
    const auto owner =
        std::ranges::find_if(bodies, [&](const auto& body) { return body.begin <= sign && sign < body.end; });
    if (owner == bodies.end()) return std::vector(kernels.size(), true);
    may_race[owner - bodies.begin()] = true;
  }
  return may_race;
}

}  // namespace stint::exec
