# The level compiler, and levels at run time.

normalis_add_test(level_space
  SOURCES scenes.c space_checks.c space_test.c format_test.c
  LIBRARIES normalis::level io_test_support normalis_test_support)
target_include_directories(level_space PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(level_space PRIVATE LINKER:--wrap=malloc,--wrap=calloc)
set_tests_properties(level_space PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

normalis_add_test(level_compiler
  SOURCES scenes.c lit.c charts_test.c compiler_test.c light_test.c
  LIBRARIES normalis::level io_test_support normalis_test_support ${NORMALIS_JANSSON_LIBRARY})
target_include_directories(level_compiler PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(level_compiler SYSTEM PRIVATE ${NORMALIS_JANSSON_DIR})
set_tests_properties(level_compiler PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

# Brute force takes a minute to find a million clear segments.
add_test(NAME level_million_segments COMMAND level_space --filter space/game_levels*)
set_tests_properties(level_million_segments PROPERTIES
  LABELS peers
  TIMEOUT 1800
  ENVIRONMENT NORMALIS_CLEAR_SEGMENTS=1000000
  FAIL_REGULAR_EXPRESSION "Tested: 0 ")
