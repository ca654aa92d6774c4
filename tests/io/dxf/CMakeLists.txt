normalis_add_test(dxf_test
  SOURCES drawings.c blocks_test.c colors_test.c files_test.c read_test.c write_test.c
  LIBRARIES io_test_support)
target_compile_definitions(dxf_test PRIVATE SEEDS_DIR="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
