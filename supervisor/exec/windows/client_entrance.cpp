// No variable hides the vendors' drivers from a loader on Windows, so the client is no ICD there. It is the
// OpenCL.dll that a program finds first, and a layer for a program that reaches a real loader all the same.
#include "supervisor/exec/client_entrance.hpp"
#include "shared/base/error.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/windows/library.hpp"

namespace stint {
namespace {

// Given a folder of DLLs, Windows no longer looks for any in the current folder. PATH makes up for that.
std::string programs_search_path() { return environment_variable("PATH") + ';' + to_text(current_folder()); }

}  // namespace

// The library has a folder of its own, because the worker would take one beside it for the real loader.
Path find_client_library() {
  Path library = folder_above(host_program()) / "client" / "OpenCL.dll";
  if (is_file(library)) return library;
  fail(ExitCode::no_device, "Cannot find {}.\nInstall Stint again, with all of its files.", to_text(library));
}

ProgramSetting client_setting(const Path& meeting_folder, const Path& library) {
  return {{{"OPENCL_LAYERS", to_text(plain_spelling(library))},
           {"PATH", programs_search_path()},
           {meeting_place_variable, to_text(meeting_folder)}},
          folder_above(library)};
}

Environment without_client(Environment program, const Environment& user, const Path& /*meeting_folder*/) {
  const auto path = program.find("PATH");
  if (path != program.end() && path->second == programs_search_path())
    restore_variable(program, user, "PATH");
  // Layers that the program has named itself run in the program.
  restore_variable(program, user, "OPENCL_LAYERS");
  restore_variable(program, user, meeting_place_variable);
  return program;
}

std::string advice_without_client(const ProgramProcess& program, const Path& library) {
  if (program.is_known_as_32_bit()) {
    return "It is a 32-bit program, and Stint protects only 64-bit ones. Use a 64-bit build of it. For .NET, "
           "turn off \"Prefer 32-bit\". If it only starts a 64-bit program, give that one to Stint.";
  }
  return fmt::format(
      "If it has used OpenCL, copy {} into the folder of the .exe that does so, and run it again. Rename any "
      "OpenCL.dll that is there first.\n"
      "If it has a loader of its own, as PyOpenCL has, that loader has not taken the layer in OPENCL_LAYERS. "
      "The "
      "loader may know no layers, or the program may replace that variable. Or the program runs as an "
      "administrator, or Stint's path has a semicolon or letters outside the system's code page.\n"
      "Stint cannot protect a 32-bit program, or one that uses another interface such as CUDA.",
      to_text(library));
}

}  // namespace stint
