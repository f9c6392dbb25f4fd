// The fake GPU has no extension's functions, and gives every queue the two flags that it advertises.
#include "tests/engine/fake_objects.hpp"

namespace stint::engine_test {

// The parameters have plainer names here than in cl.h.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id, const char*) { return nullptr; }

cl_int clGetCommandQueueInfo(cl_command_queue, cl_command_queue_info query, size_t room, void* to,
                             size_t* size) {
  constexpr cl_bitfield flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  return query == CL_QUEUE_PROPERTIES ? Answer{room, to, size}.value(flags) : CL_INVALID_VALUE;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace stint::engine_test
