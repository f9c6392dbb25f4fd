cmake_minimum_required(VERSION 3.25)
project(stint VERSION 0.2.0 DESCRIPTION "Runs long OpenCL jobs through driver resets" LANGUAGES CXX)

# With these defaults, a build without a preset is what a user wants to install.
option(STINT_TESTS "Build the tests and benchmarks" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit, which is several times as fast" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/precompiled.cmake)
include(cmake/embed.cmake)

add_subdirectory(client)
add_subdirectory(shared)
add_subdirectory(worker)
add_subdirectory(supervisor)
if(WIN32)
  add_subdirectory(check)
endif()

include(cmake/package.cmake)

if(STINT_TESTS AND NOT CMAKE_CROSSCOMPILING)
  enable_testing()
  add_subdirectory(tests)
endif()
