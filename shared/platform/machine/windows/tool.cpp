#include "shared/platform/machine/tool.hpp"

#include <stdexcept>

#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/windows/command_line.hpp"
#include "shared/platform/windows/job_process.hpp"

namespace stint {

bool run_tool(const Path& program, const std::vector<std::string>& arguments, const Path& errors,
              const std::function<void(const ReadOutput&)>& take) {
  std::vector words{to_text(program)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto job = make_job(JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION);
  const auto log = open_handle(errors, GENERIC_WRITE, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL);
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (!CreatePipe(&reading, &writing, nullptr, mib))
    throw std::runtime_error(windows_error_text(GetLastError()));
  OwnedHandle output(reading);
  const auto child = start_in_job(
      job.get(),
      {.program = program, .command = command_line(words), .output = writing, .errors = log.get()});
  CloseHandle(writing);
  if (!child.process) throw std::runtime_error(windows_error_text(child.error));
  take([&](std::span<char> to) {
    DWORD bytes = 0;
    ReadFile(reading, to.data(), static_cast<DWORD>(to.size()), &bytes, nullptr);
    return std::size_t{bytes};
  });
  output.reset();
  return exit_status_within(child.process.get(), 1h) == DWORD{0};
}

std::vector<Path> usual_clang_folders() {
  std::vector<Path> folders;
  for (const char* variable : {"ProgramFiles", "ProgramFiles(x86)"}) {
    if (!has_environment_variable(variable)) continue;
    const Path programs = to_path(environment_variable(variable));
    folders.push_back(programs / "LLVM" / "bin");
    const Path studio = programs / "Microsoft Visual Studio";
    for (const auto& year : list_folder(studio)) {
      if (!is_folder(studio / year)) continue;
      for (const auto& edition : list_folder(studio / year))
        folders.push_back(studio / year / edition / "VC" / "Tools" / "Llvm" / "x64" / "bin");
    }
  }
  return folders;
}

}  // namespace stint
