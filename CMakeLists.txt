# Normalis: the options, and the parts that they select. docs/building.md describes both.
cmake_minimum_required(VERSION 3.21)
project(
  normalis
  VERSION 0.1.0
  DESCRIPTION "Fast, accurate vertex and face normals of polygon meshes"
  LANGUAGES C)

include(CMakeDependentOption)
include(GNUInstallDirs)

string(COMPARE NOTEQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" embedded)
option(NORMALIS_CORE_ONLY "Build only the core library, which needs only SIMDe" ${embedded})
cmake_dependent_option(NORMALIS_TESTS "Build the tests" ON "NOT NORMALIS_CORE_ONLY" OFF)
cmake_dependent_option(NORMALIS_BENCHMARKS "Build the benchmarks" ON "NOT NORMALIS_CORE_ONLY" OFF)
option(NORMALIS_FORTRAN "Build the Fortran module" ${NORMALIS_TESTS})
option(NORMALIS_PYTHON "Build the extension of the Python package, as pip does" OFF)
option(NORMALIS_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(NORMALIS_OPENMP "Share work between threads, with OpenMP" ON)
option(NORMALIS_MPI "Build normalis::mpi, for a mesh that is divided between ranks" OFF)
option(NORMALIS_WERROR "Treat warnings as errors" OFF)
option(NORMALIS_EMULATE_AVX512 "Build the AVX-512 kernels to run on any x86-64, for testing" OFF)
set(NORMALIS_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared"
    CACHE PATH "Folder with the real meshes that some tests read; they skip without it")

if(NOT embedded AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo, MinSizeRel or Debug" FORCE)
endif()
set(CMAKE_C_STANDARD 11)

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(kernels)
add_subdirectory(src/core)
if(NORMALIS_MPI)
  add_subdirectory(src/mpi)
endif()
if(NORMALIS_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(NORMALIS_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(NOT NORMALIS_CORE_ONLY)
  add_subdirectory(src/io)
  add_subdirectory(src/cli)
  add_subdirectory(examples)
endif()
if(NORMALIS_INSTALL)
  include(cmake/install.cmake)
endif()
if(NORMALIS_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(NORMALIS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
