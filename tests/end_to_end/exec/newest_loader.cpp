// A loader that demands of a layer what the Khronos loader v2026.05.29 does. It is put in front of
// windows_program.cpp, which then has it built in. Before each launch it prints the status of OpenCL 3.1's
// new query.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

// The table has the 149 entries of OpenCL 3.0, and then clGetKernelSuggestedLocalWorkSize.
constexpr cl_uint table_entries = 150;
union Table {
  void* entries[table_entries];
  cl_icd_dispatch named;
};

static void reach_the_driver() { exit(5); }

// The loader's only driver can be listed, and not used.
static Table driver_below() {
  Table table{};
  for (void*& entry : table.entries) entry = reinterpret_cast<void*>(reach_the_driver);
  table.named.clGetExtensionFunctionAddress = [](const char*) -> void* { return nullptr; };
  table.named.clGetPlatformIDs = [](cl_uint, cl_platform_id*, cl_uint* count) -> cl_int {
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
  };
  table.named.clGetPlatformInfo = [](cl_platform_id, cl_platform_info, size_t room, void* to,
                                     size_t*) -> cl_int {
    snprintf(static_cast<char*>(to), room, "Bundled");
    return CL_SUCCESS;
  };
  return table;
}

// A layer that falls short is skipped, and an entry that it does not fill leads to the driver.
static Table start_layer() {
  static const Table below = driver_below();
  char path[1024] = "";
  GetEnvironmentVariableA("OPENCL_LAYERS", path, sizeof path);
  HMODULE library = LoadLibraryExA(path, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  using Start = cl_int (*)(cl_uint, const Table*, cl_uint*, const Table**, const cl_ulong*);
  const auto ask = reinterpret_cast<pfn_clGetLayerInfo>(GetProcAddress(library, "clGetLayerInfo"));
  const auto start = reinterpret_cast<Start>(GetProcAddress(library, "clInitLayerWithProperties"));
  cl_layer_api_version version = 0;
  cl_uint filled = 0;
  const Table* given = nullptr;
  if (ask == nullptr || ask(CL_LAYER_API_VERSION, sizeof version, &version, nullptr) != CL_SUCCESS ||
      version != CL_LAYER_API_VERSION_100 || start == nullptr ||
      start(table_entries, &below, &filled, &given, nullptr) != CL_SUCCESS)
    return below;
  Table table = below;
  for (cl_uint i = 0; i < filled && i < table_entries; ++i) {
    if (given->entries[i] != nullptr) table.entries[i] = given->entries[i];
  }
  // Stint's OpenCL.dll stands in for that loader too, so it must export the new function.
  if (GetProcAddress(library, "clGetKernelSuggestedLocalWorkSize") == nullptr) exit(6);
  return table;
}

static const Table& newest_table() {
  static const Table table = start_layer();
  return table;
}

static cl_int suggest_and_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* global, const size_t* local,
                                 cl_uint count, const cl_event* before, cl_event* event) {
  using Suggest = cl_int (*)(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, size_t*);
  const auto suggest = reinterpret_cast<Suggest>(newest_table().entries[table_entries - 1]);
  size_t suggested = 0;
  printf("%d\n", suggest(queue, kernel, dimensions, offset, global, &suggested));
  return newest_table().named.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                                     before, event);
}

static cl_icd_dispatch newest_loader() {
  cl_icd_dispatch functions = newest_table().named;
  functions.clEnqueueNDRangeKernel = suggest_and_launch;
  return functions;
}

#define CL(name) newest_loader().name
