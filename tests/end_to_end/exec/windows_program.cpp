// A plain Windows host program: PROGRAM LAUNCHES ROUNDS. Each launch adds `rounds` of a generator to every
// item, and the next launch's increment is read from the last one's result. It prints its launches and the
// sum of its items. With LAUNCHES of 0 it goes on until there is a file called "enough". It reaches OpenCL as
// the build says:
//   IMPORTS      through its import table
//   LOADS        with LoadLibrary, as .NET and Python do
//   OWN_LOADER   through a loader of its own, which has no drivers and takes a layer as Khronos's does
// The variable AT_CTRL_C may be "save", to have it end its loop and slowly write state.bin, or "go on".
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#if defined(IMPORTS)
#define CL(name) name
#elif defined(LOADS)
#define CL(name) reinterpret_cast<decltype(&name)>(GetProcAddress(LoadLibraryA("OpenCL.dll"), #name))
#else
#include <CL/cl_layer.h>
#define CL(name) layer()->name
static const cl_icd_dispatch* layer() {
  static const cl_icd_dispatch no_drivers{};
  static const cl_icd_dispatch* table = nullptr;
  if (table != nullptr) return table;
  char path[1024] = "";
  GetEnvironmentVariableA("OPENCL_LAYERS", path, sizeof path);
  HMODULE library = LoadLibraryExA(path, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  const auto ask = reinterpret_cast<pfn_clGetLayerInfo>(GetProcAddress(library, "clGetLayerInfo"));
  const auto start = reinterpret_cast<pfn_clInitLayer>(GetProcAddress(library, "clInitLayer"));
  cl_layer_api_version version = 0;
  cl_uint entries = sizeof no_drivers / sizeof(void*);
  if (ask == nullptr || ask(CL_LAYER_API_VERSION, sizeof version, &version, nullptr) != CL_SUCCESS ||
      version != CL_LAYER_API_VERSION_100 || start(entries, &no_drivers, &entries, &table) != CL_SUCCESS)
    exit(4);
  FreeLibrary(library);  // The layer must outlast this, since its threads may still run.
  return table;
}
#endif

static void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  printf("error %d\n", status);
  exit(3);
}

static volatile LONG signals = 0;
static BOOL WINAPI count_signal(DWORD) { return InterlockedIncrement(&signals) > 0; }

int main(int, char** words) {
  const char* at_ctrl_c = getenv("AT_CTRL_C");
  const bool saves = at_ctrl_c != nullptr && at_ctrl_c[0] == 's';
  if (at_ctrl_c != nullptr) SetConsoleCtrlHandler(count_signal, TRUE);
  const char* source =
      "kernel void stir(global uint* values, uint rounds, uint increment) {"
      "  uint x = values[get_global_id(0)];"
      "  for (uint i = 0; i < rounds; ++i) x = 1664525u * x + increment;"
      "  values[get_global_id(0)] = x;"
      "}";
  const long wanted = strtol(words[1], nullptr, 10);
  const cl_uint rounds = strtoul(words[2], nullptr, 10);
  constexpr size_t items = 4096;
  static cl_uint values[items];
  for (cl_uint i = 0; i < items; ++i) values[i] = i;

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(CL(clGetPlatformIDs)(1, &platform, nullptr));
  check(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, nullptr);
  cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  check(CL(clBuildProgram)(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = CL(clCreateKernel)(program, "stir", nullptr);
  cl_mem buffer = CL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, nullptr);
  check(CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer));
  check(CL(clSetKernelArg)(kernel, 1, sizeof rounds, &rounds));

  long launches = 0;
  for (; wanted > 0 ? launches < wanted : GetFileAttributesA("enough") == INVALID_FILE_ATTRIBUTES;
       ++launches) {
    if (saves && signals > 0) {
      FILE* file = fopen("state.bin", "wb");
      Sleep(1500);
      check(CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr));
      fwrite(values, sizeof values, 1, file);
      fclose(file);
      break;
    }
    check(CL(clSetKernelArg)(kernel, 2, sizeof(cl_uint), &values[items - 1]));
    check(CL(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    check(CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr));
  }
  unsigned long long sum = 0;
  for (const cl_uint value : values) sum += value;
  printf("%ld %llu\n", launches, sum);
  if (at_ctrl_c != nullptr) fprintf(stderr, "%ld signal\n", signals);

  check(CL(clReleaseMemObject)(buffer));
  check(CL(clReleaseKernel)(kernel));
  check(CL(clReleaseProgram)(program));
  check(CL(clReleaseCommandQueue)(queue));
  check(CL(clReleaseContext)(context));
}
