# Each example checks its own result, and tests/CMakeLists.txt runs it.
add_executable(deforming_mesh deforming_mesh.c)
normalis_target_defaults(deforming_mesh)
target_link_libraries(deforming_mesh PRIVATE normalis::normalis m)
