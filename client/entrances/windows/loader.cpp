// As OpenCL.dll, the client takes the place of the loader. Each function that it exports passes its call on:
// to the client under Stint, and otherwise to the system's loader, so that a copy beside a program is
// harmless.
#include <boost/config.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <tuple>

#include "client/core/platform.hpp"
#include "client/entrances/dispatch.hpp"
#include "client/entrances/functions.hpp"
#include "client/entrances/layer.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/platform/windows/library.hpp"

namespace stint::client {
namespace {

// The client's threads and handles may outlive whoever loaded it.
[[maybe_unused]] const bool stays_loaded = (keep_own_library_loaded(), true);

// This may be a copy from an older Stint, so it uses the library that the supervisor names. A process then
// also has only one client, however many entrances it takes.
WholeTable functions_of_supervisors_client() {
  WholeTable table = whole_table();
  status_of([&] {
    const auto line = journal::read_private_file(journal::client_registration(meeting_folder()));
    pfn_clInitLayer start = nullptr;
    const cl_icd_dispatch* given = nullptr;
    cl_uint entries = 0;
    if (line && Library(to_path(line->substr(0, line->find('\n')))).find("clInitLayer", start) &&
        start(WholeTable::entries, &dispatch_table(), &entries, &given) == CL_SUCCESS)
      table.take(given, entries);
  });
  return table;
}

// The client's own functions fill the gaps. They find no platform, and refuse every handle.
WholeTable functions_of_system_loader() {
  WholeTable table = whole_table();
  const auto loader = Library::of_system("OpenCL.dll");
  // No loader is a layer, so that would be a copy of this library.
  if (pfn_clInitLayer start = nullptr; loader.find("clInitLayer", start)) return table;
#define STINT_FIND(name, count) loader.find(#name, table.declared().name);
  STINT_CORE_FUNCTIONS(STINT_FIND)
  STINT_GENERIC_FUNCTIONS(STINT_FIND)
#undef STINT_FIND
  if (auto last = table.last(); loader.find("clGetKernelSuggestedLocalWorkSize", last)) table.set_last(last);
  return table;
}

const WholeTable& target() {
  static const WholeTable table =
      is_under_stint() ? functions_of_supervisors_client() : functions_of_system_loader();
  return table;
}

template <typename Function>
struct Signature;
template <typename Returned, typename... Taken>
struct Signature<Returned(CL_API_CALL*)(Taken...)> {
  using Result = Returned;
  template <std::size_t index>
  using Parameter = std::tuple_element_t<index, std::tuple<Taken...>>;
};

}  // namespace

// The build's list of exports gives each of these the name without the prefix.
#define STINT_SIGNATURE(name) Signature<decltype(cl_icd_dispatch::name)>
#define STINT_PARAMETER(unused, index, name) STINT_SIGNATURE(name)::Parameter<index> argument##index
#define STINT_EXPORT(name, count)                                           \
  extern "C" STINT_SIGNATURE(name)::Result CL_API_CALL exported_##name(     \
      BOOST_PP_ENUM(count, STINT_PARAMETER, name)) {                        \
    return target().declared().name(BOOST_PP_ENUM_PARAMS(count, argument)); \
  }
STINT_CORE_FUNCTIONS(STINT_EXPORT)
STINT_GENERIC_FUNCTIONS(STINT_EXPORT)

// The client has no function of this name, so it needs no prefix.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" BOOST_SYMBOL_EXPORT cl_int CL_API_CALL
clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                  const size_t* offset, const size_t* global, size_t* local) {
  return target().last()(queue, kernel, dimensions, offset, global, local);
}

}  // namespace stint::client
