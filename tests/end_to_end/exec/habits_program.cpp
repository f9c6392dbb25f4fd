// habits HABIT takes a number through ten steps of x = 3x + V, with V from v.h and the start from the file
// "seed". It writes each to chain.txt, and prints the last. After six steps it waits while there is a file
// called "hold".
//   restarts  keeps a restart file, and goes on from it
//   skips     has ten items in place of steps, with a file for each, and skips those that are there
//   polls     enqueues markers, as many as the file "markers" says
//   fails     exits with 3 on its last line, unless there is a file called "cured"
//   dies      is killed there instead
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#endif

static void check(cl_int status) {
  if (status != CL_SUCCESS) exit(9);
}

static bool exists(const char* name) { return access(name, F_OK) == 0; }

static cl_uint number_in(const char* name, cl_uint otherwise) {
  FILE* file = fopen(name, "r");
  if (file == nullptr) return otherwise;
  if (fscanf(file, "%u", &otherwise) != 1) exit(8);
  fclose(file);
  return otherwise;
}

static void save(const char* name, cl_uint number) {
  FILE* file = fopen(name, "w");
  fprintf(file, "%u", number);
  fclose(file);
}

int main(int, char** words) {
  const auto has = [&](const char* habit) { return strcmp(words[1], habit) == 0; };
  const char* source = "#include \"v.h\"\nkernel void next(global uint* x) { *x = 3 * *x + V; }";
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, getenv("BUILD_OPTIONS"), nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "next", nullptr);
  cl_uint x = number_in("restart", number_in("seed", 0));
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, &x, nullptr);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));

  FILE* chain = fopen("chain.txt", "w");
  for (cl_uint step = number_in("done", 0) + 1; step <= 10; ++step) {
    char output[32];
    snprintf(output, sizeof output, "item-%u", step);
    if (exists(output)) continue;
    if (has("skips"))
      check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof step, &step, 0, nullptr, nullptr));
    const size_t one = 1;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
    for (cl_uint left = has("polls") ? number_in("markers", 0) : 0; left > 0; --left) {
      cl_event marker = nullptr;
      check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
      check(clWaitForEvents(1, &marker));
      check(clReleaseEvent(marker));
    }
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, &x, 0, nullptr, nullptr));
    fprintf(chain, "%u\n", x);
    fflush(chain);
    if (has("skips")) save(output, x);
    if (has("restarts")) save("restart", x), save("done", step);
    if (step == 6 && exists("hold")) fclose(fopen("held", "w"));
    while (step == 6 && exists("hold")) usleep(20000);
  }
  if (has("fails") && !exists("cured")) return 3;
#ifdef _WIN32
  if (has("dies") && !exists("cured")) TerminateProcess(GetCurrentProcess(), 1);
#else
  if (has("dies") && !exists("cured")) raise(SIGKILL);
#endif
  printf("%u\n", x);
}
