# The `normalis` command, which is built at the top of the build folder.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(normalis_cli ${sources})
normalis_target_defaults(normalis_cli)
target_link_libraries(normalis_cli PRIVATE normalis::io m)
set_target_properties(normalis_cli PROPERTIES
  OUTPUT_NAME normalis
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
