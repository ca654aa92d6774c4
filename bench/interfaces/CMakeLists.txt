# The calls that bench/commands/interfaces.py loads, for each interface that this build has.
add_library(normalis_bench_calls MODULE calls.c)
normalis_target_defaults(normalis_bench_calls)
target_link_libraries(normalis_bench_calls PRIVATE normalis::normalis)

if(NORMALIS_MPI)
  target_sources(normalis_bench_calls PRIVATE calls_mpi.c)
  target_link_libraries(normalis_bench_calls PRIVATE normalis::mpi)
endif()
if(NORMALIS_FORTRAN)
  target_sources(normalis_bench_calls PRIVATE calls.f90)
  target_link_libraries(normalis_bench_calls PRIVATE normalis::fortran)
endif()
