# The core library's contract, tested through its public header.

find_package(Threads REQUIRED)

add_library(normalis_core_checks STATIC arrays.c checks.c mapped.c posed.c seams.c)
normalis_target_defaults(normalis_core_checks)
target_link_libraries(normalis_core_checks PUBLIC
  normalis_test_support PkgConfig::criterion Threads::Threads
  $<$<BOOL:${NORMALIS_OPENMP}>:OpenMP::OpenMP_C>)

foreach(topic accuracy analytic awkward bands borrow buffers compare degenerate errors floating_point
              instruction_sets large maps memory frames properties creases sharing_rules welding split surface
              threads formats transform
              sort sums sparse tangent_rules tangents tangent_plans authored derivatives for_each heightfield)
  normalis_add_test(core_${topic} SOURCES ${topic}.c LIBRARIES normalis_core_checks LABELS core)
  # Tests run side by side, each with more threads than cores: a spinning worker would stall them.
  set_tests_properties(core_${topic} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

normalis_add_test(core_cases SOURCES cases.c LIBRARIES io_test_support LABELS core)
normalis_add_test(core_tangent_cases SOURCES tangent_cases.c LIBRARIES io_test_support LABELS core)

target_compile_definitions(core_floating_point PRIVATE _GNU_SOURCE)
list(JOIN NORMALIS_WIDER_SETS " " wider_sets)
target_compile_definitions(core_instruction_sets PRIVATE WIDER_SETS="${wider_sets}")
target_include_directories(core_sort PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(core_memory PRIVATE LINKER:--wrap=malloc)

add_test(NAME core_symbols COMMAND ${CMAKE_COMMAND}
  -DOBJDUMP=${CMAKE_OBJDUMP} -DLIBRARY=$<TARGET_FILE:normalis>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/symbols.cmake)
set_tests_properties(core_symbols PROPERTIES LABELS core)
