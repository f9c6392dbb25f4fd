# What `cmake --install` and CPack put where. Kernels and examples are inside the programs, and stint finds
# stint-worker and the client from its own place, so the tree can be moved.
if(WIN32)
  set(programs .)
  set(manual .)
else()
  include(GNUInstallDirs)
  set(programs ${CMAKE_INSTALL_BINDIR})
  set(manual ${CMAKE_INSTALL_DOCDIR})
endif()

install(TARGETS stint stint-worker RUNTIME DESTINATION ${programs})
if(WIN32)
  install(TARGETS five-minute-check RUNTIME DESTINATION ${programs})
  install(TARGETS stint-client RUNTIME DESTINATION client)
else()
  cmake_path(SET libraries NORMALIZE ${programs}/../lib/stint)
  install(TARGETS stint-client LIBRARY DESTINATION ${libraries})
endif()
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${manual})
if(NOT WIN32)
  # Debian's tools look for the licence under this name.
  install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
endif()
install(DIRECTORY docs DESTINATION ${manual})

# The program writes its own manual page and completions. A build for Windows may be unable to run it, so that package
# has a script which asks for them.
if(WIN32)
  install(FILES cmake/stint-completion.ps1 DESTINATION ${programs})
elseif(NOT CMAKE_CROSSCOMPILING)
  function(stint_install_output destination name)
    set(file ${PROJECT_BINARY_DIR}/generated/${name})
    list(JOIN ARGN " " arguments)
    install(CODE "
      file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/generated\")
      string(RANDOM draft) # Two installs may run at once.
      execute_process(COMMAND \"$<TARGET_FILE:stint>\" ${arguments} OUTPUT_FILE \"${file}.\${draft}\"
                      COMMAND_ERROR_IS_FATAL ANY)
      file(RENAME \"${file}.\${draft}\" \"${file}\")")
    install(FILES ${file} DESTINATION ${destination})
  endfunction()
  stint_install_output(${CMAKE_INSTALL_MANDIR}/man1 stint.1 help --man)
  stint_install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions stint completion bash)
  # Debian's zsh looks in this folder.
  stint_install_output(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _stint completion zsh)
endif()

# The libraries that are compiled in ask for their notices to go along. Each is vcpkg's port, then Debian's package.
foreach(library cli11:libcli11-dev fmt:libfmt-dev fp16:libfp16-dev nlohmann-json:nlohmann-json3-dev
                opencl:opencl-clhpp-headers stb:libstb-dev tomlplusplus:libtomlplusplus-dev xxhash:libxxhash-dev
                mingw-w64:mingw-w64-common)
  string(REPLACE ":" ";" names ${library})
  list(GET names 0 port)
  list(GET names 1 package)
  if(VCPKG_TARGET_TRIPLET)
    set(notice ${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/${port}/copyright)
  else()
    set(notice /usr/share/doc/${package}/copyright)
  endif()
  if(MINGW OR NOT port STREQUAL "mingw-w64")
    install(FILES ${notice} DESTINATION ${manual}/notices RENAME ${port}.txt OPTIONAL)
  endif()
endforeach()

string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
set(CPACK_PACKAGE_VENDOR "The Stint authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR TGZ)
  find_program(STINT_SHLIBDEPS dpkg-shlibdeps)
  if(STINT_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${CPACK_PACKAGE_VENDOR})
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Stint runs unchanged OpenCL programs and kernels in short slices, takes checkpoints,
and goes on from the last one after a driver reset, a crash or a reboot.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Any driver will do, and PoCL runs on a CPU. Reading a run's folder needs none. Clang is for long work-items.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, clang (>= 1:13)")

include(CPack)
