#include "client/core/api.hpp"

#include <cstdio>
#include <cstring>
#include <new>
#include <thread>

#include "client/core/platform.hpp"
#include "shared/journal/meeting_place.hpp"

namespace stint::client {
namespace {

void print_cause(const std::string& cause) { std::fprintf(stderr, "stint: %s\n", cause.c_str()); }

void find_and_fail_run(const std::string& cause) {
  try {
    journal::MeetingPlace place(meeting_folder());
    fail_run(place, cause);
  } catch (const std::exception&) {
    print_cause(cause);  // This process has outlived its run.
  }
}

}  // namespace

void fail_run(journal::MeetingPlace& place, const std::string& cause) {
  place.report_failure(cause);
  while (place.supervisor_lives()) std::this_thread::sleep_for(100ms);
  print_cause(cause);
}

CallingThread& calling_thread() {
  thread_local CallingThread thread;
  return thread;
}

cl_int current_error() {
  try {
    throw;
  } catch (const CallError& error) {
    return error.code;
  } catch (const std::bad_alloc&) {
    find_and_fail_run("The program's process has run out of memory.");
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    find_and_fail_run(error.what());
    return CL_OUT_OF_RESOURCES;
  }
}

void Info::bytes(const void* from, std::size_t size) const {
  if (to != nullptr) {
    require(capacity >= size, CL_INVALID_VALUE);
    if (size > 0) std::memcpy(to, from, size);
  }
  if (size_out != nullptr) *size_out = size;
}

}  // namespace stint::client
