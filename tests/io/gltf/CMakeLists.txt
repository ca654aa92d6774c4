normalis_add_test(gltf_test
  SOURCES documents.c read_test.c refusals_test.c rewrite_test.c write_test.c
          ${PROJECT_SOURCE_DIR}/tests/cli/shell.c
  LIBRARIES io_test_support failing_allocations)
target_include_directories(gltf_test PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(gltf_test PRIVATE
  SEEDS_DIR="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds" COMMAND_DIR="$<TARGET_FILE_DIR:normalis_cli>")
add_dependencies(gltf_test normalis_cli)
