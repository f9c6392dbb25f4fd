# The tests that run in one process: those of the engine, and those of a program under it, in ../model. This
# program has the fake GPU in place of the OpenCL loader. It loads the client as a library, because the client
# defines the same functions.
add_executable(stint-engine-tests)
stint_add_folders(stint-engine-tests . ${PROJECT_SOURCE_DIR}/tests/model)
target_link_libraries(stint-engine-tests PRIVATE stint_supervisor_exec stint_worker ${CMAKE_DL_LIBS})
add_dependencies(stint-engine-tests stint-client)
set_target_properties(stint-engine-tests PROPERTIES FAKES_OPENCL ON)
stint_use_googletest(stint-engine-tests)
