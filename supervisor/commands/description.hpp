#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the table of commands says, in a form that knows no parser, and the texts that are made from it.
namespace stint {

struct ArgumentDescription {
  std::string name;   // "--dir", or "JOB" for an argument that goes by its place
  std::string value;  // This is "DIR", and empty for a flag without a value.
  std::string help;
  bool is_required = false;
  bool is_repeated = false;

  [[nodiscard]] bool is_flag() const { return name.starts_with('-'); }
};

struct CommandDescription {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<ArgumentDescription> arguments;
  std::vector<std::string>
      words;  // Its first argument is one of these. Without any, it is a file or a folder.
};

struct Description {
  std::string summary;
  std::vector<CommandDescription> commands;
};

std::vector<std::string> completed_shells();
// An unknown shell is a bad-input error.
std::string completion_script(const Description& stint, const std::string& shell);
// Returns stint(1), in roff.
std::string manual_page(const Description& stint);

}  // namespace stint
