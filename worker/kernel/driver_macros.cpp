#include "worker/kernel/driver_macros.hpp"

#include <fmt/format.h>

#include <sstream>

#include "worker/kernel/syntax/syntax_tree.hpp"

namespace stint {

bool is_plain_name(std::string_view word) {
  const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 128; };
  return !word.empty() && (word[0] < '0' || word[0] > '9') && std::ranges::all_of(word, is_ascii) &&
         !word.starts_with("__has_") && !word.starts_with("__is_") &&
         !suspend::is_among(
             word, {"defined", "_Pragma", "__pragma", "__VA_ARGS__", "__VA_OPT__", "__FILE__", "__LINE__",
                    "__COUNTER__", "__DATE__", "__TIME__", "__TIMESTAMP__", "__INCLUDE_LEVEL__",
                    "__BASE_FILE__", "__FILE_NAME__", "__MODULE__", "__building_module"});
}

std::map<std::string, std::string> ask_for_macros(const Compiler& unit, const std::string& options,
                                                  const Vocabulary& words) {
  Vocabulary asked = words;
  asked.add(unit.device.getInfo<CL_DEVICE_EXTENSIONS>());
  asked.add("__OPENCL_C_VERSION__ __OPENCL_VERSION__ __opencl_c_generic_address_space cl_khr_fp64");
  std::string list;
  for (const auto& word : asked.words_starting("")) {
    if (is_plain_name(word))
      list += fmt::format("#ifdef {0}\n\"{0} \" STINT_VALUE({0}) \"\\n\"\n#endif\n", word);
  }
  auto text = own_source("macros.cl");
  text.insert(text.find("  \".\";"), list);
  const Build build = Compiler{unit.context, unit.device, {text, options + " -w"}}.build();
  if (!build.succeeded()) throw suspend::Refusal("the driver's compiler does not tell its macros");

  std::string answer(64 * kib, '\0');
  const cl::Buffer buffer(unit.context, CL_MEM_COPY_HOST_PTR, answer.size(), answer.data());
  cl::Kernel kernel(build.handle, "stint_macros");
  set_all_arguments(kernel, buffer, static_cast<cl_uint>(answer.size() - 1));
  const cl::CommandQueue queue(unit.context, unit.device);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1});
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, answer.size(), answer.data());
  answer.erase(answer.find('\0'));
  if (!answer.ends_with("\n."))
    throw DeviceFailure("the driver reported success for work that the device did not do");

  std::map<std::string, std::string> macros;
  std::istringstream lines(answer);
  for (std::string name, value; lines >> name && lines.ignore() && std::getline(lines, value);)
    macros[name] = value;
  return macros;
}

}  // namespace stint
