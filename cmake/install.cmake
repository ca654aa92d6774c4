# Installs the command, the libraries, their CMake package and their pkg-config files. No file holds
# the prefix, so the installed tree can be moved.

include(CMakePackageConfigHelpers)

function(normalis_install_headers)
  foreach(header IN LISTS ARGN)
    install(FILES include/normalis/${header}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/normalis)
  endforeach()
endfunction()

# The static library needs the OpenMP runtime that it was compiled for. Naming that, rather than
# finding OpenMP again, serves a consumer that has another compiler or has not enabled C.
set(runtime_flags)
if(NORMALIS_OPENMP)
  list(TRANSFORM OpenMP_C_LIB_NAMES PREPEND -l OUTPUT_VARIABLE runtime_flags)
  if(OpenMP_omp_LIBRARY) # LLVM's lies outside the linker's default path
    cmake_path(GET OpenMP_omp_LIBRARY PARENT_PATH runtime_directory)
    list(PREPEND runtime_flags -L${runtime_directory})
  endif()
endif()
target_link_libraries(normalis INTERFACE "$<INSTALL_INTERFACE:${runtime_flags}>")

install(TARGETS normalis normalis_shared EXPORT normalis
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
normalis_install_headers(normalis derivatives parallel solver split surface tangents terrain transform)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/normalis)
if(TARGET normalis_cli)
  install(TARGETS normalis_cli)
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/normalis)
install(EXPORT normalis FILE normalisTargets.cmake NAMESPACE normalis::
        DESTINATION ${package_directory})
install(FILES cmake/normalisConfig.cmake DESTINATION ${package_directory})
if(NORMALIS_MPI)
  install(TARGETS normalis_mpi EXPORT normalisMpi)
  normalis_install_headers(mpi)
  install(EXPORT normalisMpi NAMESPACE normalis:: DESTINATION ${package_directory})
endif()
write_basic_package_version_file(normalisConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/normalisConfigVersion.cmake DESTINATION ${package_directory})

list(JOIN runtime_flags " " runtime_flags)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE includedir_from_libdir)
configure_file(cmake/normalis.pc.in normalis.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/normalis.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Each library above the core is a component of the package, so that a project needs only the
# dependencies of those that it asks for. `flags` links those.
function(normalis_install_library name above flags)
  normalis_install_headers(${ARGN})
  install(TARGETS normalis_${name} EXPORT normalis_${name})
  install(EXPORT normalis_${name} NAMESPACE normalis:: DESTINATION ${package_directory})
  configure_file(cmake/normalis-library.pc.in normalis-${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/normalis-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(NOT NORMALIS_CORE_ONLY)
  normalis_install_library(io normalis "-ljansson -lpng -ldl -lm" io)
  normalis_install_library(image normalis-io "-lpng -lz -lisal -ljpeg" image heightmap normal_map)
  normalis_install_library(bake normalis-image "" bake)
  normalis_install_library(level normalis-bake "" level level_compiler)
  normalis_install_library(view normalis-level "" view)
endif()
