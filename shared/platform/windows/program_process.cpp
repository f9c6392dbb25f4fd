// The program and all that it starts are in one job object, which the system empties when this process ends.
#include "shared/platform/program_process.hpp"

#include <algorithm>
#include <cstddef>
#include <cwchar>

#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "shared/platform/windows/command_line.hpp"
#include "shared/platform/windows/job_process.hpp"
// This needs windows.h before it.
#include <tlhelp32.h>

namespace stint {
namespace {

constexpr DWORD ended_by_console = 0xC000'013A;   // STATUS_CONTROL_C_EXIT
constexpr DWORD ended_by_shutdown = 0x4001'0004;  // DBG_TERMINATE_PROCESS
constexpr DWORD first_error_status = 0xC000'0000;
// From here on, a status is a small negative number that the program has returned.
constexpr DWORD first_negative_status = 0xFFFF'0000;

struct NameOrder {
  bool operator()(const std::wstring& a, const std::wstring& b) const {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

// Windows wants the names in order, and ignores their case.
std::wstring changed_environment(const EnvironmentChanges& changes) {
  std::map<std::wstring, std::wstring, NameOrder> variables;
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* next = own; *next != L'\0'; next += std::wcslen(next) + 1) {
    const std::wstring entry = next;
    // The entries for each drive's current folder have names that begin with an equals sign.
    variables[entry.substr(0, entry.find(L'=', 1))] = entry;
  }
  FreeEnvironmentStringsW(own);
  for (const auto& [name, value] : changes) {
    if (value) {
      variables[to_path(name).native()] = to_path(name + '=' + *value).native();
    } else {
      variables.erase(to_path(name).native());
    }
  }
  std::wstring block;
  for (const auto& variable : variables) block.append(variable.second).push_back(L'\0');
  return block;
}

std::vector<DWORD> processes_in(HANDLE job) {
  struct {
    DWORD assigned;
    DWORD listed;
    ULONG_PTR ids[4096];
  } list{};
  QueryInformationJobObject(job, JobObjectBasicProcessIdList, &list, sizeof list, nullptr);
  std::vector<DWORD> ids(list.listed);
  std::transform(list.ids, list.ids + list.listed, ids.begin(),
                 [](auto id) { return static_cast<DWORD>(id); });
  return ids;
}

bool has_opencl_module(DWORD process) {
  const auto modules = own_if_valid(CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, process));
  MODULEENTRY32W module{sizeof module};
  for (BOOL found = Module32FirstW(modules.get(), &module); found;
       found = Module32NextW(modules.get(), &module)) {
    if (std::wcsstr(CharLowerW(module.szModule), L"opencl") != nullptr) return true;
  }
  return false;
}

// GenerateConsoleCtrlEvent cannot aim Ctrl-C at some processes, and would also interrupt the script that has
// started Stint. So this does for one process what the console does for all: it starts a thread there at
// CtrlRoutine, which calls the process's handlers. Every 64-bit process has that function at one address.
void send_ctrl_c(DWORD id) {
  const OwnedHandle process(OpenProcess(PROCESS_CREATE_THREAD | PROCESS_QUERY_INFORMATION |
                                            PROCESS_VM_OPERATION | PROCESS_VM_READ | PROCESS_VM_WRITE,
                                        FALSE, id));
  const auto routine =
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CtrlRoutine"));
  BOOL is_32_bit = FALSE;
  if (routine == nullptr || !IsWow64Process(process.get(), &is_32_bit) || is_32_bit) return;
  static_assert(CTRL_C_EVENT == 0, "It is the thread's argument.");
  const OwnedHandle thread(CreateRemoteThread(
      process.get(), nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(routine), nullptr, 0, nullptr));
}

std::string why_not_started(DWORD error) {
  constexpr DWORD elevation_required = 740;  // MinGW's headers lack this.
  if (error == elevation_required)
    return "it needs an administrator.\nRun Stint from an administrator's console";
  // Windows' own words for these have a gap for the file's name.
  if (error == ERROR_BAD_EXE_FORMAT || error == ERROR_EXE_MACHINE_TYPE_MISMATCH)
    return "it is not a program for this Windows.\nPut a script's interpreter first, as in: python fit.py";
  return windows_error_text(error);
}

}  // namespace

ProgramEnding ending_of(int status) {
  const auto bits = static_cast<DWORD>(status);
  ProgramEnding ending{status};
  ending.was_killed = bits == ended_by_console || bits == ended_by_shutdown;
  if (ending.was_killed || (bits >= first_error_status && bits < first_negative_status))
    ending.signal = status;
  return ending;
}

std::string ending_text(const ProgramEnding& ending) {
  if (!ending.signal) return fmt::format("exited with status {}", ending.exit_code);
  const auto status = static_cast<DWORD>(ending.exit_code);
  return ending.was_killed ? fmt::format("was ended by Windows with status {:#x}", status)
                           : crash_text(status);
}

struct ProgramProcess::State {
  std::vector<std::string> command;
  std::wstring environment;
  Path libraries;
  // Nothing can leave the first job. The second lies within it, and may be left: a program that asks to start
  // a process outside its job would otherwise fail to start it. With the second alone, the children of a
  // virtual environment's Python would leave, as its launcher has them leave every job that allows it.
  OwnedHandle job = make_job(0);
  OwnedHandle inner_job = make_job(JOB_OBJECT_LIMIT_BREAKAWAY_OK);
  StartedChild child;
  std::optional<ProgramEnding> ending;
};

ProgramProcess::ProgramProcess(const std::vector<std::string>& command, const ProgramSetting& setting)
    : state_(new State{command, changed_environment(setting.environment), setting.libraries}) {}

ProgramProcess::~ProgramProcess() { kill_all(); }

std::optional<StartFailure> ProgramProcess::start() {
  const auto program = find_program(to_path(state_->command.front()));
  if (!program) return StartFailure{true, "there is no such program in this folder or on the PATH"};
  ChildOrder order{.program = *program,
                   .command = command_line(state_->command),
                   .environment = state_->environment,
                   .libraries = state_->libraries,
                   .inherits_other_handles = true,
                   .inner_job = state_->inner_job.get()};
  if (is_batch_file(*program)) {
    const auto line = batch_command_line(*program, state_->command);
    if (!line) {
      return StartFailure{false,
                          "a batch file cannot be given a quotation mark, a % or a line break as it is.\n"
                          "Put that text in a variable or a file"};
    }
    order.program = command_interpreter();
    order.command = *line;
  }

  // The program shares the console, and must find the code page that its user has.
  restore_console();
  state_->child = start_in_job(state_->job.get(), std::move(order));
  if (!state_->child.process) return StartFailure{false, why_not_started(state_->child.error)};
  return std::nullopt;
}

int ProgramProcess::id() const { return state_->child.id; }

bool ProgramProcess::is_known_as_32_bit() const {
  BOOL is_32_bit = FALSE;
  return IsWow64Process(state_->child.process.get(), &is_32_bit) != 0 && is_32_bit != 0;
}

std::optional<ProgramEnding> ProgramProcess::ending(Seconds timeout) {
  if (state_->ending) return state_->ending;
  const auto status = exit_status_within(state_->child.process.get(), timeout);
  if (!status) return std::nullopt;
  state_->ending = ending_of(static_cast<int>(*status));
  // A console tells its processes of an event one by one, so this process may be about to hear of it too.
  if (state_->ending->was_killed)
    WaitForSingleObject(OwnedHandle(open_stop_event(GetCurrentProcessId())).get(), 200);
  return state_->ending;
}

bool ProgramProcess::have_all_ended(Seconds timeout) {
  if (!ending(timeout)) return false;
  for (const auto began = Clock::now(); !processes_in(state_->job.get()).empty(); nap(1ms)) {
    if (since(began) >= timeout) return false;
  }
  return true;
}

bool ProgramProcess::has_opencl_loaded() const {
  return std::ranges::any_of(processes_in(state_->job.get()), has_opencl_module);
}

std::uint64_t ProgramProcess::ignored_signals() const { return 0; }
std::uint64_t ProgramProcess::signals_ignored_around_opencl() const { return 0; }

// A console gives Ctrl-C to all of its processes.
bool ProgramProcess::was_signalled_too(const StopSignal& /*signal*/) { return true; }
void ProgramProcess::pass_on(const StopSignal& /*signal*/, bool /*was_signalled_too*/) {}
void ProgramProcess::stop_passing_on() {}

void ProgramProcess::ask_to_end() { std::ranges::for_each(processes_in(state_->job.get()), send_ctrl_c); }

void ProgramProcess::kill_all() {
  if (!state_->job) return;
  TerminateJobObject(state_->job.get(), killed_status);
  const auto began = Clock::now();
  while (!processes_in(state_->job.get()).empty() && since(began) < 2s) nap(1ms);
}

void ProgramProcess::release() {
  for (OwnedHandle* job : {&state_->inner_job, &state_->job}) {
    set_job_limits(job->get(), JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    job->reset();
  }
}

}  // namespace stint
