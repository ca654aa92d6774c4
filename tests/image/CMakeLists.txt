# Images, normal maps and terrain.

normalis_add_test(image_test
  SOURCES files_test.c heightmap_test.c memory_test.c normal_map_test.c
  LIBRARIES failing_allocations io_test_support normalis_test_support
            normalis::image PNG::PNG JPEG::JPEG)
