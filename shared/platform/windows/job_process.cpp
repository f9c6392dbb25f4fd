#include "shared/platform/windows/job_process.hpp"

#include <array>
#include <boost/version.hpp>
#include <boost/winapi/handle_info.hpp>  // Boost.Process 1.81 uses this without including it.
#include <system_error>
#include <vector>

#include "shared/base/mutex.hpp"
#include "shared/platform/files.hpp"

#define BOOST_PROCESS_USE_STD_FS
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

// PROC_THREAD_ATTRIBUTE_JOB_LIST, which MinGW's headers lack.
constexpr DWORD_PTR job_list_attribute = 0x2'000D;

// The copy is empty for a standard handle that this process does not have.
OwnedHandle inheritable_copy(HANDLE own) {
  HANDLE copy = nullptr;
  if (own != INVALID_HANDLE_VALUE)
    DuplicateHandle(GetCurrentProcess(), own, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return OwnedHandle(copy);
}

}  // namespace

OwnedHandle make_job(DWORD further_limits) {
  OwnedHandle job(CreateJobObjectW(nullptr, nullptr));
  set_job_limits(job.get(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | further_limits);
  return job;
}

void set_job_limits(HANDLE job, DWORD limits) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION information{};
  information.BasicLimitInformation.LimitFlags = limits;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &information, sizeof information);
}

StartedChild start_in_job(HANDLE job, ChildOrder order) {
  // A child inherits this process's inheritable handles and its DLL folder, so only one starts at a time.
  static Mutex mutex;
  const Lock lock(mutex);
  const std::array standard{inheritable_copy(order.input), inheritable_copy(order.output),
                            inheritable_copy(order.errors)};
  std::vector inherited{standard[0].get(), standard[1].get(), standard[2].get()};
  std::erase(inherited, nullptr);
  std::vector jobs{job, order.inner_job};
  std::erase(jobs, nullptr);
  const Path program = long_path(order.program);
  const Path folder = order.folder.empty() ? Path() : absolute_path(order.folder);

  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
  std::vector<std::byte> room(bytes);
  auto* attributes = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  if (!InitializeProcThreadAttributeList(attributes, 2, 0, &bytes)) return {GetLastError()};
  const auto set = [&](DWORD_PTR attribute, HANDLE* handles, std::size_t count) {
    return UpdateProcThreadAttribute(attributes, 0, attribute, handles, count * sizeof(HANDLE), nullptr,
                                     nullptr) != 0;
  };
  const auto set_up = [&](auto& launch) {
    // The library's quoting loses empty words, and its environment takes PATH and Path for two variables.
    launch.exe = program.c_str();
    launch.cmd_line = order.command.data();
    if (!order.environment.empty()) launch.env = order.environment.c_str();
    if (!folder.empty()) launch.work_dir = folder.c_str();
    launch.creation_flags |= CREATE_UNICODE_ENVIRONMENT;
    launch.inherit_handles = TRUE;
    launch.startup_info.dwFlags |= STARTF_USESTDHANDLES;
    launch.startup_info.hStdInput = standard[0].get();
    launch.startup_info.hStdOutput = standard[1].get();
    launch.startup_info.hStdError = standard[2].get();
    launch.set_startup_info_ex();
    launch.startup_info_ex.lpAttributeList = attributes;
    if (!set(job_list_attribute, jobs.data(), jobs.size()) ||
        !(order.inherits_other_handles ||
          set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(), inherited.size())))
      launch.set_error(bp::extend::get_last_error(), "");
  };

  SetDllDirectoryW(order.libraries.empty() ? nullptr : order.libraries.c_str());
  // The child inherits this. It cannot set it in time by itself, since its DLLs load before its code runs.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  std::error_code error;
  const auto child = std::make_shared<bp::child>(program.native(), bp::extend::on_setup(set_up), error);
  child->detach();
  SetDllDirectoryW(nullptr);
  DeleteProcThreadAttributeList(attributes);
  if (error) return {static_cast<DWORD>(error.value())};
  return {ERROR_SUCCESS, {child, child->native_handle()}, static_cast<int>(child->id())};
}

std::optional<DWORD> exit_status_within(HANDLE process, Seconds timeout) {
  if (WaitForSingleObject(process, milliseconds_for(timeout)) == WAIT_TIMEOUT) return std::nullopt;
  DWORD status = killed_status;
  GetExitCodeProcess(process, &status);
  return status;
}

}  // namespace stint
