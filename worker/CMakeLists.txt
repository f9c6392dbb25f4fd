stint_add_layers(stint_worker stint_shared "opencl kernel queue memory engine" "job exec")
stint_add_folders(${stint_worker_lowest} kernel/syntax kernel/suspend)
stint_add_folders(stint_worker_exec exec/delivery exec/memory)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
stint_embed(${stint_worker_lowest} own_kernels ${PROJECT_SOURCE_DIR}/kernels ${kernels})

# The loader must come after every library that calls it. A program with the property FAKES_OPENCL has its own.
target_link_libraries(${stint_worker_lowest} INTERFACE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:FAKES_OPENCL>>>:$<LINK_ONLY:OpenCL::OpenCL>>)

add_executable(stint-worker main.cpp)
target_link_libraries(stint-worker PRIVATE stint_worker)
stint_reuse_precompiled(stint-worker stint_precompiled)
