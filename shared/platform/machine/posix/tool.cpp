#include "shared/platform/machine/tool.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/posix/start_process.hpp"

namespace stint {

bool run_tool(const Path& program, const std::vector<std::string>& arguments, const Path& errors,
              const std::function<void(const ReadOutput&)>& take) {
  std::vector words{to_text(program)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const File log = open_file(errors, O_WRONLY | O_CREAT | O_TRUNC);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  int id = 0;
  {
    const File output(program, ends[0]);
    id = start_process(std::move(words), ProgramSearch::none, [&] {
      return ::dup2(ends[1], STDOUT_FILENO) != -1 && ::dup2(descriptor_of(log), STDERR_FILENO) != -1;
    });
    ::close(ends[1]);
    if (id < 0) throw std::system_error(-id, std::generic_category());
    take([&](std::span<char> to) {
      return static_cast<std::size_t>(std::max<ssize_t>(0, read_some(ends[0], std::as_writable_bytes(to))));
    });
  }
  int status = 0;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

std::vector<Path> usual_clang_folders() {
  auto names = list_folder("/usr/lib");
  std::erase_if(names, [](const Path& name) { return !to_text(name).starts_with("llvm"); });
  std::ranges::sort(names, std::greater());
  for (auto& name : names) name = "/usr/lib" / name / "bin";
  return names;
}

}  // namespace stint
