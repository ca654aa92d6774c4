# Meshes, an oracle and hostile buffers. Free of Criterion, so plain executables can link it too.

add_library(normalis_test_support STATIC allocator.c buffer.c call.c mesh.c oracle.c shapes.c sweep.c)
normalis_target_defaults(normalis_test_support)
target_include_directories(normalis_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(normalis_test_support PUBLIC normalis::normalis m)
