# The platform checks' programs. Configured on its own, this folder builds them with just the core
# library, so that a cross-compiler needs no Criterion.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.21)
  project(platform_programs LANGUAGES C)
  add_subdirectory(../../.. normalis EXCLUDE_FROM_ALL)
endif()

find_package(Threads REQUIRED)
foreach(program plan_hashes races)
  add_executable(${program} ${program}.c samples.c)
  normalis_target_defaults(${program})
  target_link_libraries(${program} PRIVATE normalis::normalis Threads::Threads)
endforeach()
