# The manual's snippets and references. They use every part, so the test needs a build of all.
if(NORMALIS_INSTALL AND NORMALIS_FORTRAN AND NORMALIS_MPI AND NORMALIS_BENCHMARKS)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_flags)
  list(JOIN mpi_flags " " mpi_flags)
  set(environment CC=${CMAKE_C_COMPILER} FC=${CMAKE_Fortran_COMPILER} "MPI_FLAGS=${mpi_flags}"
      "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  add_test(NAME docs COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py ${PROJECT_BINARY_DIR})
  set_tests_properties(docs PROPERTIES LABELS package TIMEOUT 900 ENVIRONMENT "${environment}")
endif()
