#include "worker/exec/memory/plain_races.hpp"

#include <set>

#include "worker/exec/memory/source_tokens.hpp"

namespace stint::exec {
namespace {

using TokenIndex = SourceTokens::Index;
using TokenSet = std::set<std::string_view>;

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

}  // namespace

bool shows_plain_race(std::string_view source, std::span<const KernelDescription> kernels) {
  TokenSet buffers;
  for (const auto& kernel : kernels) {
    for (const auto& parameter : kernel.parameters) {
      if (parameter.kind == Parameter::Kind::buffer) buffers.insert(parameter.name_in_source());
    }
  }
  const SourceTokens tokens(source);
  const TokenSet loaded = loaded_variables(tokens, buffers);
  for (TokenIndex at = 0; at < tokens.count(); ++at) {
    if (!buffers.contains(tokens[at])) continue;
    if (tokens[at - 1] == "*" && tokens.is_store(at + 1)) return true;
    if (tokens[at + 1] != "[") continue;
    const auto after = tokens.after_brackets(at + 1);
    if (tokens.is_store(after) && may_be_shared_place(tokens, at + 2, after - 1, loaded)) return true;
  }
  return false;
}

}  // namespace stint::exec
