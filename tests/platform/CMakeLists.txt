# Equal bits everywhere, and no data races. All checks but the first need an x86-64 host and
# further tools, so CTest runs them only when given `-C platform`, as `scripts/test platform` does.
add_subdirectory(programs)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/check.sh)
add_test(NAME same_bits_native COMMAND ${script} native $<TARGET_FILE:plan_hashes>)
list(JOIN NORMALIS_WIDER_SETS "|" wider_sets)
set_tests_properties(same_bits_native PROPERTIES TIMEOUT 600 ENVIRONMENT "WIDER_SETS=${wider_sets}")

foreach(check emulated_avx512 races fast_math_gcc fast_math_clang neon older_cpus without_openmp)
  add_test(NAME platform_${check} CONFIGURATIONS platform
           COMMAND ${script} ${check} $<TARGET_FILE:plan_hashes>)
  set_tests_properties(platform_${check} PROPERTIES
    LABELS platform
    TIMEOUT 1800
    ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
