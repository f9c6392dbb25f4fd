# The library that a program loads as its OpenCL driver. It compiles its few shared files itself, so that nothing
# else of Stint's, and nothing of Boost's, is loaded into a user's program.
add_library(stint-client SHARED)
stint_add_folders(stint-client core core/resume objects objects/sharing entrances
  ../shared/journal ../shared/journal/builds ../shared/journal/bulk)
set(shared_files
  ../shared/platform/driver_search.cpp ../shared/platform/${STINT_SYSTEM}/driver_search.cpp
  ../shared/base/units.cpp ../shared/base/checksum.cpp ../shared/platform/files.cpp
  ../shared/platform/${STINT_SYSTEM}/files.cpp ../shared/platform/${STINT_SYSTEM}/paths.cpp
  ../shared/platform/${STINT_SYSTEM}/host_process.cpp ../shared/platform/${STINT_SYSTEM}/shared_file.cpp
  ../shared/platform/machine/${STINT_SYSTEM}/disk.cpp ../shared/platform/machine/${STINT_SYSTEM}/shared_region.cpp
  ../shared/platform/machine/${STINT_SYSTEM}/slow_close.cpp)
if(WIN32)
  list(APPEND shared_files
    ../shared/platform/windows_path.cpp ../shared/platform/windows/handle.cpp ../shared/platform/windows/library.cpp
    ../shared/platform/windows/owner_only.cpp)
endif()
target_sources(stint-client PRIVATE ${shared_files})
set_source_files_properties(${shared_files} PROPERTIES UNITY_GROUP shared_files)
target_include_directories(stint-client SYSTEM PRIVATE
  $<TARGET_PROPERTY:stint_libraries,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(stint-client PRIVATE STINT_CLIENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(stint-client PRIVATE stint_fmt Threads::Threads ${CMAKE_DL_LIBS})

if(WIN32)
  target_link_libraries(stint-client PRIVATE advapi32)
  # Beside the worker, the library would be found before the real OpenCL.dll.
  set_target_properties(stint-client PROPERTIES
    PREFIX "" OUTPUT_NAME OpenCL RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/client)

  # entrances/windows/loader.cpp defines exported_NAME for each function in the list.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS entrances/functions.hpp)
  file(READ entrances/functions.hpp listed)
  string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+" functions "${listed}")
  list(TRANSFORM functions REPLACE ".+" "\\0=exported_\\0")
  list(JOIN functions "\n" exports)
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\nclGetLayerInfo\nclInitLayer\n${exports}\n")
  target_sources(stint-client PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
  return()
endif()

set_target_properties(stint-client PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  CXX_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/entrances/exports.map)
# OpenCL's headers put this before each function, so only those are visible.
target_compile_options(stint-client PRIVATE "-DCL_API_ENTRY=__attribute__((visibility(\"default\")))")
# Without -Bsymbolic the dispatch table would point at the loader's functions of the same names. The library stays
# loaded, because its threads and fork handlers may outlive the loader.
target_link_options(stint-client PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entrances/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete)
# A sanitizer's own functions are in the program that loads the library.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(stint-client PRIVATE LINKER:--no-undefined)
endif()
