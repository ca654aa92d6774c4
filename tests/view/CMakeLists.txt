# The rasteriser and the viewer.

normalis_add_test(view_test
  SOURCES camera_test.c colors_test.c cover_test.c files_test.c level_test.c modes_test.c pictures.c
          ../level/scenes.c
  LIBRARIES normalis::view io_test_support normalis_test_support failing_allocations)
target_include_directories(view_test PRIVATE ${PROJECT_SOURCE_DIR})
