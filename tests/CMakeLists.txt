# Registers the tests with CTest. Checks labelled `peers` or `platform` need heavy tools, and
# scripts/test leaves them out unless asked.

# normalis_add_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...])
# Makes the Criterion executable NAME, and a CTest test of the same name.
function(normalis_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${test_SOURCES})
  normalis_target_defaults(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE NORMALIS_SHARED_DIR="${NORMALIS_SHARED_DIR}")
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} PkgConfig::criterion m)
  add_test(NAME ${name} COMMAND ${name})
  # Criterion exits with 0 when it has run nothing.
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600
    LABELS "${test_LABELS}"
    FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

foreach(example balloon cloth deforming_mesh membrane)
  add_test(NAME example_${example} COMMAND ${example})
  set_tests_properties(example_${example} PROPERTIES TIMEOUT 600)
endforeach()

# The character is smooth throughout, and its 3,273 vertices stand at 2,338 positions.
add_test(NAME example_skinned
  COMMAND skinned ${NORMALIS_SHARED_DIR}/data/gltf/CesiumMan.glb skinned.png)
set_tests_properties(example_skinned PROPERTIES
  TIMEOUT 600
  PASS_REGULAR_EXPRESSION "became 3273, and 935 are joined.*within bounds.\n$"
  SKIP_REGULAR_EXPRESSION "Unable to open file")

foreach(directory support core io image view bake level cli fuzz bindings peers package docs platform)
  add_subdirectory(${directory})
endforeach()
if(NORMALIS_MPI)
  add_subdirectory(mpi)
endif()
if(NORMALIS_BENCHMARKS)
  add_subdirectory(bench)
endif()
