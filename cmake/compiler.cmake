set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")

include_directories(${PROJECT_SOURCE_DIR})

if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj /permissive-)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # Designated initializers leave out the fields that keep their defaults.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>)
  # The programs need no runtime of the compiler's on the user's machine. A sanitizer needs the shared one, in order
  # to intercept its calls.
  if(MINGW)
    add_compile_options(-Wa,-mbig-obj)
    add_link_options(-static)
  elseif(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    add_link_options(-static-libstdc++ -static-libgcc)
  endif()
endif()

if(WIN32)
  set(STINT_SYSTEM windows)
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX)
else()
  set(STINT_SYSTEM posix)
endif()

# Each unit instantiates and optimises the same templates again, so large units are about twice as fast to build
# and to analyse from scratch. They are slower to rebuild after an edit.
option(STINT_LARGE_UNITS "In a unity build, compile several folders as one unit" $ENV{STINT_LARGE_UNITS})

# Adds every .cpp file of some folders to a target, with those of a folder's posix or windows subfolder. In a unity
# build each folder is one translation unit, so its headers are parsed once.
function(stint_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/${STINT_SYSTEM}/*.cpp)
    list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
    target_sources(${target} PRIVATE ${files})
    if(STINT_LARGE_UNITS)
      set(folder ${ARGV1})
    endif()
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" group "${folder}")
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes each folder a library, NAME_FOLDER, that links the one before it. The first links `base`, and
# NAME stands for all of them. Each further argument has the folders of one large unit, with spaces between them.
# With large units, only the last of those folders names a library. NAME_lowest is set to the first library.
function(stint_add_layers name base)
  set(units ${ARGN})
  if(NOT STINT_LARGE_UNITS)
    string(REPLACE " " ";" units "${units}")
  endif()
  set(below ${base})
  foreach(unit IN LISTS units)
    string(REPLACE " " ";" folders "${unit}")
    list(GET folders -1 last)
    string(MAKE_C_IDENTIFIER ${last} last)
    add_library(${name}_${last} STATIC)
    stint_add_folders(${name}_${last} ${folders})
    target_link_libraries(${name}_${last} PUBLIC ${below})
    stint_reuse_precompiled(${name}_${last} stint_precompiled)
    if(below STREQUAL base)
      set(${name}_lowest ${name}_${last} PARENT_SCOPE)
    endif()
    set(below ${name}_${last})
  endforeach()
  add_library(${name} ALIAS ${below})
endfunction()
