#include "shared/platform/posix/start_process.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/version.hpp>
#include <cstdlib>
#include <system_error>

#define BOOST_PROCESS_USE_STD_FS
// The library takes vfork for missing where POSIX is of 2008 or later, but Linux has kept it.
#define BOOST_POSIX_HAS_VFORK 1
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

namespace stint {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

int start_process(std::vector<std::string> words, ProgramSearch search, const std::function<bool()>& prepare,
                  std::vector<std::string> variables) {
  // The library's own list of arguments is undefined for an empty word.
  auto arguments = pointers_to(words);
  auto environment = pointers_to(variables);
  const auto in_child = [&](auto& launch) {
    launch.exe = arguments.front();
    launch.cmd_line = arguments.data();
    if (!variables.empty()) launch.env = environment.data();
    if (prepare()) {
      if (search == ProgramSearch::none) return;
      // The library's search prefers the current folder to PATH, and cannot run a script that has no #! line.
      ::execvp(launch.exe, launch.cmd_line);
    }
    launch.set_error(bp::extend::get_last_error(), "");
    ::_exit(EXIT_FAILURE);
  };
  // Without vfork, the library reports errors through a pipe that another thread's child could inherit.
  std::error_code error;
  bp::child child(bp::posix::use_vfork, bp::extend::on_exec_setup(in_child), error);
  child.detach();
  return error ? -error.value() : child.id();
}

}  // namespace stint
