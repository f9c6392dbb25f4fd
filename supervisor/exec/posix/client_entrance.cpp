// On Linux the client is an ICD, and the loader is told of no other. It is also a layer, for a program that
// finds real drivers all the same.
#include "supervisor/exec/client_entrance.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"

namespace stint {

Path find_client_library() {
  Path built = folder_above(host_program()) / "libstint-client.so";
  Path installed = normal_path(folder_above(host_program()) / "../lib/stint/libstint-client.so");
  if (is_file(built)) return built;
  if (is_file(installed)) return installed;
  fail(ExitCode::no_device, "Cannot find {} or {}.\nInstall Stint again, with all of its files.",
       to_text(built), to_text(installed));
}

ProgramSetting client_setting(const Path& meeting_folder, const Path& library) {
  const auto folder = to_text(meeting_folder);
  // CUDA's loader finds no platform without the last slash. The worker has the user's layers, so the program
  // must not have them too.
  return {{{"OCL_ICD_VENDORS", folder + '/'},
           {"OCL_ICD_FILENAMES", std::nullopt},
           {"OPENCL_LAYERS", to_text(library)},
           {meeting_place_variable, folder}}};
}

Environment without_client(Environment program, const Environment& user, const Path& meeting_folder) {
  const auto vendors = program.find("OCL_ICD_VENDORS");
  if (vendors != program.end() && is_same_file(to_path(vendors->second), meeting_folder))
    restore_variable(program, user, "OCL_ICD_VENDORS");
  if (!program.contains("OCL_ICD_FILENAMES")) restore_variable(program, user, "OCL_ICD_FILENAMES");
  // Layers that the program has named itself run in the program.
  restore_variable(program, user, "OPENCL_LAYERS");
  restore_variable(program, user, meeting_place_variable);
  return program;
}

std::string advice_without_client(const ProgramProcess& /*program*/, const Path& /*library*/) {
  return "If it has used a device, then it does one of these:\n"
         "- It sets OCL_ICD_VENDORS or OCL_ICD_FILENAMES, and either replaces OPENCL_LAYERS or has a loader "
         "that knows no layers, such as CUDA's. Set those variables before you start Stint instead.\n"
         "- It clears its environment, bypasses the OpenCL loader, is a 32-bit program, or uses another "
         "interface such as CUDA.";
}

}  // namespace stint
