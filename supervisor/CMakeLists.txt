stint_add_layers(stint_supervisor stint_shared
  "folder arrays report registry device/workers device session"
  "exec/folder exec/diagnosis exec/watch exec"
  "job/table job/input job/source job/job_file job/binding job/folder job/steering job/results job/run commands")
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/examples/*/*)
list(FILTER examples INCLUDE REGEX "\\.(toml|cl|h|csv|sbatch|cpp|cs|py)$")
stint_embed(stint_supervisor_commands example_files ${PROJECT_SOURCE_DIR}/kernels/examples ${examples})
file(CONFIGURE OUTPUT version.cpp @ONLY CONTENT [[
#include "supervisor/report/version.hpp"
std::string_view stint::stint_version() { return "@PROJECT_VERSION@"; }
]])
target_sources(${stint_supervisor_lowest} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)

add_executable(stint main.cpp)
target_link_libraries(stint PRIVATE stint_supervisor)
stint_reuse_precompiled(stint stint_precompiled)
