# A user's project that needs the libraries above the core.
cmake_minimum_required(VERSION 3.21)
project(files LANGUAGES C)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(normalis GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(normalis)
else()
  find_package(normalis REQUIRED COMPONENTS level view)
endif()
add_executable(files files.c)
target_compile_options(files PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(files PRIVATE normalis::level normalis::view)
