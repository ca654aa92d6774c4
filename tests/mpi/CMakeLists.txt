# The tests of normalis::mpi, under mpirun on this machine.

add_executable(mpi_tests errors.c main.c piece.c results.c threads.c traffic.c)
normalis_target_defaults(mpi_tests)
target_link_libraries(mpi_tests PRIVATE normalis::mpi normalis_test_support)

# add_mpi_test(NAME TARGET RANKS [ARGUMENT...])
function(add_mpi_test name target ranks)
  add_test(NAME ${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch.sh ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  # Ranks that wait on each other crawl beside other work, and two mpiruns that start at once race
  # to make one temporary folder.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
endfunction()

foreach(ranks 1 2 3 8)
  add_mpi_test(mpi_${ranks}_ranks mpi_tests ${ranks})
endforeach()
add_mpi_test(mpi_single_thread mpi_tests 1 single)
set_tests_properties(mpi_single_thread PROPERTIES ENVIRONMENT THREADS_A_RANK=2)
add_mpi_test(example_membrane_mpi membrane_mpi 3)
if(NORMALIS_BENCHMARKS)
  add_mpi_test(bench_ranks_runs normalis_bench_ranks 2 32)
endif()

if(NORMALIS_INSTALL)
  add_test(NAME package_mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(package_mpi PROPERTIES
    LABELS package
    TIMEOUT 900
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endif()
