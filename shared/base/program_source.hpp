#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stint {

// Holds all that the driver's compiler needs to build the kernels. It refers to no file outside itself.
struct ProgramSource {
  // The driver is given this text, which includes the sources from `files`. If there are no files, all of the
  // OpenCL C is here instead.
  std::string text;
  std::string options;  // These are the user's options, without -I.

  // The worker writes this tree of files into its current folder for each build.
  std::map<std::string, std::string> files;
  std::string include_options;  // These are the -I options for that tree. No path in them has a space.
  std::string job_folder;       // The job file would be in this folder of that tree.

  bool operator==(const ProgramSource&) const = default;
};

// Splits build options at the blanks outside double quotes. The last word may be empty.
inline std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char letter : options) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (static_cast<unsigned char>(letter) > ' ' || is_quoted) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

}  // namespace stint
