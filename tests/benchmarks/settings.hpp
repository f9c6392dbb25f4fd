#pragma once

#include <map>
#include <stdexcept>
#include <string>

namespace baseline {

// The NAME=VALUE words of the command line.
struct Settings {
  // The first two words are the program and its workload.
  Settings(int count, char** line) {
    for (int i = 2; i < count; ++i) {
      const std::string word = line[i];
      const auto equals = word.find('=');
      words[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }

  std::map<std::string, std::string> words;

  const std::string& text(const std::string& name) const {
    const auto word = words.find(name);
    if (word == words.end()) throw std::runtime_error("Give " + name + "=VALUE.");
    return word->second;
  }

  std::size_t number(const std::string& name) const { return std::stoull(text(name)); }
};

}  // namespace baseline
