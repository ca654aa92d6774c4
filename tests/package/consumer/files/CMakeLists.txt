# A user's project that needs the libraries above the core.
cmake_minimum_required(VERSION 3.21)
project(files LANGUAGES C)

find_package(normalis REQUIRED COMPONENTS level view)
add_executable(files files.c)
target_compile_options(files PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(files PRIVATE normalis::level normalis::view)
