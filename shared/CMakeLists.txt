stint_add_layers(stint_shared stint_libraries "base platform"
  "slicing format store protocol plan plan/stored journal/bulk journal journal/builds journal/stored")
stint_add_folders(stint_shared_platform platform/machine)

# The files that start processes are a unit of their own, so that Boost.Process and Boost.Asio are not compiled again
# after other edits, and are not linked into the client.
file(GLOB starting platform/child_process.cpp platform/${STINT_SYSTEM}/*_process.cpp
  platform/machine/${STINT_SYSTEM}/tool.cpp)
list(FILTER starting EXCLUDE REGEX "/host_process\\.cpp$")
set_source_files_properties(${starting} PROPERTIES UNITY_GROUP starting_processes)
