# The benchmarks' own checks. None of them depends on how long anything takes.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

normalis_add_test(bench_harness SOURCES contest.cpp mesh.cpp stage.cpp LIBRARIES bench_parts)

add_test(NAME bench_outputs COMMAND normalis_bench --check)
add_test(NAME bench_driver COMMAND Python3::Interpreter -B -m unittest discover
         -s ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST bench_driver PROPERTY ENVIRONMENT
  PYTHONPATH=${PROJECT_SOURCE_DIR}/bench
  NORMALIS_BENCH=$<TARGET_FILE:normalis_bench>
  NORMALIS_LIBRARY=$<TARGET_FILE:normalis::shared>
  NORMALIS_WRONG_LIBRARY=$<TARGET_FILE:wrong_library>)
set_tests_properties(bench_outputs PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
set_tests_properties(bench_outputs bench_driver PROPERTIES TIMEOUT 600)

add_library(wrong_library MODULE wrong_library.c)
normalis_target_defaults(wrong_library)
target_include_directories(wrong_library PRIVATE ${PROJECT_SOURCE_DIR}/include)
