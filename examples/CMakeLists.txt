# Each example checks its own result, and tests/CMakeLists.txt runs it.
foreach(example cloth deforming_mesh)
  add_executable(${example} ${example}.c)
  normalis_target_defaults(${example})
  target_link_libraries(${example} PRIVATE normalis::normalis m)
endforeach()
