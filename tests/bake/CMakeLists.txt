# Rays and baking, and the command over them.

normalis_add_test(bake_test
  SOURCES accuracy_test.c baking.c choice_test.c maps_test.c rays_test.c surfaces.c
  LIBRARIES failing_allocations normalis::bake io_test_support normalis_test_support)
target_include_directories(bake_test PRIVATE ${PROJECT_SOURCE_DIR})
