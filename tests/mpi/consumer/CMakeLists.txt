# A user's project, in one LANGUAGE, that finds an installed normalis::mpi.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES ${LANGUAGE})

find_package(normalis REQUIRED COMPONENTS mpi)
add_executable(consumer consumer.c)
set_source_files_properties(consumer.c PROPERTIES LANGUAGE ${LANGUAGE})
target_link_libraries(consumer PRIVATE normalis::mpi)
