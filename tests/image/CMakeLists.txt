# Images, normal maps and terrain.

normalis_add_test(image_test
  SOURCES files_test.c heightmap_test.c mapped_test.c memory_test.c normal_map_test.c texels_test.c
  LIBRARIES failing_allocations io_test_support normalis_test_support
            normalis::image PNG::PNG JPEG::JPEG)
target_include_directories(image_test PRIVATE ${PROJECT_SOURCE_DIR})
