#include "supervisor/job/source/text_file.hpp"

#include "shared/base/error.hpp"
#include "shared/store/input_file.hpp"

namespace stint {

std::string read_text_file(const Path& path, const std::string& named_at, std::uint64_t most_bytes) {
  const auto name = to_text(path);
  std::string text;
  try {
    const InputFile file(path);
    if (file.size() > most_bytes) refuse("{} is larger than the limit of {}.", name, size_text(most_bytes));
    text = file.text_at(0, file.size());
  } catch (const Error& error) {
    refuse("{}{}", named_at, error.what());
  }
  if (text.find('\0') != std::string::npos) {
    refuse("{}{} is not UTF-8 text; it may be UTF-16.\nSave it as UTF-8.", named_at, name);
  }
  return text;
}

}  // namespace stint
