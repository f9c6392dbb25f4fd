# Every library but the OpenCL loader is compiled from its headers, so the programs need none of them at run time
# and a cross build can use the host's packages. The least versions are Debian 12's.
if(MINGW AND CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/mingw_libraries.cmake)
endif()

find_package(Boost 1.81 REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(OpenCL 1.2 REQUIRED)
find_package(OpenCLHeaders CONFIG REQUIRED)
find_package(OpenCLHeadersCpp 3.0 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3.3 CONFIG REQUIRED)

add_library(stint_libraries INTERFACE)
target_link_libraries(stint_libraries INTERFACE
  Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json OpenCL::HeadersCpp Threads::Threads ${CMAKE_DL_LIBS})
# The target of toml++ is a shared library, so only its headers are taken.
target_include_directories(stint_libraries SYSTEM INTERFACE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

# Debian has no CMake package for these.
add_library(stint_unpackaged INTERFACE)
target_link_libraries(stint_libraries INTERFACE stint_unpackaged)
foreach(header fp16.h stb_image_write.h xxhash.h)
  string(MAKE_C_IDENTIFIER "STINT_INCLUDE_${header}" folder)
  find_path(${folder} ${header} PATH_SUFFIXES stb REQUIRED)
  target_include_directories(stint_unpackaged SYSTEM INTERFACE ${${folder}})
endforeach()

# Header-only fmt is compiled again in every unit, which takes a third of the time, and Debian has no static fmt.
# The templates that a compiled fmt must provide differ between its major versions.
if(fmt_VERSION VERSION_LESS 10)
  add_library(stint_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_9.cpp)
  target_include_directories(stint_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(stint_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
else()
  add_library(stint_fmt INTERFACE)
  target_link_libraries(stint_fmt INTERFACE fmt::fmt-header-only)
endif()
target_link_libraries(stint_libraries INTERFACE stint_fmt)

target_compile_definitions(stint_libraries INTERFACE
  BOOST_ALL_NO_LIB
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120
  CL_HPP_ENABLE_EXCEPTIONS)
if(WIN32)
  # For the registry, Boost.Nowide's arguments, the window that hears of a shutdown, and Boost.Asio.
  target_link_libraries(stint_libraries INTERFACE advapi32 shell32 user32 ws2_32)
endif()
