// As a layer, the client answers every call itself, and never calls the drivers below it.
#include "client/entrances/layer.hpp"

#include <algorithm>
#include <array>
#include <boost/config.hpp>

#include "client/core/platform.hpp"
#include "client/entrances/dispatch.hpp"
#include "shared/base/list_of.hpp"
#include "shared/platform/driver_search.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

std::vector<std::string> names_of_platforms(const cl_icd_dispatch& below) {
  // No loader gives out this function. A copy of Stint's OpenCL.dll does, and it has no drivers.
  if (below.clGetExtensionFunctionAddress == nullptr ||
      below.clGetExtensionFunctionAddress("clGetPlatformInfo") != nullptr)
    return {};
  cl_uint count = 0;
  if (below.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  below.clGetPlatformIDs(count, platforms.data(), nullptr);
  return list_of(platforms, [&](cl_platform_id platform) {
    std::array<char, kib> name{};
    below.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    return std::string(name.data());
  });
}

// A loader goes on without a layer that fails here.
cl_int start_layer(const void* caller, cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                   const cl_icd_dispatch** table_out) {
  return status_of([&] {
    require(below != nullptr && entries_out != nullptr && table_out != nullptr, CL_INVALID_VALUE);
    require(is_under_stint(), CL_INVALID_OPERATION);
    const auto platforms = names_of_platforms(*below);
    if (ProgramLoader& loader = program_loader(); loader.has_client_as_driver) {
      journal::MeetingPlace(meeting_folder()).note_visited();
      // A loader that has no driver but the client has nothing to hide, and keeps its own ways.
      require(platforms.size() != Platform::all().size(), CL_INVALID_OPERATION);
    } else {
      loader.code = caller;
    }
    if (!platforms.empty()) tell_of_hidden_platforms(platforms);
    *entries_out = std::min(entries, WholeTable::entries);
    *table_out = &dispatch_table();
  });
}

}  // namespace

bool is_under_stint() { return !meeting_folder().empty() && host_program().stem() != "stint-worker"; }

}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                                  size_t* param_value_size_ret) {
  return status_of([&] {
    const Info info{param_value_size, param_value, param_value_size_ret};
    if (param_name == CL_LAYER_NAME) return info.text("Stint " STINT_CLIENT_VERSION);
    require(param_name == CL_LAYER_API_VERSION, CL_INVALID_VALUE);
    info.value<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
  });
}

cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                               cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  return start_layer(STINT_CALLER, num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

// From v2026.05.29, the Khronos loader skips a layer without this function. Older headers do not declare it,
// and no property is defined yet.
extern "C" BOOST_SYMBOL_EXPORT cl_int CL_API_CALL
clInitLayerWithProperties(  // NOLINT(readability-identifier-naming)
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret, const cl_properties* /*properties*/) {
  return start_layer(STINT_CALLER, num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
