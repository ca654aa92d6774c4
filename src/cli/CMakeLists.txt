# The `normalis` command, which is built at the top of the build folder.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(normalis_cli ${sources})
normalis_target_defaults(normalis_cli)
target_compile_definitions(normalis_cli PRIVATE _GNU_SOURCE)
target_include_directories(normalis_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(normalis_cli SYSTEM PRIVATE ${NORMALIS_JANSSON_DIR})
target_link_libraries(normalis_cli PRIVATE normalis::view ${NORMALIS_JANSSON_LIBRARY} m)
set_target_properties(normalis_cli PROPERTIES
  OUTPUT_NAME normalis
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
